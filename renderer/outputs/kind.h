// What there is to say about one kind of output. Each has a file of its own beside this.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace offstage::outputs {

struct Planes;

// How the geometry pass keeps a value.
enum class Storage : uint8_t {
  kFloat,
  kFloats,      // Up to four.
  kUnitVector,  // Or zero. In 16 bits an axis.
  kWhole,
};

// What a value needs besides the position.
enum class Needs : uint8_t { kNothing, kId, kNormal, kColor };

struct PngOptions {
  double depth_scale = 1000;
  bool may_clip = false;  // The job chose the depth scale or the far plane itself.
};

struct Png {
  std::string bytes;
  std::string warning;
};

struct Kind {
  uint32_t channels = 1;  // 0 for masks, of which a frame has any number, and which only NPY holds.
  // For a value at the pixel's centre: an HLSL expression of the MeshPoint `p` and the Fragment `f`. It is 0 where
  // nothing is hit. Empty for what compose() shades, or sensor::Capture works out.
  std::string_view value;
  Storage storage = Storage::kFloat;
  Needs needs = Needs::kNothing;
  void (*finish)(std::span<float> values) = nullptr;  // Once they are in main memory.
  // Any kind can be an NPY file. One of 8 bits can be a PNG, JPEG or WebP, and any other an EXR, and with this a PNG.
  Png (*png)(const Planes& planes, const PngOptions& options) = nullptr;
};

}  // namespace offstage::outputs
