// A bounding volume hierarchy of four children a node, with boxes of eight bits a side (Ylitie, Karras and Laine 2017).
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "renderer/scene/math.h"

namespace offstage::rays {

using Row = glm::uvec4;

// A node or a leaf, as traverse.hlsli reads it. Its kind is the lowest two bits of its first row's w.
using Item = std::array<Row, 4>;
enum class Kind : uint8_t { kNode, kQuad, kInstance };

inline Kind kind_of(const Item& item) { return static_cast<Kind>(item[0].w & 3U); }

// GLM's own floatBitsToUint() breaks the aliasing rules, and GCC then gives garbage.
inline Row row_of(const glm::vec4& floats) { return std::bit_cast<Row>(floats); }
inline Row row_of(const glm::vec3& xyz, uint32_t w) { return {std::bit_cast<glm::uvec3>(xyz), w}; }

struct Box {
  glm::vec3 low{HUGE_VALF};
  glm::vec3 high{-HUGE_VALF};

  void add(const Box& other) { *this = {glm::min(low, other.low), glm::max(high, other.high)}; }
  double area() const;  // Half of it.
};

// The root comes first, and a node's children lie side by side after it, so a tree can be moved whole.
struct Tree {
  std::vector<Item> items;
  Box box;
  uint32_t depth = 0;  // The most nodes above any leaf.
};

// No leaf lies under more nodes than `depth`, unless there are more than 4 to that power. Splits are by the surface
// area heuristic, in bins (Wald 2007).
Tree build_tree(std::span<const Box> boxes, const std::function<Item(uint32_t)>& leaf, uint32_t depth);

// Keeps the tree's shape. `move` may change a leaf, and gives its box.
void refit(Tree& tree, const std::function<Box(Item&)>& move);

}  // namespace offstage::rays
