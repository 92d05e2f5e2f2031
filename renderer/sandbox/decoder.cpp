#include "renderer/sandbox/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "renderer/import/formats.h"
#include "renderer/sandbox/process.h"
#include "renderer/sandbox/protocol.h"

namespace offstage::sandbox {
namespace {

constexpr std::chrono::milliseconds kPoll{20};

// Interrupts a child that runs out of time or is no longer wanted.
class Watchdog {
 public:
  enum class Verdict : uint8_t { kNone, kLate, kAbandoned };

  Watchdog(Child& child, std::chrono::seconds time, const Decoder::Abandoned& abandoned)
      : thread_([this, &child, time, &abandoned](const std::stop_token& stop) {
          const auto start = std::chrono::steady_clock::now();
          std::mutex mutex;
          std::condition_variable_any never;
          std::unique_lock lock(mutex);
          while (verdict_ == Verdict::kNone) {
            if (never.wait_for(lock, stop, kPoll, [&] { return stop.stop_requested(); })) return;
            if (std::chrono::steady_clock::now() - start > time) verdict_ = Verdict::kLate;
            if (abandoned && abandoned()) verdict_ = Verdict::kAbandoned;
          }
          child.interrupt();
        }) {}

  Verdict stop() {
    thread_.request_stop();
    thread_.join();
    return verdict_;
  }

 private:
  Verdict verdict_ = Verdict::kNone;
  std::jthread thread_;
};

Error explain(Watchdog::Verdict verdict, const Ending& ending, const Caps& caps) {
  if (verdict == Watchdog::Verdict::kAbandoned) return {Reason::kCancelled, "decoding it was cancelled"};
  if (verdict == Watchdog::Verdict::kLate) {
    return {Reason::kLimitExceeded, fmt::format("decoding it takes more than the limit of {} s", caps.seconds)};
  }
  switch (ending.kind) {
    case Ending::Kind::kMemoryCap:
      return {Reason::kLimitExceeded,
              fmt::format("decoding it takes more than the limit of {} MiB of memory", caps.memory_bytes >> 20)};
    case Ending::Kind::kKilled:
      return {Reason::kOutOfMemory, "the system killed its decoder, as it does when memory runs out"};
    case Ending::Kind::kNotConfined:
      return {Reason::kInternal, "it was not decoded, since the server cannot confine a decoder on this system"};
    case Ending::Kind::kCrash:
      break;
  }
  return {Reason::kInvalidAsset,
          fmt::format("its decoder crashed ({}), so the file is probably damaged", ending.description)};
}

template <typename Receive>
auto exchange(Launcher& launcher, const Caps& caps, const Request& request, const Decoder::Abandoned& abandoned,
              Receive receive) {
  const std::unique_ptr<Child> child = launcher.start();
  Watchdog watchdog(*child, std::chrono::seconds(caps.seconds), abandoned);
  try {
    send_request(*child, request);
    return receive(*child, request.options.limits, caps.memory_bytes);
  } catch (const Malformed& broken) {
    throw Error(Reason::kInvalidAsset, fmt::format("what it decodes to breaks the rule that {}", broken.what()));
  } catch (const std::bad_alloc&) {
    throw Error(Reason::kOutOfMemory, "there is not enough memory to hold it once decoded");
  } catch (const ChannelClosed&) {
    const Watchdog::Verdict verdict = watchdog.stop();
    throw explain(verdict, child->end(), caps);
  }
}

}  // namespace

Decoder::Decoder(const Caps& caps, std::string_view program)
    : caps_(caps), launcher_(Launcher::create(program, caps.memory_bytes)) {}

Decoder::~Decoder() = default;

scene::Model Decoder::model(std::string_view name, const import::Files& files, const import::Options& options,
                            const Abandoned& abandoned) {
  const Request request{.name = name, .files = files, .options = options};
  try {
    return exchange(*launcher_, caps_, request, abandoned, receive_model);
  } catch (const import::NeedsDecoder& need) {
    return exchange(launcher_for(need), caps_, request, abandoned, receive_model);
  }
}

Launcher& Decoder::launcher_for(const import::NeedsDecoder& need) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Launcher>& launcher = own_launchers_[need.format];
  if (launcher) return *launcher;
  const std::string program = fmt::format("offstage-decoder-{}", import::decoder_of(need.format));
  if (!std::filesystem::exists(Launcher::path_of(program))) {
    throw Error(need.reason(), fmt::format("{}, which the server lacks: in a checkout, run \"tools/add-decoder {}\"",
                                           need.what(), import::decoder_of(need.format)));
  }
  launcher = Launcher::create(program, caps_.memory_bytes);
  return *launcher;
}

scene::Image Decoder::texture(const scene::Image& encoded, uint32_t level, bool srgb, const Abandoned& abandoned) {
  const Request request{
      .kind = Request::Kind::kTexture, .files = {{"", encoded.encoded}}, .level = level, .srgb = srgb};
  return exchange(*launcher_, caps_, request, abandoned, [&](auto&&... arguments) {
    scene::Image image = receive_image(arguments...);
    if (image.width != std::max(encoded.width >> level, 1U) || image.height != std::max(encoded.height >> level, 1U)) {
      throw Malformed("a texture has the size that its model says");
    }
    return image;
  });
}

scene::Image Decoder::picture(std::string_view bytes, const import::Limits& limits, const Abandoned& abandoned) {
  const Request request{.kind = Request::Kind::kPicture, .files = {{"", bytes}}, .options = {.limits = limits}};
  return exchange(*launcher_, caps_, request, abandoned, [](auto&&... arguments) {
    scene::Image image = receive_image(arguments...);
    if (image.rgba.empty() || !image.encoded.empty()) throw Malformed("a picture is decoded");
    return image;
  });
}

scene::Panorama Decoder::environment(std::string_view bytes, const import::Limits& limits, const Abandoned& abandoned) {
  const Request request{.kind = Request::Kind::kEnvironment, .files = {{"", bytes}}, .options = {.limits = limits}};
  return exchange(*launcher_, caps_, request, abandoned, receive_panorama);
}

}  // namespace offstage::sandbox
