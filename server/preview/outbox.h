// A preview's responses on their way to the client, so that a slow reader never holds up the window.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "common/error.h"
#include "offstage/v1/preview.pb.h"
#include "renderer/frame/renderer.h"

namespace offstage::server {

// Any thread may call it. Only wait_for_room() and the destructor block.
class PreviewOutbox {
 public:
  using Write = std::function<bool(const v1::PreviewResponse&)>;  // False if the client has gone.

  explicit PreviewOutbox(Write write);
  ~PreviewOutbox();  // Sends what is left.
  PreviewOutbox(const PreviewOutbox&) = delete;
  PreviewOutbox& operator=(const PreviewOutbox&) = delete;

  void send(v1::PreviewResponse response);
  void send_problem(const Error& error, uint64_t serial);
  // It is rendered when its turn comes.
  void send_picture(frame::Renderer& renderer, frame::Request request, frame::Caller caller, uint64_t serial);
  // In place of one that has not gone yet.
  void send_report(v1::PreviewReport report);

  // For whoever takes the client's requests, whose answers would otherwise pile up.
  void wait_for_room();

 private:
  void push(std::function<void()> task);
  void run();

  Write write_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::optional<v1::PreviewReport> report_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace offstage::server
