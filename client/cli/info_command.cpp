// offstage info
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "client/cli/console.h"
#include "client/cli/model_report.h"
#include "client/lib/json.h"
#include "common/text.h"

namespace offstage::cli {
namespace {

struct State {
  JobOptions job;
  ServerOptions server;
  bool json = false;
};

// One line for each field, so that those of a later release of the proto appear by themselves.
std::string numbers(std::string_view title, const google::protobuf::Message& message) {
  using google::protobuf::FieldDescriptor;
  std::string text = fmt::format("\n{}:", title);
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_UINT32) {
      text += fmt::format("\n  {:24}{}", field->name(), message.GetReflection()->GetUInt32(message, field));
    } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_UINT64) {
      text += fmt::format("\n  {:24}{}", field->name(), message.GetReflection()->GetUInt64(message, field));
    }
  }
  return text;
}

std::string as_text(const v1::ServerInfo& info, bool with_counters) {
  std::string text = fmt::format("Server:         offstage-server {}, job version {}{}\n", info.version(),
                                 info.job_version(), info.checked() ? ", checked mode" : "");
  text += fmt::format("Adapter:        {}\n", describe(info.adapter()));
  text += fmt::format("Runtime:        {} {}\n", info.runtime(), printable(info.d3d12_library()));
  text += fmt::format("Render passes:  {}\n", info.native_render_passes() ? "native" : "lowered");
  text += fmt::format("Shading:        {}\n", info.shading());
  text += fmt::format("MSAA:           {}\n", fmt::join(info.sample_counts(), ", "));
  for (const std::string& notice : info.notices()) text += fmt::format("Notice:         {}\n", printable(notice));
  text += "Adapters:\n";
  for (const v1::Adapter& adapter : info.adapters()) {
    text += fmt::format("  {}  {}; driver {}\n", adapter.index(), describe(adapter), adapter.driver());
  }
  text += fmt::format("glTF extensions:\n  {}", fmt::join(info.extensions(), "\n  "));
  return text + numbers("Limits", info.limits()) + (with_counters ? numbers("Counters", info.counters()) : "");
}

}  // namespace

Command info_command() {
  const auto state = std::make_shared<State>();
  const Option json{"--json", "", "Print it as JSON, one line for each model",
                    [state](const std::string&) { state->json = true; }};
  return {.name = "info",
          .summary = "Say what models hold; or, with none, show the server's adapters, extensions and limits",
          .operand = "[MODEL|FOLDER|JOB.json|-...]",
          .most_operands = std::numeric_limits<std::size_t>::max(),
          .groups = {{"Output", {json}}, {"Model", state->job.model_options()}, state->server.options()},
          .run = [state](const std::vector<std::string>& operands) {
            if (!operands.empty())
              return report_models(find_inputs(operands), state->job, state->server, state->json) ? 0 : 1;
            const v1::ServerInfo info = state->server.connect().info();
            print_results(state->json ? client::to_json(info, client::JsonStyle::kLine)
                                      : as_text(info, !state->server.is_private()));
            return 0;
          }};
}

}  // namespace offstage::cli
