#include "client/cli/same_scale.h"

#include <algorithm>

#include "renderer/scene/math.h"

namespace offstage::cli {
namespace {

bool is_lone_model(const v1::RenderJob& job) { return job.objects_size() == 1 && !job.objects(0).has_transform(); }

glm::dvec3 size_of(const Measured& measured) {
  scene::Bounds bounds;
  for (const v1::ModelInfo& info : measured.objects) {
    const v1::Object& object = measured.job->objects(static_cast<int>(info.object()));
    if (info.vertices() == 0 || (object.has_visible() && !object.visible())) continue;
    for (const auto* end : {&info.bounds().min(), &info.bounds().max()})
      bounds.add(glm::dvec3(end->at(0), end->at(1), end->at(2)));
  }
  return bounds.empty() ? glm::dvec3(0) : bounds.max - bounds.min;
}

double longest(const glm::dvec3& size) { return std::max({size.x, size.y, size.z}); }

}  // namespace

v1::RenderJob at_true_size(v1::RenderJob job) {
  if (is_lone_model(job)) job.mutable_objects(0)->clear_normalize();
  return job;
}

void share_scale(std::span<const Measured> all) {
  double largest = 0;
  for (const Measured& measured : all) largest = std::max(largest, longest(size_of(measured)));
  glm::dvec3 box(0);
  for (const Measured& measured : all) {
    glm::dvec3 size = size_of(measured);
    if (is_lone_model(*measured.job) && longest(size) > 0) {
      v1::Object& object = *measured.job->mutable_objects(0);
      object.set_rest(true);
      if (object.has_normalize()) {
        size *= object.normalize() / largest;
        object.set_normalize(longest(size));
      }
    }
    box = glm::max(box, size);
  }
  for (const Measured& measured : all) {
    auto& field = *measured.job->mutable_camera()->mutable_fit_box();
    field.Clear();
    for (int axis = 0; axis < 3; ++axis) field.Add(box[axis]);
  }
}

}  // namespace offstage::cli
