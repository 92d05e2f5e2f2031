#include "client/cli/render_task.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "client/cli/console.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

// Above this, the server checks the job against its limits before any frame is named.
constexpr uint64_t kManyFrames = 100'000;
// Every file is named and checked before rendering starts.
constexpr uint64_t kMaxFrames = 10'000'000;

uint32_t view_count(const v1::RenderJob& job) { return static_cast<uint32_t>(std::max(job.views_size(), 1)); }

v1::JobStarted find_layout(const v1::RenderJob& job, const client::Client& client, const client::Assets& assets) {
  v1::JobStarted layout;
  layout.set_frames_per_view(std::max(job.turntable(), 1U));
  const bool is_clip = job.has_frame_rate() && job.turntable() == 0;
  if (!is_clip && !job.all_variants() && uint64_t{layout.frames_per_view()} * view_count(job) <= kManyFrames)
    return layout;
  v1::RenderJob no_frames = job;
  no_frames.clear_frames();
  no_frames.add_frames()->set_count(0);
  client::FrameStream stream = client.render(std::move(no_frames), {.assets = &assets});
  stream.next();
  return stream.started();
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

}  // namespace

RenderTask::RenderTask(const Input& input, v1::RenderJob job, const OutputOptions& options,
                       const client::Client& client, const client::Assets& assets)
    : job_(std::move(job)),
      layout_(find_layout(job_, client, assets)),
      files_(options, input, job_, layout_),
      frames_(selected_frames(job_, whole_frame_count())),
      piped_(options.piped),
      writer_(files_, job_, std::bind_front(&RenderTask::save_file, this)) {}

void RenderTask::claim_outputs(OverwriteGuard& guard) const {
  const std::string_view advice = files_.video_format().empty()
                                      ? "keep them apart with {model}, {file}, {folder}, {view} or {frame} in -o"
                                      : "keep them apart with {model}, {file}, {folder} or {view} in -o";
  const uint32_t length = files_.frames_per_animation();
  std::size_t claimed = 0;
  const auto claim = [&](const fs::path& path) {
    if (!piped_) return guard.add_output(path, advice);
    if (++claimed > 1)
      throw UsageError(
          "standard output takes one file, but the job has more frames or outputs; for a sequence, add --format mp4, "
          "webm, gif or webp");
  };
  for (std::size_t i = 0; i < frames_.size(); ++i) {
    const FrameFiles files = files_.of_frame(frames_[i]);
    const bool goes_on = i > 0 && frames_[i - 1] / length == frames_[i] / length;
    for (std::size_t output = 0; output < files.outputs.size(); ++output) {
      if (!goes_on || output != files_.animated_output()) claim(files.outputs[output]);
    }
    if (!files.meta.empty()) claim(files.meta);
  }
}

uint32_t RenderTask::whole_frame_count() const { return layout_.frames_per_view() * view_count(job_); }

void RenderTask::keep_journal(Journal& journal, std::string_view release) {
  journal_ = &journal;
  digest_ = job_digest(job_, release);
}

// `file` counts the outputs, and then the metadata. An animation is made of all its chosen frames.
std::string RenderTask::origin_of(uint32_t frame, std::size_t file) const {
  if (file != files_.animated_output()) return fmt::format("{} {} {}", digest_, file, frame);
  const uint32_t length = files_.frames_per_animation();
  const auto chosen =
      std::ranges::equal_range(frames_, frame / length, {}, [&](uint32_t index) { return index / length; });
  return fmt::format("{} {} {}", digest_, file, fmt::join(chosen.begin(), chosen.end(), ","));
}

void RenderTask::save_file(const fs::path& path, uint32_t frame, std::size_t file, std::string_view bytes) {
  if (piped_) return print_file(bytes);
  const Saving saving;
  write_file(path, bytes);
  if (journal_ != nullptr) journal_->record(path, origin_of(frame, file), bytes);
}

RenderTask::Resumed RenderTask::skip_finished_frames() {
  // An animation is one file, so it is rendered whole or not at all.
  const uint32_t group = files_.animated_output() ? files_.frames_per_animation() : 1;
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
  if (place == frames_.begin()) writer_.restart();
  return writer_.write(frame, place + 1 != frames_.end() ? std::optional(place[1]) : std::nullopt);
}

}  // namespace offstage::cli
