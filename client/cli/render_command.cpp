// offstage render
#include <limits>

#include "client/cli/console.h"
#include "client/cli/output_kinds.h"
#include "client/cli/render_batch.h"
#include "client/cli/terminal.h"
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
      {"-o,--output", "FILE|DIR/|-",
       "A " + format_endings() + ", or a video; may hold {model}, {file}, {folder}, {variant}, {view}, {frame}",
       [=](Text text) { output->pattern = text; }},
  };
  for (Option& option : output->format_options()) options.push_back(std::move(option));
  for (Option& option : settings->job.output_options()) options.push_back(std::move(option));
  options.insert(options.end(),
                 {
                     {"--same-scale", "", "Give all the models one scale and one baseline",
                      [=](Text) { settings->same_scale = true; }},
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

// One that cannot be read fails later, as any other job does.
bool is_dataset_file(const std::filesystem::path& path) try {
  return client::is_job_file(path) && std::filesystem::is_regular_file(path) &&
         client::load_job(path).dataset() != v1::RenderJob::DATASET_UNSPECIFIED;
} catch (const std::exception&) {
  return false;
}

int run(State& state, const std::vector<std::string>& operands) {
  RenderSettings& settings = state.settings;
  if (!state.relative_to.empty() && !state.print_job) throw UsageError("--relative-to is for --print-job");
  const std::vector<Input> inputs = find_inputs(operands);
  const bool many =
      inputs.size() > 1 || (!inputs.front().piped && inputs.front().path != path_from_utf8(operands.front()));
  const bool as_dataset = settings.job.changed({}).dataset() != v1::RenderJob::DATASET_UNSPECIFIED;
  if (as_dataset && inputs.size() > 1) throw UsageError("a dataset is made of one job: list the models in a job file");
  if (!many && !state.print_job && !settings.output.pattern.empty() &&
      (as_dataset || is_dataset_file(inputs.front().path))) {
    render_dataset(settings, inputs.front(), settings.job.job_for(inputs.front().path));
    return 0;
  }
  if (!settings.output.pattern.empty()) {
    settings.print_results = complete_pattern(settings.output, many) || many;
    require_same_formats(settings.job.changed({}), settings.output.pattern);
  } else if (!state.print_job) {
    throw UsageError("say where the picture goes, such as: -o picture.png");
  }
  if (settings.output.piped && !state.print_job) {
    if (many || settings.json || settings.resume)
      throw UsageError("standard output takes one picture, so -o - cannot go with several models, --json or --resume");
    if (output_is_terminal())
      throw UsageError("-o - would write a picture to the terminal; send it to a file or a program");
  }
  if (!state.print_job) return render_batch(settings, inputs) ? 0 : 1;
  if (inputs.front().piped) throw UsageError("a job file cannot name standard input, so --print-job needs a file");
  if (many) throw UsageError("--print-job takes one model or job file");
  if (settings.same_scale)
    throw UsageError("a job file cannot hold --same-scale, which compares several jobs: give --fit-box");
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
          .operand = "MODEL|FOLDER|JOB.json|-...",
          .least_operands = 1,
          .most_operands = std::numeric_limits<std::size_t>::max(),
          .groups = groups,
          .run = [state](const std::vector<std::string>& operands) { return run(*state, operands); }};
}

}  // namespace offstage::cli
