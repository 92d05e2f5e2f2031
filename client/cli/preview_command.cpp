// offstage preview
#include <fmt/format.h>

#include "client/cli/preview_session.h"
#include "client/cli/values.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

using Text = const std::string&;

constexpr uint32_t kMaxBuffers = 16;
constexpr uint32_t kDefaultBuffers = 3;

void set_window_size(v1::PreviewSettings& window, Text text) {
  const auto [width, height] = parse_size(text);
  window.set_width(width);
  window.set_height(height);
}

OptionGroup window_options(PreviewOptions* options) {
  v1::PreviewSettings* window = &options->window;
  return {
      "Window",
      {
          {"--seconds", "S", "Close this long after the first picture (never)",
           [=](Text text) { window->set_seconds(parse_number(text, 0)); }},
          {"--window", "WxH", "The window's size (--size, or less to fit the screen)",
           [=](Text text) { set_window_size(*window, text); }},
          {"--fullscreen", "", "Start in fullscreen", [=](Text) { window->set_fullscreen(true); }},
          {"--stretch", "", "Always draw at --size, and scale that to the window",
           [=](Text) { window->set_stretch(true); }},
          {"--rotate", "0|90|180|270", "Degrees clockwise from the picture to the window (0)",
           [=](Text text) { window->set_rotation(90 * parse_choice(text, "0|90|180|270")); }},
          {"--paused", "", "Hold a turntable or an animation at its start", [=](Text) { window->set_paused(true); }},
          {"--view", "INDEX", "Which of the job's views comes first (0)",
           [=](Text text) { window->set_view_index(parse_whole(text, 0)); }},
          {"-o,--output", "FILE.png", "Where the S key saves, with a number if that is taken (NAME-view.png)",
           [=](Text text) {
             options->output = path_from_utf8(text);
             if (lower_case(to_utf8(options->output.extension())) != ".png") refuse_value(text, "a .png file");
           }},
          {"--json", "", "Print reports, views and saved files as JSON lines", [=](Text) { options->json = true; }},
          {"-q,--quiet", "", "Show only warnings and errors", [=](Text) { options->quiet = true; }},
      }};
}

OptionGroup swap_chain_options(v1::PreviewSettings* window) {
  return {
      "Swap chain",
      {
          {"--buffers", "N", "From 2 to 16 (3)",
           [=](Text text) { window->set_buffers(parse_whole(text, 2, kMaxBuffers)); }},
          {"--swap-effect", "discard|sequential", "The flip model (discard)",
           [=](Text text) {
             const bool discard = parse_choice(text, "discard|sequential") == 0;
             window->set_swap_effect(discard ? v1::PreviewSettings::FLIP_DISCARD
                                             : v1::PreviewSettings::FLIP_SEQUENTIAL);
           }},
          {"--frames-in-flight", "N", "At most --buffers (one less)",
           [=](Text text) { window->set_frames_in_flight(parse_whole(text, 1, kMaxBuffers)); }},
          {"--tearing", "", "Do not wait for vsync, where that is supported", [=](Text) { window->set_tearing(true); }},
      }};
}

void remember_when_given(Option& option, std::vector<std::string>* arguments) {
  option.take = [arguments, take = option.take, name = split(option.names, ',').front(),
                 is_flag = option.value.empty()](Text text) {
    take(text);
    arguments->push_back(is_flag ? name : fmt::format("{}={}", name, text));
  };
}

int run(const PreviewOptions& options, Text operand) {
  const uint32_t buffers = options.window.has_buffers() ? options.window.buffers() : kDefaultBuffers;
  if (options.window.frames_in_flight() > buffers) {
    throw UsageError(fmt::format("--frames-in-flight is {}, but there are only {} buffers; raise --buffers",
                                 options.window.frames_in_flight(), buffers));
  }
  const std::filesystem::path input = path_from_utf8(operand);
  std::error_code ignored;
  if (operand.empty() || std::filesystem::is_directory(input, ignored)) refuse_value(operand, "one model or job file");
  run_preview(options, input);
  return 0;
}

}  // namespace

Command preview_command() {
  const auto options = std::make_shared<PreviewOptions>();
  std::vector<OptionGroup> groups{window_options(options.get())};
  for (OptionGroup& group : options->job.picture_options()) {
    if (group.title != "Camera") {
      for (Option& option : group.options) remember_when_given(option, &options->look_arguments);
    }
    groups.push_back(std::move(group));
  }
  groups.push_back(swap_chain_options(&options->window));
  groups.push_back(options->server.options());
  return {.name = "preview",
          .summary = "Show a model or a job file in a window, and reload it when it is saved",
          .operand = "MODEL|JOB.json",
          .least_operands = 1,
          .most_operands = 1,
          .groups = groups,
          .run = [options](const std::vector<std::string>& operands) { return run(*options, operands.front()); }};
}

}  // namespace offstage::cli
