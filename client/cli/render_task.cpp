#include "client/cli/render_task.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "client/cli/console.h"
#include "client/lib/json.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

constexpr double kTurntableFramesPerSecond = 25;
// Above this, the server checks the job against its limits before any frame is named.
constexpr uint64_t kManyFrames = 100'000;
// Every file is named and checked before rendering starts.
constexpr uint64_t kMaxFrames = 10'000'000;

uint32_t view_count(const v1::RenderJob& job) { return static_cast<uint32_t>(std::max(job.views_size(), 1)); }

uint32_t find_frames_per_view(const v1::RenderJob& job, const client::Client& client, const client::Assets& assets) {
  const uint32_t steps = std::max(job.turntable(), 1U);
  const bool is_clip = job.has_frame_rate() && job.turntable() == 0;
  if (!is_clip && uint64_t{steps} * view_count(job) <= kManyFrames) return steps;
  v1::RenderJob no_frames = job;
  no_frames.clear_frames();
  no_frames.add_frames()->set_count(0);
  client::FrameStream stream = client.render(std::move(no_frames), {.assets = &assets});
  stream.next();
  return stream.started().frames_per_view();
}

std::vector<uint32_t> selected_frames(const v1::RenderJob& job, uint32_t total) {
  std::vector<v1::FrameRange> ranges(job.frames().begin(), job.frames().end());
  if (ranges.empty()) ranges.emplace_back();
  std::vector<uint32_t> frames;
  for (const v1::FrameRange& range : ranges) {
    const uint64_t end = range.has_count() ? uint64_t{range.first()} + range.count() : total;
    if (range.has_count() && range.count() == 0) continue;
    if (range.first() >= total || end > total) {
      throw Error(Reason::kInvalidJob, fmt::format("frames: there is no frame {}; the job has frames 0 to {}",
                                                   std::max(range.first(), total), total - 1));
    }
    if (!frames.empty() && range.first() <= frames.back()) {
      throw Error(Reason::kInvalidJob, "frames: expected ranges that rise and do not overlap");
    }
    if (frames.size() + end - range.first() > kMaxFrames) {
      throw Error(Reason::kLimitExceeded, fmt::format("the job has {} frames, and one command renders at most {}; "
                                                      "take them in parts with --frames",
                                                      total, kMaxFrames));
    }
    for (uint32_t index = range.first(); index < end; ++index) frames.push_back(index);
  }
  return frames;
}

// Without the timings, so that it is the same on every run, and with the files named from where it stands.
std::string meta_json(v1::Frame frame, std::vector<fs::path> files) {
  frame.clear_statistics();
  for (fs::path& file : files) file = file.filename();
  return frame_json("", frame, files) + "\n";
}

}  // namespace

RenderTask::RenderTask(const Input& input, v1::RenderJob job, const OutputOptions& options,
                       const client::Client& client, const client::Assets& assets)
    : job_(std::move(job)),
      frames_per_view_(find_frames_per_view(job_, client, assets)),
      files_(options, input, job_, frames_per_view_),
      frames_(selected_frames(job_, whole_frame_count())) {}

void RenderTask::claim_outputs(OverwriteGuard& guard) const {
  constexpr std::string_view kAdvice = "keep them apart with {model}, {file}, {folder}, {view} or {frame} in -o";
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    const FrameFiles files = files_.of_frame(frames_[i]);
    const bool same_view = i > 0 && frames_[i - 1] / frames_per_view_ == frames_[i] / frames_per_view_;
    for (std::size_t output = 0; output < files.outputs.size(); ++output) {
      if (!same_view || output != files_.animated_output()) guard.add_output(files.outputs[output], kAdvice);
    }
    if (!files.meta.empty()) guard.add_output(files.meta, kAdvice);
  }
}

uint32_t RenderTask::whole_frame_count() const { return frames_per_view_ * view_count(job_); }

double RenderTask::frames_per_second() const {
  return job_.has_frame_rate() ? job_.frame_rate() : kTurntableFramesPerSecond;
}

void RenderTask::keep_journal(Journal& journal, std::string_view release) {
  journal_ = &journal;
  digest_ = job_digest(job_, release);
}

