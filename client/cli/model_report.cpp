#include "client/cli/model_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "client/cli/console.h"
#include "client/cli/input_errors.h"
#include "client/lib/json.h"

namespace offstage::cli {
namespace {

constexpr int kMostListed = 12;

std::string name_of(const std::string& name, int index) { return name.empty() ? fmt::format("#{}", index) : name; }

template <typename List, typename Describe>
void print_list(std::string_view title, const List& list, const Describe& describe) {
  if (list.empty()) return;
  std::vector<std::string> entries;
  for (int i = 0; i < std::min(list.size(), kMostListed); ++i) entries.push_back(describe(list[i], i));
  if (list.size() > kMostListed) entries.push_back(fmt::format("and {} more", list.size() - kMostListed));
  print_result(fmt::format("  {:12}{}", title, fmt::join(entries, ", ")));
}

void print_text(const v1::ModelInfo& info) {
  const auto& low = info.bounds().min();
  const auto& high = info.bounds().max();
  print_result(info.model().empty() ? fmt::format("objects[{}]", info.object()) : info.model());
  print_result(fmt::format("  {:12}{:.4g} x {:.4g} x {:.4g} m, from ({:.4g}) to ({:.4g})",
                           "Size:", high.at(0) - low.at(0), high.at(1) - low.at(1), high.at(2) - low.at(2),
                           fmt::join(low, ", "), fmt::join(high, ", ")));
  for (const auto& [title, count] : {std::pair("Triangles:", info.triangles()),
                                     {"Lines:", info.lines()},
                                     {"Points:", info.points()},
                                     {"Vertices:", info.vertices()}}) {
    if (count > 0) print_result(fmt::format("  {:12}{}", title, count));
  }
  const auto named = [](const auto& entry, int index) { return name_of(entry.name(), index); };
  print_list("Nodes:", info.nodes(), named);
  print_list("Joints:", info.joints(), named);
  print_list("Materials:", info.materials(), named);
  print_list("Textures:", info.textures(), [&](const v1::TextureInfo& texture, int index) {
    return fmt::format("{} ({}x{})", named(texture, index), texture.width(), texture.height());
  });
  print_list("Animations:", info.animations(), [&](const v1::AnimationInfo& animation, int index) {
    return fmt::format("{} ({:.3g} s)", named(animation, index), animation.duration());
  });
  print_list("Variants:", info.variants(), name_of);
  print_list("Cameras:", info.cameras(), named);
  print_list("Lights:", info.lights(), named);
  for (const std::string& warning : info.warnings()) print_result(fmt::format("  {:12}{}", "Warning:", warning));
}

}  // namespace

bool report_models(const std::vector<Input>& inputs, const JobOptions& options, const ServerOptions& server,
                   bool json) {
  client::Client client = server.connect();
  bool all = true;
  for (const Input& input : inputs) {
    std::vector<v1::ModelInfo> models;
    try {
      if (input.problem) throw Error(*input.problem);
      v1::RenderJob job = options.job_for(input.path);
      client::Assets assets(options.readable_folders());
      if (input.piped) assets.attach_bytes(job, to_utf8(input.path), read_standard_input());
      const std::vector<std::string> warnings = assets.attach(job);
      models = client.inspect(std::move(job), &assets);
      if (!models.empty()) models.front().mutable_warnings()->Add(warnings.begin(), warnings.end());
    } catch (const Error& error) {
      if (ends_server(error) && (!server.is_private() || inputs.size() == 1)) throw;
      if (ends_server(error)) client = server.connect();
      all = false;
      const bool named = std::string_view(error.what()).find(to_utf8(input.path)) != std::string_view::npos;
      print_error(named ? error : naming(input.path, error));
      if (json) {
        print_result(fmt::format(R"({{"model":{},"ok":false,"reason":"{}","error":{}}})",
                                 client::json_string(to_utf8(input.path)), reason_name(error.reason()),
                                 client::json_string(error.what())));
      }
    }
    for (const v1::ModelInfo& info : models) {
      if (json) {
        print_result(R"({"ok":true,)" + client::to_json(info, client::JsonStyle::kLine).substr(1));
      } else {
        print_text(info);
      }
    }
  }
  return all;
}

}  // namespace offstage::cli
