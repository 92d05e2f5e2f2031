#include "client/lib/model_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "common/error.h"
#include "common/files.h"
#include "renderer/import/named_files.h"

namespace offstage::client {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMaxFileGib = 8;  // A file is read whole to be hashed.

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
  std::deque<std::string> waiting;
  std::set<std::string> seen{to_utf8(model.filename())};
  const auto take = [&](const std::string& name, const fs::path& path) {
    const std::string bytes = read_asset(path);
    visit(name, path, bytes);
    for (const std::string& named : import::named_files(name, bytes)) {
      if (seen.insert(named).second) waiting.push_back(named);
    }
  };
  take(to_utf8(model.filename()), model);

  std::vector<fs::path> roots{fs::canonical(fs::absolute(model).parent_path())};
  for (const fs::path& folder : readable_folders) roots.push_back(fs::weakly_canonical(fs::absolute(folder)));
  std::vector<std::string> outside;
  // Through a link to its own folder one file has endless names, so only its first may name others.
  std::set<fs::path> listed;
  for (; !waiting.empty(); waiting.pop_front()) {
    const std::string& name = waiting.front();
    if (name.find('\0') != std::string::npos) continue;
    const fs::path path = locate(roots.front(), name);
    if (path.empty()) continue;
    std::error_code code;
    if (std::ranges::none_of(roots, [&](const fs::path& root) { return is_within(path, root); })) {
      outside.push_back(name);
    } else if (!fs::is_regular_file(path, code)) {
      continue;
    } else if (listed.insert(path).second) {
      take(name, path);
    } else {
      visit(name, path, read_asset(path));
    }
  }
  return outside;
}

}  // namespace offstage::client
