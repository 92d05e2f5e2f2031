#include "renderer/import/usd/skeletons.h"

#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShape.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>

#include <algorithm>
#include <glm/gtc/vec1.hpp>

#include "renderer/import/building/nodes.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/usd/values.h"

namespace offstage::import::usd {

void Skeletons::add(const pxr::UsdPrim& prim, uint32_t node) {
  if (const pxr::UsdSkelRoot root{prim}) cache_.Populate(root, pxr::UsdTraverseInstanceProxies());
  const pxr::UsdSkelSkeleton skeleton(prim);
  const pxr::UsdSkelSkeletonQuery query = skeleton ? cache_.GetSkelQuery(skeleton) : pxr::UsdSkelSkeletonQuery();
  pxr::VtMatrix4dArray poses;
  if (!query || !query.ComputeJointLocalTransforms(&poses, kAtRest)) return;

  std::vector<uint32_t>& joints = joints_[prim.GetPath()] = {};
  std::vector<Motion> motions;
  const pxr::VtTokenArray names = query.GetJointOrder();
  for (std::size_t i = 0; i < std::min(poses.size(), names.size()); ++i) {
    const std::size_t parent = query.GetTopology().GetParent(i);
    scene::Node joint{.name = pxr::TfGetBaseName(names[i])};
    set_parts(joint, matrix(poses[i]));
    joints.push_back(add_node(context_, model_, parent < i ? joints[parent] : node, std::move(joint)));
    motions.emplace_back(joints.back());
  }
  std::vector<double> times;
  if (query.GetAnimQuery()) query.GetAnimQuery().GetJointTransformTimeSamples(&times);
  context_.spend(Resource::kBytes, times.size() * joints.size() * sizeof(glm::mat4), [] { return "an animation"; });
  for (const double time : times) {
    if (!query.ComputeJointLocalTransforms(&poses, time)) continue;
    for (std::size_t i = 0; i < std::min(poses.size(), motions.size()); ++i)
      motions[i].add(seconds_(time), matrix(poses[i]));
  }
  for (Motion& motion : motions) motion.move_into(model_.animations.front());
}

void Skeletons::bind(const pxr::UsdPrim& prim, uint32_t node, MeshBuilder& builder) {
  const pxr::UsdSkelSkinningQuery query = cache_.GetSkinningQuery(prim);
  if (builder.points().empty()) return;
  if (query.HasJointInfluences()) add_skin(prim, node, builder);
  if (query.HasBlendShapes()) add_blend_shapes(prim, node, builder);
}

void Skeletons::add_blend_shapes(const pxr::UsdPrim& prim, uint32_t node, MeshBuilder& builder) {
  const pxr::UsdSkelBindingAPI binding(prim);
  const auto names = value_of<pxr::VtTokenArray>(binding.GetBlendShapesAttr());
  pxr::SdfPathVector paths;
  binding.GetBlendShapeTargetsRel().GetTargets(&paths);
  const pxr::UsdSkelSkeleton skeleton = binding.GetInheritedSkeleton();
  const pxr::UsdSkelAnimQuery animation =
      skeleton ? cache_.GetSkelQuery(skeleton).GetAnimQuery() : pxr::UsdSkelAnimQuery();
  const pxr::VtTokenArray animated = animation ? animation.GetBlendShapeOrder() : pxr::VtTokenArray();
  std::vector<double> times;
  if (animation) animation.GetBlendShapeWeightTimeSamples(&times);
  context_.spend(Resource::kBytes, times.size() * names.size() * sizeof(double), [] { return "an animation"; });

  for (uint32_t i = 0; i < std::min(names.size(), paths.size()); ++i) {
    scene::Shape& target = builder.add_target();
    if (const pxr::UsdSkelBlendShape shape{prim.GetStage()->GetPrimAtPath(paths[i])}) {
      if (!shape.GetAuthoredInbetweens().empty())
        context_.warn([&] { return "the in-between shapes of " + describe(shape.GetPrim()) + " are left out"; });
      const auto offsets = value_of<pxr::VtVec3fArray>(shape.GetOffsetsAttr());
      const auto normals = value_of<pxr::VtVec3fArray>(shape.GetNormalOffsetsAttr());
      const auto points = value_of<pxr::VtIntArray>(shape.GetPointIndicesAttr());
      if (normals.size() == offsets.size()) target.normals = target.positions;
      for (std::size_t j = 0; j < offsets.size(); ++j) {
        const std::size_t point = j < points.size() ? points[j] : j;
        if (point < target.positions.size()) target.positions[point] = vector(offsets[j]);
        if (point < target.normals.size()) target.normals[point] = vector(normals[j]);
      }
    }
    const std::size_t place = std::ranges::find(animated, names[i]) - animated.begin();
    const auto weight_at = [&](pxr::UsdTimeCode time) {
      pxr::VtFloatArray weights;
      return animation && animation.ComputeBlendShapeWeights(&weights, time) && place < weights.size()
                 ? float_or_zero(weights.AsConst()[place])
                 : 0;
    };
    model_.nodes[node].weights.push_back(weight_at(kAtRest));
    Track track{{.property = scene::Animated::kWeights, .target = node, .offset = i}};
    for (const double time : times) track.add(seconds_(time), glm::dvec1(weight_at(time)));
    track.move_into(model_.animations.front());
  }
}

void Skeletons::add_skin(const pxr::UsdPrim& prim, uint32_t node, MeshBuilder& builder) {
  const pxr::UsdSkelSkinningQuery query = cache_.GetSkinningQuery(prim);
  const pxr::UsdSkelSkeleton skeleton = pxr::UsdSkelBindingAPI(prim).GetInheritedSkeleton();
  const auto joints = joints_.find(skeleton.GetPath());
  pxr::VtIntArray indices;
  pxr::VtFloatArray weights;
  const auto binds =
      skeleton ? value_of<pxr::VtMatrix4dArray>(skeleton.GetBindTransformsAttr()) : pxr::VtMatrix4dArray();
  if (joints == joints_.end() || binds.size() != joints->second.size() ||
      !query.ComputeVaryingJointInfluences(builder.points().size(), &indices, &weights, kAtRest)) {
    return context_.warn([&] { return "the skin of " + describe(prim) + " is not whole, and is ignored"; });
  }

  scene::Skin skin{.joints = joints->second};
  for (const pxr::GfMatrix4d& bind : binds)
    skin.inverse_binds.emplace_back(matrix(query.GetGeomBindTransform(kAtRest) * bind.GetInverse()));
  builder.bind_rest_to(static_cast<uint32_t>(skin.joints.size()));
  skin.joints.push_back(node);
  skin.inverse_binds.emplace_back(1);

  // A mesh may list the joints in an order of its own.
  const auto all = value_of<pxr::VtTokenArray>(skeleton.GetJointsAttr());
  pxr::VtTokenArray own = all;
  query.GetJointOrder(&own);
  std::vector<std::size_t> places;
  for (const pxr::TfToken& name : own) places.push_back(std::ranges::find(all, name) - all.begin());
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const std::size_t index = indices[i];
    if (index >= places.size() || places[index] >= binds.size()) continue;
    builder.add_influence(static_cast<uint32_t>(i / query.GetNumInfluencesPerComponent()),
                          {static_cast<uint32_t>(places[index]), weights[i]});
  }
  model_.nodes[node].skin = static_cast<uint32_t>(model_.skins.size());
  model_.skins.push_back(std::move(skin));
}

}  // namespace offstage::import::usd
