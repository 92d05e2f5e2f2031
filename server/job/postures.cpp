#include "server/job/postures.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "server/job/transforms.h"

namespace offstage::server {
namespace {

// Thousands of names take one pass over the model's. Only a few may need the slow search, which knows indices, letter
// case and the error to give.
class Finder {
 public:
  using Search = uint32_t (*)(const scene::Model&, std::string_view);

  template <typename Items>
  Finder(const scene::Model& model, const Items& items, Search search)
      : model_(model), search_(search), count_(items.size()) {
    for (uint32_t i = 0; i < items.size(); ++i) indices_.emplace(items[i].name, i);
  }

  uint32_t operator()(const std::string& name, const Field& at) {
    constexpr uint64_t kMostSteps = 20'000'000;
    if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
    at.count(steps_ += count_, kMostSteps, "comparisons to make, for names that are not spelt as in the model");
    return at.within([&] { return search_(model_, name); });
  }

 private:
  const scene::Model& model_;
  Search search_;
  std::size_t count_;
  uint64_t steps_ = 0;
  std::unordered_map<std::string_view, uint32_t> indices_;
};

void change_node(scene::NodePose& pose, const v1::Transform& transform, const Field& at) {
  const glm::dmat4 whole = read_transform(transform, at);
  if (!transform.matrix().empty()) pose = {.matrix = whole};
  if (!transform.translation().empty()) pose.translation = whole[3];
  if (!transform.rotation().empty() || !transform.euler().empty()) pose.rotation = read_rotation(transform, at);
  if (!transform.scale().empty()) pose.scale = (at / "scale").numbers(transform.scale(), {1, 3}, kPerAxis);
}

void pose_nodes(scene::Posture& posture, const scene::Model* model,
                const google::protobuf::RepeatedPtrField<v1::NodeChange>& nodes, const Field& at) {
  std::optional<Finder> find;
  if (model != nullptr && !nodes.empty()) find.emplace(*model, model->nodes, scene::find_node);
  for (int i = 0; i < nodes.size(); ++i) {
    const Field node = at.item("nodes", i);
    (node / "name").text(nodes[i].name());
    if (nodes[i].name().empty()) node.fail("needs the name or the index of a node");
    change_node(posture.nodes[find ? (*find)(nodes[i].name(), node / "name") : 0], nodes[i].transform(),
                node / "transform");
  }
}

void set_joints(scene::Posture& posture, const scene::Model* model,
                const google::protobuf::Map<std::string, double>& joints, const Field& at) {
  std::optional<Finder> find;
  if (model != nullptr && !joints.empty()) find.emplace(*model, model->joints, scene::find_joint);
  for (const auto& [name, position] : std::map<std::string_view, double>(joints.begin(), joints.end())) {
    at.text(name);
    const Field joint = at / name;
    joint.number(position);
    if (!find) continue;
    const uint32_t index = (*find)(std::string(name), at);
    if (!model->joints[index].moves() && position != 0)
      joint.fail(fmt::format("is {}, but that joint neither turns nor slides: pose its link in nodes", position));
    posture.joints[index] = position;
  }
}

}  // namespace

void apply_posture(scene::Object& object, const google::protobuf::RepeatedPtrField<v1::NodeChange>& nodes,
                   const google::protobuf::Map<std::string, double>& joints, const Field& at) {
  if (nodes.empty() && joints.empty()) return;
  scene::Posture posture = object.posture ? *object.posture : scene::Posture();
  pose_nodes(posture, object.model.get(), nodes, at);
  set_joints(posture, object.model.get(), joints, at / "joints");
  object.posture = std::make_shared<const scene::Posture>(std::move(posture));
}

scene::Anchor find_anchor(const v1::CameraParent& parent, std::span<const scene::Object> objects,
                          const ObjectIndex& index, const Field& at) {
  std::vector<uint32_t> owners;
  if (parent.object_case() != v1::CameraParent::OBJECT_NOT_SET) {
    v1::ObjectChange named;
    parent.has_index() ? named.set_index(parent.index()) : named.set_label(parent.label());
    std::ranges::copy(index.find(named, at), std::back_inserter(owners));
  } else {
    std::unordered_map<const scene::Model*, bool> has_node;
    for (uint32_t i = 0; i < objects.size(); ++i) {
      const auto [known, added] = has_node.try_emplace(objects[i].model.get());
      if (added) known->second = std::ranges::count(known->first->nodes, parent.node(), &scene::Node::name) > 0;
      if (known->second || objects.size() == 1) owners.push_back(i);
    }
    if (owners.empty()) (at / "node").fail(fmt::format("is {:?}, but no object has such a node", parent.node()));
  }
  if (owners.size() > 1)
    at.fail(fmt::format("fits {} objects, but a camera is fixed to one: give its index", owners.size()));
  scene::Anchor anchor{.object = owners.front()};
  if (!parent.node().empty())
    anchor.node = (at / "node").within([&] { return scene::find_node(*objects[anchor.object].model, parent.node()); });
  return anchor;
}

}  // namespace offstage::server
