// offstage check
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "client/cli/render_batch.h"
#include "client/cli/report_options.h"
#include "client/cli/values.h"
#include "client/golden/store.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;
using Text = const std::string&;

struct State {
  JobOptions job;
  ServerOptions server{"software"};
  ReportOptions reports;
  golden::Mode mode = golden::Mode::kCheck;
  fs::path failures;
  std::string only;
};

struct Case {
  fs::path file;
  std::string name;
  v1::RenderJob job;
  std::vector<std::string> warnings;
  std::optional<Error> error;

  bool is_sequence() const { return job.views_size() > 1 || job.turntable() > 0 || job.has_frame_rate(); }
  std::string frame_name(uint32_t index) const { return fmt::format("{}-{:06}", name, index); }
};

std::vector<Case> find_cases(const fs::path& folder) {
  std::error_code code;
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, code)) {
    const std::string name = lower_case(to_utf8(entry.path().filename()));
    // Editors and macOS leave files that start with a dot.
    if (name.starts_with('.') || name.ends_with(".check.json") || name.ends_with(".meta.json")) continue;
    if (name.ends_with(".json")) files.insert(entry.path());
  }
  if (code)
    throw Error(Reason::kFileAccess, fmt::format("cannot read the folder \"{}\": {}", to_utf8(folder), code.message()));
  if (files.empty()) {
    throw Error(Reason::kInvalidJob,
                fmt::format("\"{}\" has no cases; a case is a job file, NAME.json", to_utf8(folder)));
  }
  std::vector<Case> cases;
  cases.reserve(files.size());
  for (const fs::path& file : files) cases.push_back({.file = file, .name = to_utf8(file.stem())});
  return cases;
}

void prepare(Case& item, const State& state, client::Assets& assets) {
  try {
    item.job = state.job.job_for(item.file);
    item.job.clear_outputs();
    item.warnings = assets.attach(item.job);
  } catch (const Error& error) {
    item.error = error;
  }
}

class Run {
 public:
  Run(const State& state, const fs::path& folder)
      : state_(state),
        cases_(find_cases(folder)),
        client_(state.server.connect()),
        assets_(state.job.readable_folders()) {
    for (Case& item : cases_) {
      guard_.add_input(item.file);
      prepare(item, state, assets_);
    }
    for (const fs::path& path : assets_.paths()) guard_.add_input(path);
    std::erase_if(cases_, [&](const Case& item) { return item.name.find(state.only) == std::string::npos; });
    if (cases_.empty()) throw Error(Reason::kInvalidJob, fmt::format("no case has \"{}\" in its name", state.only));

    store_ = {.folder = folder,
              .mode = state.mode,
              .failures = state.failures.empty() ? folder / "failures" : state.failures};
    for (const Case& item : cases_) {
      if (!item.is_sequence()) claim(item.name);
    }
    state.reports.claim_outputs(guard_);
  }

  int check_all() {
    const v1::ServerInfo info = client_.info();
    store_.provenance = {info.adapter().name(), info.adapter().driver(), info.runtime()};
    for (const Case& item : cases_) {
      lap_ = std::chrono::steady_clock::now();
      try {
        check(item);
      } catch (const Error& error) {
        add({.name = item.name, .message = naming(to_utf8(item.file), error).what()});
        if (ends_server(error) && state_.server.is_private()) client_ = state_.server.connect();
      }
    }
    const std::string where =
        fmt::format("{}; driver {}; {}", describe(info.adapter()), info.adapter().driver(), info.runtime());
    print_result(fmt::format("{}, on {}", golden::tally(results_), describe(info.adapter())));
    if (std::ranges::count(results_, golden::Outcome::kMissing, &golden::CaseResult::outcome) > 0) {
      print_note("Once the new pictures look right, record them with --update.");
    }
    state_.reports.write("offstage check " + to_utf8(store_.folder), "Rendered on " + where, results_);
    return std::ranges::all_of(results_, &golden::CaseResult::ok) ? 0 : 1;
  }

 private:
  // A model's texture may well be called NAME.png too.
  void claim(const std::string& name) {
    for (const char* suffix : {".png", ".check.json"}) {
      guard_.add_output(store_.folder / path_from_utf8(name + suffix), "rename one of the cases");
    }
  }

  void check(const Case& item) {
    if (item.error) throw Error(*item.error);
    client::FrameStream stream = client_.render(item.job, {.assets = &assets_});
    if (stream.started().selected_count() == 0) throw Error(Reason::kInvalidJob, "frames: no frame is selected");
    while (const std::optional<v1::Frame> frame = stream.next()) {
      const std::string name = item.is_sequence() ? item.frame_name(frame->index()) : item.name;
      if (item.is_sequence()) claim(name);
      golden::CaseResult result = golden::check(store_, name, golden::decode_picture(name, frame->outputs(0).data()));
      for (const std::string& warning : item.warnings) result.notes.push_back("warning: " + warning);
      for (const std::string& warning : frame->warnings()) result.notes.push_back("warning: " + warning);
      add(std::move(result));
    }
    if (item.is_sequence()) refuse_golden_without_frame(item.frame_name(stream.started().frame_count()));
  }

  // Or a clip that has lost its end would pass.
  void refuse_golden_without_frame(const std::string& name) {
    const fs::path golden = store_.folder / path_from_utf8(name + ".png");
    std::error_code ignored;
    if (!fs::exists(golden, ignored) || fs::exists(store_.folder / path_from_utf8(name + ".json"), ignored)) return;
    add({.name = name,
         .outcome = golden::Outcome::kFailed,
         .message =
             fmt::format("the job now ends before this frame; if that is meant, delete \"{}\" and the later ones",
                         to_utf8(golden))});
  }

  void add(golden::CaseResult result) {
    const auto now = std::chrono::steady_clock::now();
    result.seconds = std::chrono::duration<double>(now - std::exchange(lap_, now)).count();
    print_result(golden::describe(result));
    if (state_.reports.html.empty()) {
      for (std::string* png : {&result.expected_png, &result.actual_png, &result.difference_png})
        std::string().swap(*png);
    }
    results_.push_back(std::move(result));
  }

  const State& state_;
  std::vector<Case> cases_;
  client::Client client_;
  client::Assets assets_;
  OverwriteGuard guard_;
  golden::Store store_;
  std::vector<golden::CaseResult> results_;
  std::chrono::steady_clock::time_point lap_;
};

}  // namespace

Command check_command() {
  const auto state = std::make_shared<State>();
  const std::vector<Option> goldens{
      {"--update", "", "Write the goldens that fail or are missing",
       [state](Text) { state->mode = std::max(state->mode, golden::Mode::kUpdate); }},
      {"--record-adapter", "", "Update, and give this adapter its own golden wherever another made the common one",
       [state](Text) { state->mode = golden::Mode::kRecordAdapter; }},
      {"--only", "TEXT", "Only the job files whose name holds this", [state](Text text) { state->only = text; }},
      state->job.allow_read_option(),
  };
  std::vector<Option> outputs = state->reports.options();
  outputs.push_back({"--failures", "DIR", "Where failed cases leave their pictures (DIR/failures)",
                     [state](Text text) { state->failures = path_from_utf8(text); }});
  return {.name = "check",
          .summary = "Render each DIR/NAME.json and compare it with DIR/NAME.png",
          .operand = "DIR",
          .least_operands = 1,
          .most_operands = 1,
          .groups = {{"Cases", goldens}, {"Output", outputs}, state->server.options()},
          .run = [state](const std::vector<std::string>& folders) {
            return Run(*state, path_from_utf8(folders[0])).check_all();
          }};
}

}  // namespace offstage::cli
