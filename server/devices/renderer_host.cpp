#include "server/devices/renderer_host.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/error.h"
#include "server/observe/log.h"

namespace offstage::server {
namespace {

using namespace std::chrono_literals;

constexpr auto kWatchInterval = 250ms;
constexpr auto kRestAfter = 10s;
constexpr uint64_t kUploadsBeforeReleases = 256;  // Until then the heap is still filling, and would only fill again.
constexpr uint64_t kUploadsBetweenReleases = 32;
constexpr uint64_t kMostWaste = uint64_t{64} << 20;

// A new device has cold caches, so jobs that do not fit must not be able to cause one after another.
constexpr auto kExhaustionInterval = 60s;

// Windows hands out the same lost device until all of it has been released.
constexpr auto kReleaseLimit = 2s;

constexpr int kAttempts = 3;  // A driver may take a moment to reset.
constexpr auto kAttemptInterval = 1s;

// Only the end of the process frees a device that never finishes its work.
constexpr std::ptrdiff_t kMaxHung = 3;

bool hung(const std::shared_ptr<frame::Renderer>& renderer) {
  return renderer->condition() == frame::Condition::kLost && !renderer->idle();
}

}  // namespace

RendererHost::RendererHost(frame::RendererOptions renderer, Options options)
    : renderer_options_(std::move(renderer)), options_(std::move(options)), thread_([this] { run(); }) {}

RendererHost::~RendererHost() {
  const Lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
}

std::shared_ptr<frame::Renderer> RendererHost::get() {
  Lock lock(mutex_);
  if (!usable()) changed_.notify_all();
  changed_.wait(lock, [this] { return usable() || failure_; });
  if (failure_) std::rethrow_exception(failure_);
  return current_;
}

const gpu::DeviceInfo& RendererHost::info() const {
  Lock lock(mutex_);
  changed_.wait(lock, [this] { return info_ || failure_; });
  if (!info_) std::rethrow_exception(failure_);
  return *info_;
}

void RendererHost::empty_caches() {
  Lock lock(mutex_);
  const std::shared_ptr<frame::Renderer> renderer = usable() ? current_ : nullptr;
  lock.unlock();
  if (renderer) renderer->empty_caches();
}

frame::Counters RendererHost::counters() const {
  const Lock lock(mutex_);
  frame::Counters sum = freed_;
  const auto add = [&](const frame::Counters& more) {
    sum.frames += more.frames;
    sum.uploads += more.uploads;
    sum.resident_bytes += more.resident_bytes;
    sum.waiting += more.waiting;
    sum.pipelines += more.pipelines;
  };
  if (current_) add(current_->counters());
  for (const auto& renderer : retired_) add(renderer->counters());
  return sum;
}

uint64_t RendererHost::rebuilds() const {
  const Lock lock(mutex_);
  return rebuilds_;
}

bool RendererHost::gave_up() const {
  const Lock lock(mutex_);
  return info_ && failure_;
}

bool RendererHost::idle() const {
  const Lock lock(mutex_);
  return (!current_ || current_->idle()) && std::ranges::all_of(retired_, &frame::Renderer::idle);
}

void RendererHost::run() {
  Lock lock(mutex_, std::defer_lock);
  try {
    auto first = std::make_shared<frame::Renderer>(renderer_options_);
    lock.lock();
    info_ = first->info();
    current_ = std::move(first);
    changed_.notify_all();
    watch(lock);
  } catch (const std::exception& error) {
    if (!lock) lock.lock();
    failure_ = std::current_exception();
    if (info_) {
      const std::string message = fmt::format("the device cannot be rebuilt, so the server stops: {}", error.what());
      log_warning(message);
      failure_ = std::make_exception_ptr(Error(Reason::kDeviceLost, message));
      if (options_.on_give_up) options_.on_give_up();
    }
    changed_.notify_all();
  }
}

void RendererHost::watch(Lock& lock) {
  uint64_t frames = 0;
  uint64_t least_held = 0;  // Since free memory was last given back.
  uint64_t release_at = kUploadsBeforeReleases;
  Clock::time_point rest_at = Clock::now() + kRestAfter;
  while (true) {
    changed_.wait_for(lock, kWatchInterval, [this] { return stopping_ || !usable(); });
    if (stopping_) return;
    if (!usable()) {
      rebuild(lock);
      release_at = kUploadsBeforeReleases;
    }
    free_retired(lock);

    // Textures of every size come and go, and the holes that they leave would grow to many times what is in use.
    // With an arena for each of many cores they also creep up, for as long as models keep coming.
    const uint64_t held = resident_bytes();
    least_held = std::min(least_held, held);
    const uint64_t uploads = current_->counters().uploads;
    if (held > least_held + kMostWaste || uploads >= release_at) {
      release_at = std::max(release_at, uploads + kUploadsBetweenReleases);
      lock.unlock();
      release_free_memory();
      least_held = resident_bytes();
      lock.lock();
    }

    const uint64_t drawn = current_->counters().frames;
    const bool busy = std::exchange(frames, drawn) != drawn;
    if (!busy && Clock::now() < rest_at) continue;
    rest_at = Clock::now() + kRestAfter;
    if (busy) continue;
    lock.unlock();
    current_->rest();  // Only this thread changes the pointer.
    release_free_memory();
    lock.lock();
  }
}

bool RendererHost::usable() const {
  if (!current_) return false;
  const frame::Condition condition = current_->condition();
  if (condition != frame::Condition::kExhausted) return condition == frame::Condition::kSound;
  return last_exhausted_ && Clock::now() < *last_exhausted_ + kExhaustionInterval;
}

void RendererHost::rebuild(Lock& lock) {
  const bool lost = current_->condition() == frame::Condition::kLost;
  log_warning(lost ? "the device is lost, and is being rebuilt" : "the device is out of memory, and is being rebuilt");
  if (!lost) last_exhausted_ = Clock::now();
  const frame::Renderer* old = retired_.emplace_back(std::move(current_)).get();

  for (const Clock::time_point limit = Clock::now() + kReleaseLimit; Clock::now() < limit;) {
    free_retired(lock);
    if (retired_.empty() || retired_.back().get() != old) break;
    changed_.wait_for(lock, 10ms);
  }
  if (std::ranges::count_if(retired_, hung) >= kMaxHung) {
    throw Error(Reason::kDeviceLost, fmt::format("{} devices have hung and cannot be freed", kMaxHung));
  }
  lock.unlock();
  std::shared_ptr<frame::Renderer> renderer = reopen();
  lock.lock();
  current_ = std::move(renderer);
  ++rebuilds_;
  log_info("the device is rebuilt");
  changed_.notify_all();
}

std::shared_ptr<frame::Renderer> RendererHost::reopen() const {
  for (int attempt = 1;; ++attempt) {
    try {
      if (options_.fail_rebuilds) throw Error(Reason::kAdapterNotFound, "the fault no-rebuild was injected");
      auto renderer = std::make_shared<frame::Renderer>(renderer_options_);
      // With "auto", a GPU that has gone would be replaced by software, with other pixels and a fraction of the speed.
      if (renderer->info().adapter().name == info_->adapter().name) return renderer;
      throw Error(Reason::kAdapterNotFound, fmt::format("{} is no longer there", info_->adapter().name));
    } catch (const Error&) {
      if (attempt == kAttempts) throw;
    }
    std::this_thread::sleep_for(kAttemptInterval);
  }
}

void RendererHost::free_retired(Lock& lock) {
  std::vector<std::shared_ptr<frame::Renderer>> unused;
  for (std::shared_ptr<frame::Renderer>& renderer : retired_) {
    if (renderer.use_count() > 1 || !renderer->idle()) continue;
    freed_.frames += renderer->counters().frames;
    freed_.uploads += renderer->counters().uploads;
    unused.push_back(std::move(renderer));
  }
  if (unused.empty()) return;
  std::erase(retired_, nullptr);
  lock.unlock();
  unused.clear();
  lock.lock();
}

}  // namespace offstage::server
