// offstage check
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "client/cli/check_cases.h"
#include "client/cli/input_errors.h"
#include "client/cli/job_options.h"
#include "client/cli/output_kinds.h"
#include "client/cli/report_options.h"
#include "client/cli/server_options.h"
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

void prepare(Case& item, const State& state, client::Assets& assets) {
  try {
    item.job = state.job.job_for(item.file);
    settle_case_outputs(item.job);
    item.warnings = within(to_utf8(item.file), [&] { return assets.attach(item.job); });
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
    for (auto& [name, item] : cases_) {
      guard_.add_input(item.file);
      prepare(item, state, assets_);
    }
    for (const fs::path& path : assets_.paths()) guard_.add_input(path);
    if (std::ranges::none_of(cases_, [&](const auto& named) { return is_chosen(named.first); })) {
      throw Error(Reason::kInvalidJob, fmt::format("no case has \"{}\" in its name", state.only));
    }
    for (const fs::path& path : find_goldens(folder)) {
      const Owner owner = owner_of(path, cases_);
      if (owner.item != nullptr && !guard_.is_input(path)) owner.item->with_goldens.insert(owner.output);
    }

    store_ = {.folder = folder,
              .mode = state.mode,
              .failures = state.failures.empty() ? folder / "failures" : state.failures};
    for (const auto& [name, item] : cases_) {
      if (is_chosen(name) && !item.is_sequence()) claim(name, job_of(item));
    }
    state.reports.claim_outputs(guard_);
  }

  int check_all() {
    const v1::ServerInfo info = client_.info();
    store_.provenance = {info.adapter().name(), info.adapter().driver(), info.runtime(), info.version()};
    for (auto& [name, item] : cases_) {
      if (!is_chosen(name)) continue;
      lap_ = std::chrono::steady_clock::now();
      try {
        check(item);
      } catch (const Error& error) {
        add({.name = item.name, .message = naming(item.file, error).what()});
        if (ends_server(error) && state_.server.is_private()) client_ = state_.server.connect();
      }
    }
    report_orphans();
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
  bool is_chosen(const std::string& name) const { return name.find(state_.only) != std::string::npos; }

  // An output with no golden is not even rendered, so it cannot fail its case.
  v1::RenderJob job_of(const Case& item) const {
    v1::RenderJob job = item.job;
    for (int i = job.outputs_size() - 1; i > 0 && state_.mode == golden::Mode::kCheck; --i) {
      if (!item.with_goldens.contains(name_of(job.outputs(i)))) job.mutable_outputs()->DeleteSubrange(i, 1);
    }
    return job;
  }

  // A model's texture may well be called NAME.png too.
  void claim(const std::string& name, const v1::RenderJob& job) {
    std::vector<std::string> endings{"png", "check.json"};
    for (int i = 1; i < job.outputs_size(); ++i) endings.push_back(name_of(job.outputs(i)));
    for (const std::string& ending : endings) {
      guard_.add_output(store_.folder / path_from_utf8(fmt::format("{}.{}", name, ending)), "rename one of the cases");
    }
  }

  void check(Case& item) {
    if (item.error) {
      add({.name = item.name, .message = item.error->what()});
      return;
    }
    const v1::RenderJob job = job_of(item);
    client::FrameStream stream = client_.render(job, {.assets = &assets_});
    if (stream.started().selected_count() == 0) throw Error(Reason::kInvalidJob, "frames: no frame is selected");
    while (const std::optional<v1::Frame> frame = stream.next()) {
      const std::string name = item.is_sequence() ? item.frame_name(frame->index()) : item.name;
      if (item.is_sequence()) claim(name, job);
      for (golden::CaseResult& result : check_frame(item, name, job, *frame)) add(std::move(result));
    }
    item.frame_count = stream.started().frame_count();
    if (item.is_sequence()) refuse_golden_without_frame(item.frame_name(*item.frame_count));
  }

  // The picture's result comes first, with the notes about the whole frame.
  std::vector<golden::CaseResult> check_frame(const Case& item, const std::string& name, const v1::RenderJob& job,
                                              const v1::Frame& frame) const {
    if (frame.outputs_size() != job.outputs_size()) throw Error(Reason::kInternal, "the server left out an output");
    const Saving saving;
    std::vector results{golden::check(store_, name, golden::decode_picture(name, frame.outputs(0).data()))};
    std::vector<std::string> notes;
    for (int i = 1, rendered = 1; i < item.job.outputs_size(); ++i) {
      const v1::Output& output = item.job.outputs(i);
      if (rendered < job.outputs_size() && name_of(job.outputs(rendered)) == name_of(output)) {
        results.push_back(golden::check(
            store_, name,
            golden::OutputFile{name_of(output), frame.outputs(rendered++).data(), kind_of(output.kind()).tolerance}));
        if (results.back().outcome != golden::Outcome::kMissing) continue;
        results.pop_back();
      }
      notes.push_back(
          fmt::format("{}.{} has no golden, so it was not compared; --update writes one", name, name_of(output)));
    }
    for (const std::string& warning : item.warnings) notes.push_back("warning: " + warning);
    for (const std::string& warning : frame.warnings()) notes.push_back("warning: " + warning);
    results.front().notes.insert(results.front().notes.end(), notes.begin(), notes.end());
    return results;
  }

  void report_orphans() {
    for (const fs::path& path : find_goldens(store_.folder)) {
      if (owner_of(path, cases_).item != nullptr || guard_.is_input(path) || !is_chosen(to_utf8(path.stem()))) continue;
      add({.name = to_utf8(path.lexically_relative(store_.folder).generic_u8string()),
           .outcome = golden::Outcome::kOrphan,
           .message = "no job here makes this file; if it is a golden that is no longer wanted, delete it"});
    }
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
    print_results(golden::describe(result));
    if (state_.reports.html.empty()) {
      for (std::string* png : {&result.expected_png, &result.actual_png, &result.difference_png})
        std::string().swap(*png);
    }
    results_.push_back(std::move(result));
  }

  const State& state_;
  Cases cases_;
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
