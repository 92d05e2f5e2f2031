#include "renderer/sandbox/protocol.h"

#include <deque>

#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/sandbox/validate.h"

namespace offstage::sandbox {
namespace {

// A decoder of another release is refused, not misread.
constexpr std::string_view kGreeting = "offstage decoder " OFFSTAGE_VERSION;

constexpr std::size_t kMostWarnings = 64;
constexpr std::size_t kTextBytes = 4096;
constexpr std::array kReasons{Reason::kInvalidAsset,  Reason::kUnsupportedExtension, Reason::kMissingAsset,
                              Reason::kLimitExceeded, Reason::kOutOfMemory,          Reason::kInternal};

// Names and messages are copied into frames, so they must be short and fit for protobuf.
void tame(std::string& text) {
  const auto plain = [](char letter) { return static_cast<unsigned char>(letter) < 0x80; };
  if (text.size() > kTextBytes) text = text.substr(0, kTextBytes);
  if (!std::ranges::all_of(text, plain)) text = import::valid_utf8(text);
}

template <typename... Values>
void send(Channel& channel, Values&&... values) {
  Writer writer(channel);
  (writer(values), ...);
  writer.flush();
}

template <typename Value>
Value receive(Channel& channel, const import::Limits& limits, uint64_t budget) {
  Reader reader(channel, budget);
  if (!reader.get<bool>()) {
    const auto reason = reader.get<Reason>();
    auto message = reader.get<std::string>();
    if (std::ranges::find(kReasons, reason) == kReasons.end()) throw Malformed("an error has an importer's reason");
    tame(message);
    if (reason == Reason::kUnsupportedExtension) {
      const auto needed = reader.get<import::Format>();
      if (!import::decoder_of(needed).empty()) throw import::NeedsDecoder(needed, message);
    }
    throw Error(reason, message);
  }
  auto value = reader.get<Value>();
  validate(value, limits);
  return value;
}

}  // namespace

void send_request(Channel& channel, const Request& request) {
  Writer writer(channel);
  const uint64_t files = request.files.size();
  [&](const auto&... values) { (writer(values), ...); }(kGreeting, request.kind, request.name, request.options,
                                                        request.level, request.srgb, files);
  for (const auto& [name, bytes] : request.files) {
    writer(name);
    writer(bytes);
  }
  writer.flush();
}

scene::Model receive_model(Channel& channel, const import::Limits& limits, uint64_t budget) {
  auto model = receive<scene::Model>(channel, limits, budget);
  if (model.warnings.size() > kMostWarnings) throw Malformed("warnings are few");
  for (std::string& warning : model.warnings) tame(warning);
  for (std::string& variant : model.variants) tame(variant);
  for (std::string& light : model.light_names) tame(light);
  for (std::optional<std::string>& material : model.material_names) {
    if (material) tame(*material);
  }
  for (scene::Image& image : model.images) {
    tame(image.label);
    tame(image.name);
  }
  for (scene::Node& node : model.nodes) tame(node.name);
  for (scene::ModelCamera& camera : model.cameras) tame(camera.name);
  for (scene::Animation& animation : model.animations) tame(animation.name);
  for (scene::ModelScene& scene : model.scenes) tame(scene.name);
  return model;
}

scene::Image receive_image(Channel& channel, const import::Limits& limits, uint64_t budget) {
  return receive<scene::Image>(channel, limits, budget);
}

scene::Panorama receive_panorama(Channel& channel, const import::Limits& limits, uint64_t budget) {
  return receive<scene::Panorama>(channel, limits, budget);
}

void receive_request(Channel& channel, const std::function<void(const Request&)>& handle) {
  Reader reader(channel, UINT64_MAX);
  if (reader.get<std::string>() != kGreeting) {
    throw Error(Reason::kInternal, "offstage-decoder is not of the same release as the server");
  }
  Request request{.kind = reader.get<Request::Kind>()};
  std::deque<std::string> kept;
  request.name = kept.emplace_back(reader.get<std::string>());
  reader(request.options);
  reader(request.level);
  reader(request.srgb);
  for (auto files = reader.get<uint64_t>(); files > 0; --files) {
    auto name = reader.get<std::string>();
    request.files[std::move(name)] = kept.emplace_back(reader.get<std::string>());
  }
  handle(request);
}

void send_answer(Channel& channel, scene::Model model) { send(channel, true, model); }

void send_answer(Channel& channel, scene::Image image) { send(channel, true, image); }
void send_answer(Channel& channel, scene::Panorama panorama) { send(channel, true, panorama); }

void send_answer(Channel& channel, const Error& error) {
  send(channel, false, error.reason(), std::string_view(error.what()));
  if (error.reason() != Reason::kUnsupportedExtension) return;
  const auto* needs = dynamic_cast<const import::NeedsDecoder*>(&error);
  send(channel, needs != nullptr ? needs->format : import::Format::kUnknown);
}

}  // namespace offstage::sandbox
