#include "renderer/encode/id_regions.h"

#include <algorithm>
#include <unordered_map>

namespace offstage::encode {

std::vector<IdRegion> id_regions(const Pixels<uint32_t>& ids) {
  std::unordered_map<uint32_t, IdRegion> found;
  for (uint32_t y = 0; y < ids.height; ++y) {
    const std::span row = ids.values.subspan(std::size_t{y} * ids.width, ids.width);
    // One look-up for each run of equal ids, not each pixel.
    for (uint32_t end = 0; end < ids.width;) {
      const uint32_t begin = end;
      const uint32_t id = row[begin];
      while (end < ids.width && row[end] == id) ++end;
      if (id == 0) continue;
      IdRegion& region = found.try_emplace(id, IdRegion{.id = id, .x = begin, .y = y}).first->second;
      const uint32_t right = std::max(region.x + region.width, end);
      region.x = std::min(region.x, begin);
      region.width = right - region.x;
      region.height = y + 1 - region.y;
      region.pixels += end - begin;
    }
  }
  std::vector<IdRegion> regions;
  regions.reserve(found.size());
  for (const auto& [id, region] : found) regions.push_back(region);
  std::ranges::sort(regions, {}, &IdRegion::id);
  return regions;
}

}  // namespace offstage::encode
