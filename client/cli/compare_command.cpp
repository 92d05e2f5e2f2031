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

golden::Samples read_picture(Text name) { return golden::decode_samples(name, read_file(path_from_utf8(name))); }

int run(const State& state, Text expected_name, Text actual_name) {
  OverwriteGuard guard;
  guard.add_input(path_from_utf8(expected_name));
  guard.add_input(path_from_utf8(actual_name));
  state.reports.claim_outputs(guard);
  if (!state.difference.empty()) guard.add_output(state.difference);

  const golden::Samples expected = read_picture(expected_name);
  const golden::Samples actual = read_picture(actual_name);
  if (state.tolerance.channel > UINT8_MAX && expected.type == golden::Samples::Type::kLevels8 &&
      actual.type == expected.type) {
    throw UsageError(fmt::format("--channel is {}, but these pictures' levels end at 255", state.tolerance.channel));
  }
  const golden::CaseResult result = golden::compare_case(actual_name, expected, actual, state.tolerance);
  print_results(golden::describe(result));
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
      {"--channel", "N",
       fmt::format("How far R, G, B or A may differ, out of 255 or, with 16 bits, 65535 ({})", tolerance->channel),
       [=](Text text) { tolerance->channel = parse_whole(text, 0, UINT16_MAX); }},
      {"--relative", "SHARE",
       fmt::format("The same for floating-point numbers, as a share of their size ({})", tolerance->relative),
       [=](Text text) { tolerance->relative = parse_number(text, 0, 1); }},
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