// `file` counts the outputs, and then the metadata. An animation is made of all the chosen frames of its view.
std::string RenderTask::origin_of(uint32_t frame, std::size_t file) const {
  if (file != files_.animated_output()) return fmt::format("{} {} {}", digest_, file, frame);
  const auto view = std::ranges::equal_range(frames_, frame / frames_per_view_, {},
                                             [&](uint32_t index) { return index / frames_per_view_; });
  return fmt::format("{} {} {}", digest_, file, fmt::join(view.begin(), view.end(), ","));
}

void RenderTask::save_file(const fs::path& path, uint32_t frame, std::size_t file, std::string_view bytes) {
  const Saving saving;
  write_file(path, bytes);
  if (journal_ != nullptr) journal_->record(path, origin_of(frame, file), bytes);
}

RenderTask::Resumed RenderTask::skip_finished_frames() {
  // An animation is one file, so its view is rendered whole or not at all.
  const uint32_t group = files_.animated_output() ? frames_per_view_ : 1;
  Resumed resumed;
  std::vector<uint32_t> unfinished_groups;
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    const uint32_t index = frames_[i];
    const bool starts_group = i == 0 || frames_[i - 1] / group != index / group;
    auto [paths, meta] = files_.of_frame(index);
    if (!meta.empty()) paths.push_back(meta);
    bool finished = starts_group || unfinished_groups.empty() || unfinished_groups.back() != index / group;
    for (std::size_t file = 0; finished && file < paths.size(); ++file) {
      if (starts_group || file != files_.animated_output())
        finished = journal_->vouches_for(paths[file], origin_of(index, file));
    }
    if (finished) continue;
    unfinished_groups.push_back(index / group);
    std::error_code ignored;
    if (std::ranges::all_of(paths, [&](const fs::path& path) { return fs::exists(path, ignored); })) ++resumed.foreign;
  }
  resumed.skipped = static_cast<uint32_t>(std::erase_if(
      frames_, [&](uint32_t index) { return !std::ranges::binary_search(unfinished_groups, index / group); }));

  job_.clear_frames();
  v1::FrameRange* range = nullptr;
  for (const uint32_t index : frames_) {
    if (range == nullptr || range->first() + range->count() != index) {
      range = job_.add_frames();
      range->set_first(index);
    }
    range->set_count(range->count() + 1);
  }
  if (frames_.empty()) job_.add_frames()->set_count(0);
  return resumed;
}

std::vector<fs::path> RenderTask::write(v1::Frame& frame) {
  const auto place = std::ranges::lower_bound(frames_, frame.index());
  if (place == frames_.end() || *place != frame.index() || frame.outputs_size() != job_.outputs_size()) {
    throw Error(Reason::kInternal, fmt::format("the server sent a frame {} that was not asked for", frame.index()));
  }
  FrameFiles files = files_.of_frame(frame.index());
  for (std::size_t i = 0; i < files.outputs.size(); ++i) {
    const std::string data = std::exchange(*frame.mutable_outputs(static_cast<int>(i))->mutable_data(), {});
    if (i != files_.animated_output()) {
      save_file(files.outputs[i], frame.index(), i, data);
      continue;
    }
    const uint32_t view = frame.index() / frames_per_view_;
    if (place == frames_.begin() || place[-1] / frames_per_view_ != view) {
      animation_.emplace(frames_per_second());
    }
    animation_->add(data);
    if (place + 1 == frames_.end() || place[1] / frames_per_view_ != view) {
      save_file(files.outputs[i], frame.index(), i, animation_->finish());
    }
  }
  if (!files.meta.empty()) {
    save_file(files.meta, frame.index(), files.outputs.size(), meta_json(frame, files.outputs));
    files.outputs.push_back(files.meta);
  }
  return files.outputs;
}

std::string frame_json(const std::string& head, const v1::Frame& frame, const std::vector<fs::path>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const fs::path& file : files) names.push_back(client::json_string(to_utf8(file)));
  return fmt::format("{{{}\"files\":[{}],{}", head, fmt::join(names, ","),
                     client::to_json(frame, client::JsonStyle::kLine).substr(1));
}

}  // namespace offstage::cli
