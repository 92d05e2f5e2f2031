#include "client/lib/model_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "common/error.h"
#include "common/files.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"

namespace offstage::client {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxFileGib = 8;                   // A file is read whole to be hashed.
constexpr std::size_t kMostEntriesSearched = 20'000;  // A model may lie in a home folder.

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

// The first in alphabetical order, so that the choice does not depend on the file system.
fs::path entry_in_any_case(const fs::path& folder, const fs::path& name) {
  std::error_code code;
  if (fs::exists(folder / name, code)) return folder / name;
  const std::string folded = import::folded_name(to_utf8(name));
  std::set<fs::path> matches;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, code)) {
    if (import::folded_name(to_utf8(entry.path().filename())) == folded) matches.insert(entry.path());
  }
  return matches.empty() ? folder / name : *matches.begin();
}

// With every link followed. Empty if that cannot be done, as in a loop of links.
fs::path locate(fs::path folder, const std::string& name) {
  for (const fs::path& part : path_from_utf8(name)) folder = entry_in_any_case(folder, part);
  std::error_code code;
  return fs::weakly_canonical(folder, code);
}

using FilesByName = std::multimap<std::string, fs::path>;

// Empty if the folder holds too much, since no name is then known to be the only one.
FilesByName files_below(const fs::path& folder) {
  FilesByName files;
  std::size_t count = 0;
  std::error_code code;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, code), end;
       !code && at != end; at.increment(code)) {
    if (++count > kMostEntriesSearched) return {};
    const std::string name = to_utf8(at->path().filename());
    std::error_code ignored;
    if (name.starts_with('.')) {
      at.disable_recursion_pending();
    } else if (at->is_regular_file(ignored)) {
      files.emplace(import::folded_name(name), at->path());
    }
  }
  return code ? FilesByName() : files;
}

class ModelFolder {
 public:
  ModelFolder(const fs::path& model, std::span<const fs::path> readable_folders)
      : roots_{fs::canonical(fs::absolute(model).parent_path())} {
    for (const fs::path& folder : readable_folders) roots_.push_back(fs::weakly_canonical(fs::absolute(folder)));
  }

  const fs::path& path() const { return roots_.front(); }

  bool permits(const fs::path& file) const {
    return std::ranges::any_of(roots_, [&](const fs::path& root) { return is_within(file, root); });
  }

  // The file below a root whose path ends most as the name does, if there is just one. Of equals, one in the model's
  // folder wins. With every link followed, or empty.
  fs::path likeliest_file(const std::string& name) {
    std::map<std::pair<std::size_t, bool>, std::set<fs::path>> ranked;
    std::error_code code;
    for (const fs::path& root : roots_) {
      const auto [known, is_new] = files_.try_emplace(root);
      if (is_new) known->second = files_below(root);
      const auto add = [&](const fs::path& file) {
        ranked[{import::shared_parts(name, to_utf8(file)), &root == roots_.data()}].insert(fs::canonical(file, code));
      };
      const auto [first, end] = known->second.equal_range(import::folded_name(import::base_name(name)));
      for (auto at = first; at != end; ++at) add(at->second);
      // A root too large to search may still be the package that the name starts with, or hold it.
      for (const std::size_t start : {name.find('/'), name.find('/', 1)}) {
        if (start == std::string::npos) continue;
        const fs::path file = root / path_from_utf8(name.substr(start + 1));
        if (fs::is_regular_file(file, code)) add(file);
      }
    }
    return !ranked.empty() && ranked.rbegin()->second.size() == 1 ? *ranked.rbegin()->second.begin() : fs::path();
  }

 private:
  std::vector<fs::path> roots_;
  std::map<fs::path, FilesByName> files_;
};

}  // namespace

std::string read_asset(const fs::path& path) {
  std::error_code code;
  const uint64_t size = fs::file_size(path, code);
  const auto too_large = [&](std::string_view why) {
    return Error(Reason::kLimitExceeded, fmt::format("\"{}\" has {} bytes, {}", to_utf8(path), size, why));
  };
  if (!code && size > kMaxFileGib << 30) throw too_large(fmt::format("and the limit is {} GiB", kMaxFileGib));
  try {
    return read_file(path);
  } catch (const std::bad_alloc&) {
    throw too_large("which do not fit in memory");
  }
}

std::vector<std::string> visit_model_files(const fs::path& model, std::span<const fs::path> readable_folders,
                                           const FileVisitor& visit) {
  std::deque<import::NamedFile> waiting;
  std::set<std::string> seen{to_utf8(model.filename())};
  const auto take = [&](const std::string& name, const fs::path& path, bool moved) {
    const std::string bytes = read_asset(path);
    visit(name, path, bytes);
    for (const import::NamedFile& named : import::file_references(name, bytes)) {
      // What a moved file names has moved with it.
      if (seen.insert(named.name).second) waiting.push_back({named.name, named.was_absolute || moved, named.guessed});
    }
  };
  take(to_utf8(model.filename()), model, false);

  ModelFolder folder(model, readable_folders);
  std::vector<std::string> outside;
  // Through a link to its own folder one file has endless names, so only its first may name others.
  std::set<fs::path> listed;
  for (; !waiting.empty(); waiting.pop_front()) {
    const auto& [name, was_absolute, guessed] = waiting.front();
    if (name.find('\0') != std::string::npos) continue;
    std::error_code code;
    const fs::path stated = locate(folder.path(), name);
    const bool lost = was_absolute && !(folder.permits(stated) && fs::is_regular_file(stated, code));
    const fs::path moved = lost ? folder.likeliest_file(name) : fs::path();
    const fs::path& path = moved.empty() ? stated : moved;
    if (path.empty()) continue;
    if (!folder.permits(path)) {
      if (!guessed) outside.push_back(name);
    } else if (!fs::is_regular_file(path, code)) {
      continue;
    } else if (listed.insert(path).second) {
      take(name, path, !moved.empty());
    } else {
      visit(name, path, read_asset(path));
    }
  }
  return outside;
}

}  // namespace offstage::client
