#include "server/preview/outbox.h"

#include <utility>

#include "proto/status.h"
#include "proto/utf8.h"
#include "renderer/encode/encode.h"
#include "server/job/limits.h"

namespace offstage::server {
namespace {

constexpr std::size_t kRoom = 256;
constexpr std::size_t kMaxProblemBytes = 8192;

v1::PreviewResponse problem_response(const Error& error, uint64_t serial) {
  v1::PreviewResponse response;
  v1::PreviewProblem& problem = *response.mutable_problem();
  problem.set_reason(std::string(reason_name(error.reason())));
  problem.set_message(valid_utf8(error.what(), kMaxProblemBytes));
  problem.set_serial(serial);
  return response;
}

void write_picture(const PreviewOutbox::Write& write, const frame::Result& result) {
  const std::string png = encode::png({result.width, result.height, 4, result.color});
  v1::PreviewResponse response;
  response.mutable_picture()->set_size(png.size());
  for (std::size_t start = 0; start < png.size(); start += kMessageBytes) {
    response.mutable_picture()->set_data(png.substr(start, kMessageBytes));
    if (!write(response)) return;
  }
}

}  // namespace

PreviewOutbox::PreviewOutbox(Write write) : write_(std::move(write)), thread_([this] { run(); }) {}

PreviewOutbox::~PreviewOutbox() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void PreviewOutbox::push(std::function<void()> task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void PreviewOutbox::send(v1::PreviewResponse response) {
  push([this, response = std::move(response)] { write_(response); });
}

void PreviewOutbox::send_problem(const Error& error, uint64_t serial) { send(problem_response(error, serial)); }

void PreviewOutbox::send_picture(frame::Renderer& renderer, frame::Request request, frame::Caller caller,
                                 uint64_t serial) {
  push([this, &renderer, request = std::move(request), caller = std::move(caller), serial] {
    try {
      write_picture(write_, renderer.render(request, caller).get());
    } catch (...) {
      write_(problem_response(to_error(std::current_exception()), serial));
    }
  });
}

void PreviewOutbox::send_report(v1::PreviewReport report) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(report_, std::move(report))) return;
  tasks_.emplace_back([this] {
    v1::PreviewResponse response;
    {
      const std::lock_guard report_lock(mutex_);
      *response.mutable_report() = *std::exchange(report_, std::nullopt);
    }
    write_(response);
  });
  changed_.notify_all();
}

void PreviewOutbox::wait_for_room() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return tasks_.size() < kRoom; });
}

void PreviewOutbox::run() {
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    changed_.notify_all();
    lock.unlock();
    task();
  }
}

}  // namespace offstage::server
