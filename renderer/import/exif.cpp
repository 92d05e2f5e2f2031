#include "renderer/import/exif.h"

#include <algorithm>

namespace offstage::import {
namespace {

// From 1 to 8, or 0. The note is a TIFF header and directory.
std::size_t orientation_of(std::string_view file) {
  constexpr std::string_view kMark{"Exif\0\0", 6};
  constexpr std::size_t kOrientation = 0x112;
  const std::size_t mark = file.substr(0, 1 << 17).find(kMark);
  if (!file.starts_with("\xFF\xD8") || mark == std::string_view::npos) return 0;
  const std::string_view tiff = file.substr(mark + kMark.size());
  const auto number = [&](std::size_t at, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && at + size <= tiff.size(); ++i) {
      value = (256 * value) + static_cast<unsigned char>(tiff[at + (tiff.starts_with("II") ? size - 1 - i : i)]);
    }
    return value;
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + (12 * i);
    if (number(entry, 2) == kOrientation) return number(entry + 8, 2);
  }
  return 0;
}

}  // namespace

scene::Image upright(scene::Image image, std::string_view file) {
  const std::size_t orientation = orientation_of(file);
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  scene::Image turned{.width = transposed ? image.height : image.width,
                      .height = transposed ? image.width : image.height,
                      .rgba = std::vector<uint8_t>(image.rgba.size())};
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) {
      const std::size_t column = from_right ? image.width - 1 - x : x;
      const std::size_t row = from_bottom ? image.height - 1 - y : y;
      std::copy_n(&image.rgba[4 * ((y * image.width) + x)], 4,
                  &turned.rgba[4 * (transposed ? (column * turned.width) + row : (row * turned.width) + column)]);
    }
  }
  return turned;
}

}  // namespace offstage::import
