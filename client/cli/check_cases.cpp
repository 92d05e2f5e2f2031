#include "client/cli/check_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "client/cli/output_files.h"
#include "client/cli/output_kinds.h"
#include "client/cli/values.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

// Without those whose names start with a dot, which editors and macOS leave.
std::set<fs::path> entries_of(const fs::path& folder, std::error_code& code) {
  std::set<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, code)) {
    if (!to_utf8(entry.path().filename()).starts_with('.')) entries.insert(entry.path());
  }
  return entries;
}

// The case that has a frame of this name.
Case* case_of_frame(const std::string& name, Cases& cases) {
  if (const auto own = cases.find(name); own != cases.end() && (own->second.error || !own->second.is_sequence())) {
    return &own->second;
  }
  const std::size_t dash = name.rfind('-');
  const auto found = dash == std::string::npos ? cases.end() : cases.find(name.substr(0, dash));
  if (found == cases.end()) return nullptr;
  Case& item = found->second;
  uint32_t index = 0;
  std::from_chars(name.data() + dash + 1, name.data() + name.size(), index);
  const bool has_frame = item.error || (item.is_sequence() && index < item.frame_count.value_or(UINT32_MAX));
  return has_frame && item.frame_name(index) == name ? &item : nullptr;
}

}  // namespace

std::string Case::frame_name(uint32_t index) const { return fmt::format("{}-{:06}", name, index); }

Cases find_cases(const fs::path& folder) {
  Cases cases;
  std::error_code code;
  for (const fs::path& file : entries_of(folder, code)) {
    const std::string lower = lower_case(to_utf8(file.filename()));
    if (!lower.ends_with(".json") || lower.ends_with(".check.json") || lower.ends_with(".meta.json")) continue;
    const std::string name = to_utf8(file.stem());
    if (!cases.emplace(name, Case{.file = file, .name = name}).second) {
      throw Error(Reason::kInvalidJob, fmt::format("two job files are called \"{}\"; rename one of the cases", name));
    }
  }
  if (code) {
    throw Error(Reason::kFileAccess, fmt::format("cannot read the folder \"{}\": {}", to_utf8(folder), code.message()));
  }
  if (cases.empty()) {
    throw Error(Reason::kInvalidJob,
                fmt::format("\"{}\" has no cases; a case is a job file, NAME.json", to_utf8(folder)));
  }
  return cases;
}

void settle_case_outputs(v1::RenderJob& job) {
  job.clear_dataset();
  settle_outputs(job, {.pattern = "NAME.png"});
  const auto asked = std::move(*job.mutable_outputs());
  job.clear_outputs();
  v1::Output& picture = *job.add_outputs();
  picture.set_kind(v1::Output::COLOR);
  picture.set_format(v1::Output::PNG);
  std::set names{name_of(picture)};
  for (const v1::Output& output : asked) {
    if (names.insert(name_of(output)).second) *job.add_outputs() = output;
  }
}

std::vector<fs::path> find_goldens(const fs::path& folder) {
  std::error_code ignored;
  std::set<fs::path> folders = entries_of(folder / "adapters", ignored);
  folders.insert(folder);
  std::vector<fs::path> goldens;
  for (const fs::path& each : folders) {
    for (const fs::path& file : entries_of(each, ignored)) {
      const auto word = [](const fs::path& path) { return to_utf8(path.extension()).erase(0, 1); };
      const bool named_so = word(file) == "png" || (format_named(word(file)) && kind_named(word(file.stem())));
      if (named_so && fs::is_regular_file(file, ignored)) goldens.push_back(file);
    }
  }
  return goldens;
}

Owner owner_of(const fs::path& golden, Cases& cases) {
  Case* item = golden.extension() == ".png" ? case_of_frame(to_utf8(golden.stem()), cases) : nullptr;
  if (item != nullptr || !golden.stem().has_extension()) return {item};
  const std::string frame = to_utf8(golden.stem().stem());
  const std::string output = to_utf8(golden.filename()).substr(frame.size() + 1);
  item = case_of_frame(frame, cases);
  if (item == nullptr || item->error) return {item, output};
  const auto& outputs = item->job.outputs();
  const bool asked =
      std::any_of(outputs.begin() + 1, outputs.end(), [&](const v1::Output& each) { return name_of(each) == output; });
  return {asked ? item : nullptr, output};
}

}  // namespace offstage::cli
