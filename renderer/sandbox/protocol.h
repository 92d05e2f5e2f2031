// One request to a decoder, and its answer.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "common/error.h"
#include "renderer/import/import.h"
#include "renderer/sandbox/wire.h"

namespace offstage::sandbox {

struct Request {
  enum class Kind : uint8_t { kModel, kEnvironment, kTexture, kPicture };

  Kind kind = Kind::kModel;
  std::string_view name;  // Of the main file.
  import::Files files;
  import::Options options;
  uint32_t level = 0;  // Of a texture.
  bool srgb = false;
};

// The server's end. The readers throw the decoder's own Error, Malformed or ChannelClosed, and what they return has
// passed validate(). `budget` bounds its bytes.
void send_request(Channel& channel, const Request& request);
scene::Model receive_model(Channel& channel, const import::Limits& limits, uint64_t budget);
scene::Image receive_image(Channel& channel, const import::Limits& limits, uint64_t budget);
scene::Panorama receive_panorama(Channel& channel, const import::Limits& limits, uint64_t budget);

// The decoder's end. The request's bytes last as long as the call to `handle`.
void receive_request(Channel& channel, const std::function<void(const Request&)>& handle);
void send_answer(Channel& channel, scene::Model model);
void send_answer(Channel& channel, scene::Image image);
void send_answer(Channel& channel, scene::Panorama panorama);
void send_answer(Channel& channel, const Error& error);

}  // namespace offstage::sandbox
