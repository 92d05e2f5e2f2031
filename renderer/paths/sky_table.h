// How likely paths are to aim at each part of the environment: a quadtree over its panorama (Clarberg et al. 2005).
#pragma once

#include <memory>
#include <vector>

#include "renderer/residency/cache.h"
#include "renderer/scene/environment.h"

namespace offstage::paths {

struct SkyTable {
  std::unique_ptr<gpu::Buffer> buffer;
  gpu::View view;

  uint64_t bytes() const { return buffer->size(); }
};

std::shared_ptr<const SkyTable> acquire_sky_table(gpu::Device& device, residency::Cache& cache,
                                                  const residency::User& user,
                                                  const std::shared_ptr<const scene::Environment>& environment);

}  // namespace offstage::paths
