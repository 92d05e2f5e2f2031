#include "client/cli/render_batch.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <set>

#include "client/cli/animated_webp.h"
#include "client/cli/console.h"
#include "client/cli/input_errors.h"
#include "client/cli/leftovers.h"
#include "client/cli/render_task.h"
#include "client/cli/same_scale.h"
#include "client/cli/video.h"
#include "client/lib/job_file.h"
#include "client/lib/json.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

using client::json_string;

// Small jobs are started ahead of their turn, so that one is uploaded and imported while another is drawn.
constexpr std::size_t kJobsAhead = 3;
constexpr uint32_t kSmallJobFrames = 16;
constexpr std::size_t kMaxWarnings = 100;  // Different ones, for each input.
constexpr std::size_t kMaxLeftoversNamed = 12;

struct Item {
  Input source;
  std::string input;  // Its path, for messages.
  v1::RenderJob job;  // Until it has its task.
  std::unique_ptr<RenderTask> task;
  std::future<client::FrameStream> stream;
  std::optional<Error> error;
  bool loaded = false;  // Until then, an error names the file that it is about.
  std::vector<std::string> warnings;
  std::set<std::string> warned;  // The same, without the numbers of frames.
  std::string first_file;
  uint32_t rendered = 0;
  RenderTask::Resumed resumed;
  uint32_t frames_with_warnings = 0;

  bool has_work() const { return task && task->frame_count() > 0; }
};

// Choosing an animation does not start it, which is easy to miss.
bool has_idle_animation(const v1::RenderJob& job) {
  const auto sets_time = [](const v1::View& view) {
    return view.has_time() || std::ranges::any_of(view.objects(), &v1::ObjectChange::has_time);
  };
  if (job.has_time() || job.has_frame_rate() || std::ranges::any_of(job.views(), sets_time)) return false;
  return std::ranges::any_of(
      job.objects(), [](const v1::Object& object) { return !object.animation().empty() && !object.has_time(); });
}

std::string result_json(const Item& item) {
  std::vector<std::string> warnings(item.warnings.size());
  std::ranges::transform(item.warnings, warnings.begin(), json_string);
  std::string line =
      fmt::format(R"({{"type":"result","model":{},"ok":{},"frames":{},"skipped":{},"warnings":[{}])",
                  json_string(item.input), !item.error, item.rendered, item.resumed.skipped, fmt::join(warnings, ","));
  if (!item.first_file.empty()) line += R"(,"first_file":)" + json_string(item.first_file);
  if (item.error) {
    line +=
        fmt::format(R"(,"reason":"{}","error":{})", reason_name(item.error->reason()), json_string(item.error->what()));
  }
  return line + "}";
}

