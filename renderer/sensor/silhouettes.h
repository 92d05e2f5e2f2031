// Where each id would show if it were alone. Those that cannot overlap are drawn in one layer.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "renderer/encode/id_regions.h"
#include "renderer/frame/request.h"

namespace offstage::sensor {

inline constexpr uint32_t kMaxMasks = 4096;
inline constexpr uint64_t kMaxMaskBytes = uint64_t{1} << 31;

// Requests for nothing but ids, which between them show each of these once.
std::vector<frame::Request> layers_of(const frame::Request& whole, std::span<const uint32_t> ids);

// Those that may reach beyond the picture of a camera with no distortion.
std::vector<uint32_t> cut_by_the_border(const frame::Request& whole, std::span<const uint32_t> ids);

class Silhouettes {
 public:
  Silhouettes(std::span<const uint32_t> ids, std::size_t pixels);

  void add(const encode::Pixels<uint32_t>& layer);

  std::vector<uint8_t> masks;  // A channel for each id.
  std::map<uint32_t, encode::IdRegion> regions;

 private:
  std::size_t channels_;
  std::map<uint32_t, std::vector<uint32_t>> channels_of_;
};

}  // namespace offstage::sensor
