// Turns lights, and directions drawn from the environment, into constants with their shadow maps' placement.
#pragma once

#include <optional>
#include <vector>

#include "renderer/draw/pass_context.h"

namespace offstage::passes {

inline constexpr uint32_t kShadowTiles = 64;
inline constexpr uint32_t kEnvironmentDirections = 16;  // In each round of a high-quality frame.
inline constexpr uint32_t kRounds = scene::kLightSampleCount / kEnvironmentDirections;

// A directional light whose map covers `half_width` around `center`, and `half_depth` before and behind it.
LightConstants parallel_light(const PassContext& context, const glm::dvec3& direction, const glm::dvec3& center,
                              double half_width, double half_depth, uint32_t tile);

// The scene's lights. In a round of a high-quality frame, each is moved to a point within its size. Tiles go to the
// first lights that want them.
std::vector<LightConstants> scene_lights(const PassContext& context, std::optional<uint32_t> round);

// The environment's samples for a round, with their weights as their colours.
std::vector<LightConstants> environment_lights(const PassContext& context, uint32_t round);

}  // namespace offstage::passes
