// A job in a window on the server's desktop. Everything that fails throws offstage::Error.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>

#include "client/lib/client.h"
#include "offstage/v1/preview.pb.h"

namespace offstage::client {

// One thread at a time. Destroying it closes the window.
class Preview {
 public:
  // Returns once the first picture is drawn. `assets` is as in RenderOptions. A server with no desktop gives
  // kNoDisplay.
  Preview(const Client& client, v1::RenderJob job, const v1::PreviewSettings& settings = {},
          const Assets* assets = nullptr);
  Preview(Preview&&) noexcept;
  Preview& operator=(Preview&&) noexcept;
  ~Preview();

  // Replaces the job, and returns once it is drawn or the window has closed. If this throws, the last job stays on
  // show.
  void load(v1::RenderJob job, const Assets* assets = nullptr);
  const v1::PreviewLoaded& loaded() const;  // About the job on show.

  // These return at once, with the serial by which reports and problems name the request. They may be called faster
  // than frames are drawn, and do nothing once the window has closed.
  uint64_t change(const v1::View& view);
  uint64_t configure(const v1::PreviewSettings& settings);
  uint64_t act(v1::PreviewRequest::Action action);

  // Waits for a frame that takes account of every request so far. Nothing if the window closes or the time runs out
  // first, as it does while the window is minimised. Throws the first problem that next() has not given.
  std::optional<v1::PreviewReport> wait_until_shown(std::chrono::milliseconds timeout);

  v1::PreviewReport report() const;  // The latest.

  // A problem, a whole picture, a kept view or, when none of those is left, a new report. Nothing if the time runs out
  // or the window has closed. Of those that are never taken, the last 256 are kept.
  std::optional<v1::PreviewResponse> next(std::chrono::milliseconds timeout);

  // False once the window has closed and next() has nothing left.
  bool is_open() const;

 private:
  class Call;
  std::unique_ptr<Call> call_;
};

}  // namespace offstage::client
