#include "client/golden/samples.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStdIO.h>
#include <spng.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "common/error.h"

namespace offstage::golden {
namespace {

using Type = Samples::Type;

std::size_t size_of(Type type) {
  if (type == Type::kLevels8) return 1;
  return type == Type::kLevels16 ? 2 : 4;
}

template <typename Value>
double load(const std::string& bytes, std::size_t index) {
  Value value{};
  std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
  return value;
}

std::size_t bytes_of(const Samples& samples) { return samples.pixels() * samples.channels * size_of(samples.type); }

bool is_16_bit_png(std::string_view bytes) {
  constexpr std::size_t kBitDepth = 24;
  return bytes.starts_with("\x89PNG") && bytes.size() > kBitDepth && bytes[kBitDepth] == 16;
}

Samples decode_16_bit_png(std::string_view name, std::string_view bytes) {
  const auto require = [&](int code) {
    if (code != 0) throw unreadable_picture(name, spng_strerror(code));
  };
  const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context(spng_ctx_new(0), spng_ctx_free);
  require(spng_set_png_buffer(context.get(), bytes.data(), bytes.size()));
  spng_ihdr header{};
  require(spng_get_ihdr(context.get(), &header));
  require_size(name, header.width, header.height);
  Samples samples{header.width, header.height, 4, Type::kLevels16};
  samples.bytes.resize(bytes_of(samples));
  require(
      spng_decode_image(context.get(), samples.bytes.data(), samples.bytes.size(), SPNG_FMT_RGBA16, SPNG_DECODE_TRNS));
  return samples;
}

constexpr uint32_t kMostMasks = 4096;

// The numbers in "'shape': (480, 640, 3)".
std::vector<uint32_t> npy_shape(std::string_view header) {
  constexpr std::string_view kShape = "'shape': (";
  const std::size_t start = header.find(kShape);
  std::vector<uint32_t> shape;
  if (start == std::string_view::npos) return shape;
  header.remove_prefix(start + kShape.size());
  for (uint32_t side = 0;; shape.push_back(side)) {
    header.remove_prefix(std::min(header.find_first_not_of(", "), header.size()));
    const auto [end, code] = std::from_chars(header.data(), header.data() + header.size(), side);
    if (code != std::errc()) return shape;
    header.remove_prefix(static_cast<std::size_t>(end - header.data()));
  }
}

Samples decode_npy(std::string_view name, std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, Type>, 4> kTypes{
      {{"'|u1'", Type::kLevels8}, {"'<u2'", Type::kLevels16}, {"'<u4'", Type::kWhole}, {"'<f4'", Type::kReal}}};
  const std::string_view header = bytes.substr(0, bytes.find('\n', 10) + 1);  // The first ten bytes are not text.
  const auto has = [&](std::string_view words) { return header.find(words) != std::string_view::npos; };
  const auto type = std::ranges::find_if(kTypes, [&](const auto& known) { return has(known.first); });
  std::vector<uint32_t> shape = npy_shape(header);
  if (shape.size() == 2) shape.push_back(1);
  if (type == kTypes.end() || !has("'fortran_order': False") || shape.size() != 3 || shape[2] < 1 ||
      shape[2] > (type->second == Type::kLevels8 ? kMostMasks : 4)) {
    throw unreadable_picture(name, "it is not rows of pixels with 1 to 4 channels of uint8, uint16, uint32 or float32");
  }
  require_size(name, shape[1], shape[0]);
  Samples samples{shape[1], shape[0], shape[2], type->second, std::string(bytes.substr(header.size()))};
  if (samples.bytes.size() != bytes_of(samples)) throw unreadable_picture(name, "its size does not fit its shape");
  return samples;
}

Samples decode_exr(std::string_view name, std::string_view bytes) {
  Imf::StdISStream stream;
  stream.str(std::string(bytes));
  Imf::InputFile file(stream);
  const Imath::Box2i window = file.header().dataWindow();
  const Imf::ChannelList& list = file.header().channels();
  std::vector<const char*> channels;
  for (auto channel = list.begin(); channel != list.end(); ++channel) channels.push_back(channel.name());
  std::ranges::reverse(channels);  // The file sorts them by name: A, B, G, R.
  if (channels.empty() || channels.size() > 4) throw unreadable_picture(name, "it does not have 1 to 4 channels");

  const bool whole = list.begin().channel().type == Imf::UINT;
  Samples samples{static_cast<uint32_t>(window.size().x) + 1, static_cast<uint32_t>(window.size().y) + 1,
                  static_cast<uint32_t>(channels.size()), whole ? Type::kWhole : Type::kReal};
  require_size(name, samples.width, samples.height);
  samples.bytes.resize(bytes_of(samples));
  Imf::FrameBuffer frame;
  const std::size_t stride = 4 * channels.size();
  for (std::size_t i = 0; i < channels.size(); ++i) {
    frame.insert(channels[i], Imf::Slice::Make(whole ? Imf::UINT : Imf::FLOAT, &samples.bytes[4 * i], window, stride,
                                               stride * samples.width));
  }
  file.setFrameBuffer(frame);
  file.readPixels(window.min.y, window.max.y);
  return samples;
}

}  // namespace

double Samples::at(std::size_t pixel, uint32_t channel) const {
  const std::size_t index = (pixel * channels) + channel;
  switch (type) {
    case Type::kLevels8:
      return load<uint8_t>(bytes, index);
    case Type::kLevels16:
      return load<uint16_t>(bytes, index);
    case Type::kWhole:
      return load<uint32_t>(bytes, index);
    case Type::kReal:
      break;
  }
  return load<float>(bytes, index);
}

Samples samples_of(const Picture& picture) {
  return {picture.width, picture.height, 4, Type::kLevels8, {picture.rgba.begin(), picture.rgba.end()}};
}

Samples decode_samples(std::string_view name, std::string_view bytes) {
  if (is_16_bit_png(bytes)) return decode_16_bit_png(name, bytes);
  if (bytes.starts_with("\x93NUMPY")) return decode_npy(name, bytes);
  if (!bytes.starts_with("v/1\x01")) return samples_of(decode_picture(name, bytes));
  try {
    return decode_exr(name, bytes);
  } catch (const Iex::BaseExc& error) {
    throw unreadable_picture(name, error.what());
  }
}

Picture picture_of(const Samples& samples, const Samples& like) {
  if (samples.type == Type::kLevels8 && samples.channels == 4) {
    return {samples.width, samples.height, {samples.bytes.begin(), samples.bytes.end()}};
  }
  double least = 0;
  double most = 0;
  for (std::size_t pixel = 0; pixel < like.pixels(); ++pixel) {
    for (uint32_t channel = 0; channel < std::min(like.channels, 3U); ++channel) {
      const double value = like.at(pixel, channel);
      if (!std::isfinite(value)) continue;
      least = std::min(least, value);
      most = std::max(most, value);
    }
  }
  Picture picture{samples.width, samples.height, std::vector<uint8_t>(samples.pixels() * 4, 255)};
  for (std::size_t pixel = 0; pixel < samples.pixels(); ++pixel) {
    for (uint32_t channel = 0; channel < 3; ++channel) {
      const double share = (samples.at(pixel, std::min(channel, samples.channels - 1)) - least) / (most - least);
      picture.rgba[(pixel * 4) + channel] =
          share > 0 ? static_cast<uint8_t>(std::lround(255 * std::min(share, 1.0))) : 0;
    }
  }
  return picture;
}

}  // namespace offstage::golden
