// What the cache of scene data on the GPU is given. It includes no Direct3D header.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "common/memory_gate.h"
#include "renderer/scene/image.h"

namespace offstage::residency {

// Gives one mip level of an image that is still encoded. Several threads call it at once.
using DecodeTexture = std::function<scene::Image(const scene::Image& image, uint32_t level, bool srgb,
                                                 const std::function<bool()>& cancelled)>;

struct Options {
  uint64_t budget = uint64_t{2} << 30;
  uint64_t once_used_budget = UINT64_MAX;  // For what only one job has used, once that job has ended.
  DecodeTexture decode;
  MemoryGate* memory = nullptr;  // Asked before each upload, if there is one.
};

// Whom data is acquired for.
struct User {
  std::weak_ptr<const void> job;    // It lives as long as the job does.
  std::function<bool()> cancelled;  // May be empty.
};

}  // namespace offstage::residency