class Batch {
 public:
  Batch(const RenderSettings& settings, const std::vector<Input>& inputs)
      : settings_(settings),
        client_(settings.server.connect()),
        assets_(settings.job.readable_folders()),
        items_(inputs.size()) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      items_[i].source = inputs[i];
      items_[i].input = to_utf8(inputs[i].path);
    }
  }

  bool run() {
    // A private server tells of an adapter that it cannot open only when it is called, and that is no model's fault.
    if (items_.size() > 1) release_ = client_.info().version();
    const uint64_t frames = plan();
    progress_.emplace(settings_.quiet ? 0 : frames);
    for (std::size_t i = 0; i < items_.size(); ++i) {
      if (items_[i].has_work()) render(i);
      report(items_[i]);
      items_[i].task.reset();
    }
    progress_.reset();
    if (!settings_.quiet) summarise();
    return std::ranges::none_of(items_, [](const Item& item) { return item.error.has_value(); });
  }

 private:
  void load(Item& item) {
    if (item.source.problem) throw Error(*item.source.problem);
    v1::RenderJob& job = item.job = settings_.job.job_for(item.source.path);
    item.loaded = client::is_job_file(item.source.path);
    if (job.dataset() != v1::RenderJob::DATASET_UNSPECIFIED)
      throw Error(Reason::kInvalidJob, "it is a dataset, which must be the command's only input");
    if (has_idle_animation(job)) warn(item, "the animation does not play without --time or --frame-rate");
    settle_outputs(job, settings_.output);
    if (item.source.piped) assets_.attach_bytes(job, item.input, read_standard_input());
    for (const std::string& warning : assets_.attach(job)) warn(item, warning);
    item.loaded = true;
  }

  // For each item that has not failed.
  void for_each_item(const std::function<void(Item&)>& step) {
    for (Item& item : items_) {
      try {
        if (!item.error) step(item);
      } catch (const UsageError&) {
        throw;
      } catch (const Error& error) {
        item.error = error;
        if (ends_server(error)) replace_server(error);
      }
    }
  }

  void prepare(Item& item) {
    item.task = std::make_unique<RenderTask>(item.source, std::move(item.job), settings_.output, client_, assets_);
    const std::string& video = item.task->files().video_format();
    if (video == "gif" && frames_per_second(item.task->job()) > kFastestGif)
      warn(item, fmt::format("browsers slow down a GIF of over {} frames a second, so some are left out", kFastestGif));
    if (video == "mp4" && item.task->job().look().background() == "transparent")
      warn(item, "an MP4 cannot be transparent, so its background is white; a WebM can");
    const uint32_t stride = AnimatedWebp::stride(frames_per_second(item.task->job()));
    if (item.task->files().animated_output() && video.empty() && stride > 1) {
      warn(item, fmt::format("browsers slow down frames of 10 ms or less, so to keep its speed the animated WebP holds "
                             "one frame in {}; for every frame, put {{frame}} in -o",
                             stride));
    }
  }

  // A lone picture is not worth a hidden file beside it.
  void open_journal() {
    uint64_t frames = 0;
    for (const Item& item : items_) frames += item.task ? item.task->whole_frame_count() : 0;
    if (frames == 0 || settings_.output.piped || (frames == 1 && !settings_.resume)) return;
    if (release_.empty()) release_ = client_.info().version();
    journal_.emplace(output_folder(settings_.output.pattern));
  }

  void warn_of_leftovers(Item& item, Leftovers& leftovers) {
    std::vector<std::string> runs = leftovers.beside(item.task->files(), item.task->whole_frame_count());
    if (runs.empty()) return;
    if (runs.size() > kMaxLeftoversNamed) {
      runs[kMaxLeftoversNamed - 1] = "and more, up to " + runs.back();
      runs.resize(kMaxLeftoversNamed);
    }
    warn(item, fmt::format("files of an earlier sequence, which are not this job's, are left as they are: {}",
                           fmt::join(runs, ", ")));
  }

  // Returns the number of frames to render.
  uint64_t plan() {
    OverwriteGuard guard;
    for (const Item& item : items_) guard.add_input(item.source.path);
    for_each_item([this](Item& item) { load(item); });
    if (settings_.same_scale) {
      std::vector<Measured> all;
      for_each_item([&](Item& item) { all.push_back({&item.job, client_.inspect(at_true_size(item.job), &assets_)}); });
      share_scale(all);
    }
    for_each_item([this](Item& item) { prepare(item); });
    for (const std::filesystem::path& path : assets_.paths()) guard.add_input(path);
    for (Item& item : items_) {
      if (!item.task) continue;
      try {
        item.task->claim_outputs(guard);
      } catch (const UsageError& error) {
        throw items_.size() > 1 ? UsageError(item.input + ": " + error.what()) : error;
      }
    }
    open_journal();
    Leftovers leftovers;
    uint64_t frames = 0;
    for (Item& item : items_) {
      if (!item.task) continue;
      if (journal_) item.task->keep_journal(*journal_, release_);
      if (settings_.resume) item.resumed = item.task->skip_finished_frames();
      warn_of_leftovers(item, leftovers);
      frames += item.task->frame_count();
    }
    return frames;
  }

  // A private server that one model brought down is started again for the others. Otherwise the error is final.
  void replace_server(const Error& error) {
    if (!settings_.server.is_private() || items_.size() == 1) throw Error(error);
    for (Item& item : items_) item.stream = {};
    client_ = settings_.server.connect();
  }

  void start(Item& item) {
    if (!item.has_work() || item.stream.valid()) return;
    item.stream = std::async(std::launch::async, [this, client = client_, job = item.task->job()]() mutable {
      return client.render(std::move(job), {.assets = &assets_,
                                            .on_progress = [this](double share) { progress_->advance_within(share); }});
    });
  }

  void render(std::size_t index) {
    Item& item = items_[index];
    for (std::size_t i = index; i < items_.size() && i <= index + kJobsAhead; ++i) {
      start(items_[i]);
      if (items_[i].task && items_[i].task->frame_count() > kSmallJobFrames) break;
    }
    take_frames(item);
    if (item.error && item.error->reason() == Reason::kQueueFull && items_.size() > 1) {
      // The jobs started ahead may hold the only places that a busy server has.
      for (Item& other : items_) other.stream = {};
      start(item);
      take_frames(item);
    }
    if (item.error && ends_server(*item.error)) {
      // Any of the jobs under way may have been the cause, so this one gets a turn alone.
      replace_server(*item.error);
      start(item);
      take_frames(item);
      if (item.error && ends_server(*item.error)) replace_server(*item.error);
    }
    progress_->skip(item.task->frame_count() - item.rendered);
  }

  void take_frames(Item& item) {
    item.error.reset();
    try {
      client::FrameStream stream = item.stream.get();
      for (uint32_t taken = 1; std::optional<v1::Frame> frame = stream.next(); ++taken) {
        const std::vector<std::filesystem::path> files = item.task->write(*frame);
        if (taken <= item.rendered) continue;  // Counted before the server was replaced.
        if (item.rendered++ == 0) item.first_file = settings_.output.piped ? "standard output" : to_utf8(files.front());
        if (adapter_.empty()) adapter_ = describe(frame->adapter());
        // Those about the model as a whole come with the first frame.
        const std::string where = item.rendered > 1 ? fmt::format("frame {}: ", frame->index()) : "";
        for (const std::string& warning : frame->warnings()) warn(item, warning, where);
        if (!frame->warnings().empty()) ++item.frames_with_warnings;
        if (settings_.json) {
          progress_->hide();
          print_result(
              frame_json(fmt::format(R"("type":"frame","model":{},)", json_string(item.input)), *frame, files));
        }
        progress_->advance();
      }
    } catch (const Error& error) {
      item.error = error;
    }
  }

  void warn(Item& item, const std::string& warning, const std::string& where = "") {
    if (item.warnings.size() > kMaxWarnings || !item.warned.insert(warning).second) return;
    item.warnings.push_back(item.warnings.size() < kMaxWarnings ? where + warning : "further warnings are left out");
    if (progress_) progress_->hide();
    const std::string& text = item.warnings.back();
    print_warning(items_.size() == 1 || text.starts_with(item.input) ? text : item.input + ": " + text);
  }

  void report(Item& item) {
    if (item.frames_with_warnings > 1) {
      warn(item, fmt::format("{} frames have warnings; --json lists each frame's", item.frames_with_warnings));
    }
    if (!item.error && !settings_.print_results) return;
    progress_->hide();
    if (item.error) {
      const bool say_which = item.loaded && (items_.size() > 1 || client::is_job_file(item.source.path));
      print_error(say_which ? naming(item.source.path, *item.error) : *item.error);
    }
    if (settings_.print_results) print_result(result_json(item));
    progress_->advance(0);
  }

  void summarise() const {
    uint64_t rendered = 0, skipped = 0, foreign = 0, failed = 0;
    for (const Item& item : items_) {
      rendered += item.rendered;
      skipped += item.resumed.skipped;
      foreign += item.resumed.foreign;
      failed += item.error ? 1 : 0;
    }
    if (rendered > 0) {
      const Item& first = *std::ranges::find_if(items_, [](const Item& item) { return item.rendered > 0; });
      print_note(fmt::format("Wrote {}{} in {:.1f} s on {}", first.first_file,
                             rendered > 1 ? fmt::format(" ({} in all)", counted(rendered, "frame")) : "",
                             std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(),
                             adapter_));
    }
    if (skipped > 0) print_note(fmt::format("Skipped {} already there", counted(skipped, "frame")));
    if (foreign > 0) {
      print_note(
          fmt::format("Did not keep {} already there, with no record of being this job's", counted(foreign, "frame")));
    }
    if (failed > 0 && items_.size() > 1) print_note(fmt::format("{} of {} models failed", failed, items_.size()));
  }

  const RenderSettings& settings_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  client::Client client_;
  client::Assets assets_;
  std::string release_;  // The server's.
  std::optional<Journal> journal_;
  std::vector<Item> items_;
  std::optional<ProgressBar> progress_;
  std::string adapter_;
};

}  // namespace

bool render_batch(const RenderSettings& settings, const std::vector<Input>& inputs) {
  return Batch(settings, inputs).run();
}

}  // namespace offstage::cli
