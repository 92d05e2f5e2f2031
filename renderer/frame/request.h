// What to draw: everything that decides a frame's pixels.
#pragma once

#include <cstdint>
#include <memory>

#include "renderer/outputs/table.h"
#include "renderer/scene/camera.h"
#include "renderer/scene/look.h"
#include "renderer/scene/posed_scene.h"

namespace offstage::frame {

using Outputs = outputs::Wanted;
using scene::Lighting;
using scene::Look;
using scene::Quality;
using scene::ToneMap;
using scene::Translucency;

inline constexpr uint32_t kMaxSize = 16384;
inline constexpr uint32_t kMaxLights = 512;
inline constexpr uint32_t kMaxPaths = 1'000'000;
inline constexpr uint32_t kMaxBounces = 256;
inline constexpr uint32_t kMostTogether = 64;  // Small frames in one submission.

struct Request {
  std::shared_ptr<const scene::PosedScene> scene;
  scene::Camera camera;
  Lighting lighting;
  Look look;
  Outputs outputs;

  bool is_small() const { return camera.is_small() && look.quality != Quality::kHigh; }  // It may share a submission.
};

}  // namespace offstage::frame
