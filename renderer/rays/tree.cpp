#include "renderer/rays/tree.h"

#include <algorithm>
#include <utility>

#include "common/thread_pool.h"

namespace offstage::rays {
namespace {

constexpr std::size_t kWidth = 4;
constexpr int kBins = 12;
constexpr std::size_t kLeastForAThread = 2048;

// A node's first row has its low corner, and in w how far on its first child is. The second has the size of a step and
// the number of children. The last two have each child's low and high corner in steps, a byte for each.
void point_to_children(Item& node, std::size_t distance, std::size_t count) {
  node[0].w = static_cast<uint32_t>(distance << 2U);
  node[1].w = static_cast<uint32_t>(count);
}

// The boxes grow a little, so that rounding in a ray's test never loses what is on their faces.
Box bound_children(Item& node, std::span<const Box> children) {
  Box whole;
  for (const Box& child : children) whole.add(child);
  const glm::dvec3 size = glm::dvec3(whole.high) - glm::dvec3(whole.low);
  const glm::dvec3 magnitude = glm::max(glm::abs(whole.low), glm::abs(whole.high));
  const glm::dvec3 margin = 1e-5 * std::max({size.x, size.y, size.z, 1e-25}) + 3e-7 * magnitude;
  const glm::vec3 corner = glm::dvec3(whole.low) - 2.0 * margin;
  const glm::vec3 step = (size + 4.0 * margin) / 254.0;
  node = {row_of(corner, node[0].w), row_of(step, node[1].w), Row(0), Row(0)};
  for (uint32_t i = 0; i < children.size(); ++i) {
    const auto in_steps = [&](const glm::dvec3& place) { return (place - glm::dvec3(corner)) / glm::dvec3(step); };
    node[2] |= Row(glm::max(glm::floor(in_steps(glm::dvec3(children[i].low) - margin)), 0.0), 0) << (8 * i);
    node[3] |= Row(glm::min(glm::ceil(in_steps(glm::dvec3(children[i].high) + margin)), 255.0), 0) << (8 * i);
  }
  return whole;
}

// The builder's box. With a fourth number, which is no part of it, a compiler makes each loop one instruction.
using Four = std::array<float, 4>;
struct alignas(16) WideBox {
  Four low{HUGE_VALF, HUGE_VALF, HUGE_VALF, HUGE_VALF};
  Four high{-HUGE_VALF, -HUGE_VALF, -HUGE_VALF, -HUGE_VALF};

  void add(WideBox other) {
    for (std::size_t i = 0; i < 4; ++i) other.low[i] = other.low[i] < low[i] ? other.low[i] : low[i];
    for (std::size_t i = 0; i < 4; ++i) other.high[i] = other.high[i] > high[i] ? other.high[i] : high[i];
    *this = other;
  }

  Four middle() const {
    Four place{};
    for (std::size_t i = 0; i < 4; ++i) place[i] = (low[i] / 2) + (high[i] / 2);
    return place;
  }

  Box narrow() const { return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}}; }
  double area() const { return narrow().area(); }
};

// A leaf's box has its index there, as the bits of an ordinary float.
using Reference = WideBox;
constexpr uint32_t kFirstIndexBits = 0x10000000;

Reference reference_to(const Box& box, uint32_t index) {
  const auto number = std::bit_cast<float>(kFirstIndexBits + index);
  return {{box.low.x, box.low.y, box.low.z, number}, {box.high.x, box.high.y, box.high.z, number}};
}

uint32_t index_of(const Reference& leaf) { return std::bit_cast<uint32_t>(leaf.low[3]) - kFirstIndexBits; }

struct Group {
  std::span<Reference> all;
  WideBox box;
};

Group group_of(std::span<Reference> all) {
  WideBox box;
  for (const Reference& each : all) box.add(each);
  return {all, box};
}

WideBox middles_of(const Group& group) {
  WideBox box;
  for (const Reference& each : group.all) box.add({each.middle(), each.middle()});
  return box;
}

