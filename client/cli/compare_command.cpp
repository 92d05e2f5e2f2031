// offstage compare
#include <fmt/format.h>

#include <memory>

#include "client/cli/report_options.h"
#include "client/cli/values.h"

namespace offstage::cli {
namespace {

using Text = const std::string&;

struct State {
  golden::Tolerance tolerance;
  ReportOptions reports;
  std::filesystem::path difference;
};

golden::Picture read_picture(Text name) {
  const std::string bytes = read_file(path_from_utf8(name));
  golden::Picture picture = golden::decode_picture(name, bytes);
  constexpr std::size_t kPngBitDepth = 24;  // In the header, which has just been found whole.
  if (bytes.starts_with("\x89PNG") && bytes[kPngBitDepth] == 16) {
    print_warning(fmt::format("\"{}\" has 16 bits a channel, and only the upper 8 are compared", name));
  }
  return picture;
}

int run(const State& state, Text expected_name, Text actual_name) {
  OverwriteGuard guard;
  guard.add_input(path_from_utf8(expected_name));
  guard.add_input(path_from_utf8(actual_name));
  state.reports.claim_outputs(guard);
  if (!state.difference.empty()) guard.add_output(state.difference);

  const golden::Picture expected = read_picture(expected_name);
  const golden::Picture actual = read_picture(actual_name);
  const golden::CaseResult result = golden::compare_case(actual_name, expected, actual, state.tolerance);
  print_result(golden::describe(result));
  if (!state.difference.empty() && result.comparison.same_size) {
    save(state.difference, golden::encode_png(golden::difference_picture(expected, actual, state.tolerance)));
  }
  state.reports.write("offstage compare", fmt::format("Expected: {}. Actual: {}.", expected_name, actual_name),
                      {&result, 1});
  return result.ok() ? 0 : 1;
}

}  // namespace

Command compare_command() {
  const auto state = std::make_shared<State>();
  golden::Tolerance* tolerance = &state->tolerance;
  std::vector<Option> outputs = state->reports.options();
  outputs.push_back({"--difference", "FILE.png", "Write the difference picture", [state](Text text) {
                       if (!lower_case(text).ends_with(".png")) refuse_value(text, "a name that ends in .png");
                       state->difference = path_from_utf8(text);
                     }});
  const std::vector<Option> limits{
      {"--channel", "N", fmt::format("How far R, G, B or A may differ, out of 255 ({})", tolerance->channel),
       [=](Text text) { tolerance->channel = parse_whole(text, 0, 255); }},
      {"--failing-share", "SHARE",
       fmt::format("The share of pixels that may differ by more ({})", tolerance->failing_share),
       [=](Text text) { tolerance->failing_share = parse_number(text, 0, 1); }},
      {"--streak", "PIXELS", fmt::format("How wide or tall a group of those may be ({})", tolerance->streak),
       [=](Text text) { tolerance->streak = parse_whole(text, 0, golden::kMaxSide); }},
  };
  return {.name = "compare",
          .summary = "Compare any two pictures, as check does",
          .operand = "EXPECTED ACTUAL",
          .least_operands = 2,
          .most_operands = 2,
          .groups = {{"Tolerance", limits}, {"Output", outputs}},
          .run = [state](const std::vector<std::string>& names) { return run(*state, names[0], names[1]); }};
}

}  // namespace offstage::cli
