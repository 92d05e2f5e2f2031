#include "renderer/rays/tree.h"

#include <algorithm>
#include <utility>

#include "common/thread_pool.h"

namespace offstage::rays {
namespace {

constexpr std::size_t kWidth = 4;
constexpr std::size_t kBins = 12;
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

struct Reference {
  Box box;
  uint32_t index = 0;

  float middle(int axis) const { return (box.low[axis] / 2) + (box.high[axis] / 2); }
};

struct Group {
  std::span<Reference> all;
  Box box;
};

Group group_of(std::span<Reference> all) {
  Group group{all};
  for (const Reference& each : all) group.box.add(each.box);
  return group;
}

Box middles_of(const Group& group) {
  Box box;
  for (const Reference& each : group.all) {
    const glm::vec3 middle = each.box.low / 2.0F + each.box.high / 2.0F;
    box.add({middle, middle});
  }
  return box;
}

std::pair<Group, Group> halve(const Group& group) {
  const Box middles = middles_of(group);
  const glm::vec3 size = middles.high - middles.low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
  std::ranges::stable_sort(group.all, {}, [&](const Reference& each) { return each.middle(axis); });
  const std::size_t half = group.all.size() / 2;
  return {group_of(group.all.first(half)), group_of(group.all.subspan(half))};
}

struct Cut {
  double cost = HUGE_VAL;
  int axis = 0;
  std::size_t bin = 0;  // The first of the second group.
  Box first;
  Box second;
};

struct Bin {
  Box box;
  std::size_t count = 0;
};

void find_cheaper(Cut& best, const std::array<Bin, kBins>& bins, int axis, std::size_t total) {
  std::array<Box, kBins + 1> from;
  for (std::size_t i = kBins; i-- > 1;) {
    from[i] = from[i + 1];
    from[i].add(bins[i].box);
  }
  Bin before;
  for (std::size_t i = 1; i < kBins; ++i) {
    if (bins[i - 1].count == 0) continue;
    before.box.add(bins[i - 1].box);
    before.count += bins[i - 1].count;
    if (before.count == total) break;
    const double cost = (before.box.area() * static_cast<double>(before.count)) +
                        (from[i].area() * static_cast<double>(total - before.count));
    if (cost < best.cost) best = {cost, axis, i, before.box, from[i]};
  }
}

std::pair<Group, Group> split(const Group& group) {
  const Box middles = middles_of(group);
  const glm::vec3 scale = (kBins - 0.01F) / glm::max(middles.high - middles.low, 1e-30F);
  const auto bin_of = [&](const Reference& each, int axis) {
    return static_cast<std::size_t>(std::min<float>(kBins - 1, (each.middle(axis) - middles.low[axis]) * scale[axis]));
  };
  std::array<std::array<Bin, kBins>, 3> bins{};
  for (const Reference& each : group.all) {
    for (int axis = 0; axis < 3; ++axis) {
      Bin& bin = bins[axis][bin_of(each, axis)];
      bin.box.add(each.box);
      ++bin.count;
    }
  }
  Cut best;
  for (int axis = 0; axis < 3; ++axis) find_cheaper(best, bins[axis], axis, group.all.size());
  if (best.bin == 0) return halve(group);
  const std::span<Reference> second =
      std::ranges::partition(group.all, [&](const Reference& each) { return bin_of(each, best.axis) < best.bin; });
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
    for (Reference& each : group.all) children.groups[children.count++] = {{&each, 1}, each.box};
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
    items[subtree.at] = leaf(subtree.group.all.front().index);
    return;
  }
  if (subtree.group.all.size() <= small) return left.push_back(subtree);
  const auto [groups, count] = divide(subtree.group, subtree.depth);
  const std::size_t first = items.size();
  items.resize(first + count);
  std::array<Box, kWidth> boxes;
  std::ranges::transform(groups, boxes.begin(), &Group::box);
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
  for (uint32_t i = 0; i < boxes.size(); ++i) references[i] = {boxes[i], i};
  const Group all = group_of(references);
  tree.box = all.box;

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