std::pair<Group, Group> halve(const Group& group) {
  const Box middles = middles_of(group).narrow();
  const glm::vec3 size = middles.high - middles.low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
  std::ranges::stable_sort(group.all, {}, [&](const Reference& each) { return each.middle()[axis]; });
  const std::size_t half = group.all.size() / 2;
  return {group_of(group.all.first(half)), group_of(group.all.subspan(half))};
}

struct Cut {
  double cost = HUGE_VAL;
  int axis = 0;
  int bin = 0;  // The first of the second group.
  WideBox first;
  WideBox second;
};

struct Bins {
  std::array<WideBox, kBins> boxes;
  std::array<uint32_t, kBins> counts{};
};

// Most groups are small, and leave most bins empty.
void find_cheaper(Cut& best, const Bins& bins, int axis, std::size_t total) {
  std::array<int, kBins> filled{};
  std::size_t count = 0;
  for (int i = 0; i < kBins; ++i) {
    filled[count] = i;
    count += bins.counts[i] > 0 ? 1 : 0;
  }
  std::array<WideBox, kBins> from;
  WideBox sum;
  for (std::size_t i = count; i-- > 1;) {
    sum.add(bins.boxes[filled[i]]);
    from[i] = sum;
  }
  WideBox before;
  std::size_t leaves = 0;
  for (std::size_t i = 1; i < count; ++i) {
    before.add(bins.boxes[filled[i - 1]]);
    leaves += bins.counts[filled[i - 1]];
    const double cost =
        (before.area() * static_cast<double>(leaves)) + (from[i].area() * static_cast<double>(total - leaves));
    if (cost < best.cost) best = {cost, axis, filled[i - 1] + 1, before, from[i]};
  }
}

std::pair<Group, Group> split(const Group& group) {
  const WideBox middles = middles_of(group);
  Four scale{};
  for (std::size_t i = 0; i < 3; ++i) scale[i] = (kBins - 0.01F) / std::max(middles.high[i] - middles.low[i], 1e-30F);
  const auto bins_of = [&](const Reference& each) {
    const Four middle = each.middle();
    std::array<int, 4> bins{};
    for (std::size_t i = 0; i < 4; ++i) {
      const float place = (middle[i] - middles.low[i]) * scale[i];
      bins[i] = static_cast<int>(place < kBins - 1 ? place : kBins - 1);
    }
    return bins;
  };
  std::array<Bins, 3> bins;
  for (const Reference& each : group.all) {
    const std::array<int, 4> places = bins_of(each);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      bins[axis].boxes[places[axis]].add(each);
      ++bins[axis].counts[places[axis]];
    }
  }
  Cut best;
  for (int axis = 0; axis < 3; ++axis) find_cheaper(best, bins[axis], axis, group.all.size());
  if (best.bin == 0) return halve(group);
  const std::span<Reference> second =
      std::ranges::partition(group.all, [&](const Reference& each) { return bins_of(each)[best.axis] < best.bin; });
  return {{group.all.first(group.all.size() - second.size()), best.first}, {second, best.second}};
}

struct Children {
  std::array<Group, kWidth> groups;
  std::size_t count = 0;
};

// Where the heuristic could leave a child too large for the depth that is left, the children are made equal.
Children divide(const Group& group, uint32_t depth) {
  Children children;
  if (group.all.size() <= kWidth) {
    for (Reference& each : group.all) children.groups[children.count++] = {{&each, 1}, each};
    return children;
  }
  const bool evenly = depth <= 1 || group.all.size() > uint64_t{1} << (2 * (depth - 1));
  const auto urgency = [&](const Group& each) {
    return each.all.size() == 1 ? -1 : (evenly ? static_cast<double>(each.all.size()) : each.box.area());
  };
  children = {{group}, 1};
  for (; children.count < kWidth; ++children.count) {
    Group& largest = *std::ranges::max_element(std::span(children.groups).first(children.count), {}, urgency);
    std::tie(largest, children.groups[children.count]) = evenly ? halve(largest) : split(largest);
  }
  return children;
}

