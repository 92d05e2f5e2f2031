#include "client/cli/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "client/cli/command.h"
#include "client/cli/values.h"
#include "common/error.h"
#include "common/files.h"
#include "renderer/import/formats.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

// Its place among the endings of models, or their number.
std::size_t rank_of(const fs::path& file) {
  const std::string name = lower_case(to_utf8(file.filename()));
  const auto endings = import::model_endings();
  return std::ranges::find_if(endings, [&](std::string_view ending) { return name.ends_with(ending); }) -
         endings.begin();
}

bool has_model_ending(const fs::path& file) { return rank_of(file) < import::model_endings().size(); }

std::set<fs::path> models_in(const fs::path& folder) {
  std::set<fs::path> models;
  std::error_code code;
  fs::path last = folder;
  for (fs::recursive_directory_iterator at(folder, code), end; !code && at != end; at.increment(code)) {
    last = at->path();
    std::error_code ignored;
    if (to_utf8(last.filename()).starts_with('.')) {
      at.disable_recursion_pending();  // Version control's folders, and the "._" twins that macOS leaves.
    } else if (has_model_ending(last) && !at->is_directory(ignored)) {
      models.insert(last);
    }
  }
  if (code) {
    throw Error(Reason::kFileAccess, fmt::format("cannot read the folder \"{}\": {}", to_utf8(last), code.message()));
  }
  if (models.empty()) {
    throw Error(Reason::kInvalidJob, fmt::format("the folder \"{}\" has no models: no name in it ends in {}",
                                                 to_utf8(folder), fmt::join(import::model_endings(), ", ")));
  }
  return models;
}

}  // namespace

std::vector<Input> find_inputs(const std::vector<std::string>& operands) {
  std::vector<Input> inputs;
  for (const std::string& operand : operands) {
    if (operand.empty()) refuse_value(operand, "the name of a model, a job file or a folder");
    if (operand == "-") {
      if (std::ranges::any_of(inputs, &Input::piped)) throw UsageError("standard input can be read only once");
      inputs.push_back({.path = "stdin", .piped = true});
      continue;
    }
    const fs::path path = path_from_utf8(operand);
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      inputs.push_back({.path = path});
      continue;
    }
    std::set<fs::path> models;
    try {
      models = models_in(path);
    } catch (const Error& error) {
      if (operands.size() == 1) throw;
      inputs.push_back({.path = path, .problem = error});
    }
    std::map<fs::path, std::set<std::size_t>> ranks;
    for (const fs::path& model : models) ranks[fs::path(model).replace_extension()].insert(rank_of(model));
    for (const fs::path& model : models) {
      inputs.push_back({.path = model,
                        .subfolder = model.lexically_relative(path).parent_path(),
                        .keeps_extension = rank_of(model) != *ranks[fs::path(model).replace_extension()].begin()});
    }
  }
  return inputs;
}

}  // namespace offstage::cli
