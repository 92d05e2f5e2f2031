// offstage render
#include <limits>

#include "client/cli/console.h"
#include "client/cli/output_kinds.h"
#include "client/cli/render_batch.h"
#include "client/cli/values.h"
#include "client/lib/job_file.h"
#include "client/lib/json.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

using Text = const std::string&;

struct State {
  RenderSettings settings;
  bool print_job = false;
  std::filesystem::path relative_to;
};

std::vector<Option> output_options(State& state) {
  RenderSettings* settings = &state.settings;
  OutputOptions* output = &settings->output;
  std::vector<Option> options{
      {"-o,--output", "FILE|DIR/", "A " + format_endings() + "; may hold {model}, {file}, {folder}, {view}, {frame}",
       [=](Text text) { output->pattern = text; }},
      {"--format", format_choices(), "When the output is a folder (png)",
       [=](Text text) {
         output->format = lower_case(text);
         if (!format_named(text)) refuse_choice(text, format_choices());
       }},
      {"--image-quality", "1..100", "Of JPEG and WebP, which is lossless at 100 (90)",
       [=](Text text) { output->quality = parse_whole(text, 1, 100); }},
  };
  for (Option& option : settings->job.output_options()) options.push_back(std::move(option));
  options.insert(options.end(),
                 {
                     {"--depth-scale", "N", "Units a metre in a depth PNG (1000)",
                      [=](Text text) { output->depth_scale = parse_positive(text); }},
                     {"--meta", "", "Write OUT.meta.json for colour alone too", [=](Text) { output->meta = true; }},
                     {"--resume", "", "Skip the frames that this same job has already written",
                      [=](Text) { settings->resume = true; }},
                     {"--json", "", "Print a line for each frame, with its statistics and pass plan",
                      [=](Text) { settings->json = true; }},
                     {"--print-job", "", "Print the job file that the options amount to, and render nothing",
                      [&state](Text) { state.print_job = true; }},
                     {"--relative-to", "DIR", "With --print-job: the folder that the file is for (paths are absolute)",
                      [&state](Text text) {
                        state.relative_to = std::filesystem::absolute(path_from_utf8(text.empty() ? "." : text));
                      }},
                     {"-q,--quiet", "", "Show only warnings and errors", [=](Text) { settings->quiet = true; }},
                 });
  return options;
}

// By default its paths are absolute, so that it works wherever it is saved.
void print_job(const State& state, const std::filesystem::path& input) {
  const RenderSettings& settings = state.settings;
  v1::RenderJob job = settings.job.job_for(input);
  if (job.version() == 0) job.set_version(1);
  settle_outputs(job, settings.output);
  client::for_each_path(job, [&](const client::JobPath& named) {
    const std::filesystem::path path = std::filesystem::absolute(path_from_utf8(named.path));
    std::filesystem::path folder = std::filesystem::weakly_canonical(path.parent_path());
    if (!state.relative_to.empty()) folder = std::filesystem::proximate(folder, state.relative_to);
    named.path = to_utf8((folder / path.filename()).lexically_normal().generic_u8string());
  });
  print_results(client::to_json(job, client::JsonStyle::kFile));
}

int run(State& state, const std::vector<std::string>& operands) {
  RenderSettings& settings = state.settings;
  if (!state.relative_to.empty() && !state.print_job) throw UsageError("--relative-to is for --print-job");
  const std::vector<Input> inputs = find_inputs(operands);
  const bool many = inputs.size() > 1 || inputs.front().path != path_from_utf8(operands.front());
  if (!settings.output.pattern.empty()) {
    settings.print_results = complete_pattern(settings.output, many) || many;
    require_same_formats(settings.job.changed({}), settings.output.pattern);
  } else if (!state.print_job) {
    throw UsageError("say where the picture goes, such as: -o picture.png");
  }
  if (!state.print_job) return render_batch(settings, inputs) ? 0 : 1;
  if (many) throw UsageError("--print-job takes one model or job file");
  print_job(state, inputs.front().path);
  return 0;
}

}  // namespace

Command render_command() {
  const auto state = std::make_shared<State>();
  std::vector<OptionGroup> groups = state->settings.job.picture_options();
  groups.insert(groups.begin(), {"Output", output_options(*state)});
  groups.push_back(state->settings.server.options());
  return {.name = "render",
          .summary = "Render models, folders of models or job files to pictures",
          .operand = "MODEL|FOLDER|JOB.json...",
          .least_operands = 1,
          .most_operands = std::numeric_limits<std::size_t>::max(),
          .groups = groups,
          .run = [state](const std::vector<std::string>& operands) { return run(*state, operands); }};
}

}  // namespace offstage::cli