struct Subtree {
  std::size_t at = 0;
  Group group;
  uint32_t depth = 0;
};

// Fills `items[subtree.at]` and appends what is under it. Subtrees of up to `small` leaves are only listed in `left`.
void grow(std::vector<Item>& items, const Subtree& subtree, const std::function<Item(uint32_t)>& leaf,
          std::size_t small, std::vector<Subtree>& left) {
  if (subtree.group.all.size() == 1) {
    items[subtree.at] = leaf(index_of(subtree.group.all.front()));
    return;
  }
  if (subtree.group.all.size() <= small) return left.push_back(subtree);
  const auto [groups, count] = divide(subtree.group, subtree.depth);
  const std::size_t first = items.size();
  items.resize(first + count);
  std::array<Box, kWidth> boxes;
  std::ranges::transform(groups, boxes.begin(), [](const Group& each) { return each.box.narrow(); });
  point_to_children(items[subtree.at], first - subtree.at, count);
  bound_children(items[subtree.at], std::span(boxes).first(count));
  for (std::size_t i = 0; i < count; ++i) {
    grow(items, {first + i, groups[i], std::max(subtree.depth, 1U) - 1}, leaf, small, left);
  }
}

uint32_t depth_under(const std::vector<Item>& items, std::size_t at) {
  if (kind_of(items[at]) != Kind::kNode) return 0;
  uint32_t deepest = 0;
  for (uint32_t i = 0; i < items[at][1].w; ++i)
    deepest = std::max(deepest, depth_under(items, at + (items[at][0].w >> 2U) + i));
  return deepest + 1;
}

}  // namespace

double Box::area() const {
  const glm::dvec3 size = high - low;
  return (size.x * size.y) + (size.y * size.z) + (size.z * size.x);
}

Tree build_tree(std::span<const Box> boxes, const std::function<Item(uint32_t)>& leaf, uint32_t depth) {
  Tree tree{.items = std::vector<Item>(1)};
  if (boxes.empty()) return tree;
  std::vector<Reference> references(boxes.size());
  for (uint32_t i = 0; i < boxes.size(); ++i) references[i] = reference_to(boxes[i], i);
  const Group all = group_of(references);
  tree.box = all.box.narrow();

  std::vector<Subtree> left;
  grow(tree.items, {0, all, depth}, leaf, std::max(kLeastForAThread, boxes.size() / 32), left);
  std::vector<std::vector<Item>> grown(left.size(), std::vector<Item>(1));
  parallel_for(left.size(), [&](std::size_t i) { grow(grown[i], {0, left[i].group, left[i].depth}, leaf, 0, left); });

  std::size_t size = tree.items.size();
  for (const std::vector<Item>& items : grown) size += items.size() - 1;
  tree.items.reserve(size);
  for (std::size_t i = 0; i < left.size(); ++i) {
    const std::vector<Item> items = std::move(grown[i]);
    Item& root = tree.items[left[i].at] = items.front();
    point_to_children(root, tree.items.size() - left[i].at, root[1].w);
    tree.items.insert(tree.items.end(), items.begin() + 1, items.end());
  }
  tree.depth = depth_under(tree.items, 0);
  return tree;
}

void refit(Tree& tree, const std::function<Box(Item&)>& move) {
  std::vector<Box> boxes(tree.items.size());
  for (std::size_t i = boxes.size(); i-- > 0;) {
    Item& item = tree.items[i];
    boxes[i] = kind_of(item) == Kind::kNode
                   ? bound_children(item, std::span(boxes).subspan(i + (item[0].w >> 2U), item[1].w))
                   : move(item);
  }
  tree.box = boxes.front();
}

}  // namespace offstage::rays
