#include "client/lib/progress.h"

#include <fmt/format.h>

#include "common/error.h"

namespace offstage::client {

Progress::Progress(const v1::RenderJob& job, bool more_views)
    : own_views_(job.views_size()), views_ended_(!more_views) {
  if (job.frames().empty()) missing_.emplace_back();
  for (const v1::FrameRange& range : job.frames()) {
    const Span span{range.first(), range.has_count() ? uint64_t{range.first()} + range.count() : UINT64_MAX};
    if (span.first < span.end) missing_.push_back(span);
  }
}

void Progress::rewind(v1::RenderJob& job) {
  if (!started_) return;
  sent_ = 0;
  left_out_ = forgotten_;
  job.clear_frames();
  for (const Span& span : missing_) {
    v1::FrameRange& range = *job.add_frames();
    range.set_first(static_cast<uint32_t>(span.first - (left_out_ * frames_per_view())));
    if (span.end != UINT64_MAX) range.set_count(static_cast<uint32_t>(span.end - span.first));
  }
}

void Progress::accept(const v1::JobStarted& started) {
  if (!started_) started_ = started;
  if (started.frames_per_view() == 0 || started.frames_per_view() != frames_per_view() ||
      started.frame_count() != started_->frame_count()) {
    throw Error(Reason::kInternal, "the job cannot resume: another server counts its frames differently");
  }
}

void Progress::take(v1::Frame& frame) {
  const uint64_t index = frame.index() + (left_out_ * frames_per_view());
  if (index != first_missing()) {
    throw Error(Reason::kInternal, fmt::format("the server sent frame {} out of turn", index));
  }
  frame.set_index(static_cast<uint32_t>(index));
  frame.set_view_index(static_cast<uint32_t>(frame.view_index() + left_out_));
  if (++missing_.front().first == missing_.front().end) missing_.pop_front();
  forget_views();
}

bool Progress::complete() const {
  if (!started_) return false;
  if (started_->has_frame_count()) return first_missing() >= started_->frame_count();
  return missing_.empty() ||
         (views_ended_ && first_missing() >= (own_views_ + forgotten_ + kept_.size()) * frames_per_view());
}

v1::View Progress::next_unsent_view() {
  v1::View view = kept_[sent_++];
  forget_views();
  return view;
}

void Progress::forget_views() {
  while (sent_ > 0 && (own_views_ + forgotten_ + 1) * frames_per_view() <= first_missing()) {
    kept_.pop_front();
    --sent_;
    ++forgotten_;
  }
}

}  // namespace offstage::client
