// Sizes, and where a picture goes in a window.
#pragma once

#include <cstdint>

namespace offstage::present {

struct Size {
  uint32_t width = 0;
  uint32_t height = 0;

  bool empty() const { return width == 0 || height == 0; }
  bool operator==(const Size&) const = default;
};

// A movement in pixels, with y down.
struct Drag {
  double x = 0;
  double y = 0;

  bool moved() const { return x != 0 || y != 0; }
};

// Quarter turns clockwise, from the picture to the window.
enum class Rotation : uint8_t { k0, k90, k180, k270 };

inline Size rotated(Size size, Rotation rotation) {
  return rotation == Rotation::k90 || rotation == Rotation::k270 ? Size{size.height, size.width} : size;
}

// From the window's directions to the picture's.
inline Drag unrotated(Drag drag, Rotation rotation) {
  for (int turn = 0; turn < static_cast<int>(rotation); ++turn) drag = {drag.y, -drag.x};
  return drag;
}

// The largest size of the same aspect that `room` holds.
inline Size fitted(Size size, Size room) {
  const auto scaled = [](uint64_t length, uint64_t to, uint64_t from) {
    const uint64_t rounded = (length * to + from / 2) / from;
    return static_cast<uint32_t>(rounded > 0 ? rounded : 1);
  };
  if (uint64_t{size.width} * room.height >= uint64_t{size.height} * room.width) {
    return {room.width, scaled(size.height, room.width, size.width)};
  }
  return {scaled(size.width, room.height, size.height), room.height};
}

}  // namespace offstage::present
