// How far a job has got, and so what to ask for when it is sent again.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "offstage/v1/service.pb.h"

namespace offstage::client {

// Views that follow the job are kept until their frames have come. A later call leaves out those that are done, so its
// server numbers views and frames from another place, and take() puts that right.
class Progress {
 public:
  Progress(const v1::RenderJob& job, bool more_views);

  // Before each call. Once a server has accepted the job, it narrows `job.frames` to those that are missing.
  void rewind(v1::RenderJob& job);
  // Throws unless every server counts the job alike.
  void accept(const v1::JobStarted& started);
  // Throws unless it is the first that is missing.
  void take(v1::Frame& frame);

  // No frame is missing, and no view could add one.
  bool complete() const;
  const v1::JobStarted& started() const { return *started_; }
  uint64_t views_left_out() const { return left_out_; }

  void add_view(v1::View view) { kept_.push_back(std::move(view)); }
  void end_views() { views_ended_ = true; }
  bool views_ended() const { return views_ended_; }
  std::size_t kept_views() const { return kept_.size(); }
  bool has_unsent_view() const { return sent_ < kept_.size(); }
  v1::View next_unsent_view();

 private:
  struct Span {
    uint64_t first = 0;
    uint64_t end = UINT64_MAX;
  };

  uint64_t frames_per_view() const { return started_->frames_per_view(); }
  uint64_t first_missing() const { return missing_.empty() ? UINT64_MAX : missing_.front().first; }
  void forget_views();

  std::deque<Span> missing_;  // None is empty.
  std::optional<v1::JobStarted> started_;
  const uint64_t own_views_;  // Those within the job, which every call has.
  uint64_t forgotten_ = 0;    // Views that followed those, and come before the kept ones.
  uint64_t left_out_ = 0;     // How many that was when this call began.
  std::deque<v1::View> kept_;
  std::size_t sent_ = 0;  // Of the kept ones, in this call.
  bool views_ended_;
};

}  // namespace offstage::client
