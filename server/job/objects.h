// A job's objects, and its views' changes to them, checked and turned into the renderer's types.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "offstage/v1/job.pb.h"
#include "renderer/scene/pose.h"
#include "renderer/scene/world_axes.h"
#include "server/job/job_assets.h"

namespace offstage::server {

// With null `assets`, names within the model and those of pictures are left unchecked.
scene::Object read_object(const v1::Object& object, const JobAssets* assets, scene::WorldAxes axes, const Field& at);
void apply_change(scene::Object& object, const v1::ObjectChange& change, const JobAssets* assets, scene::WorldAxes axes,
                  const Field& at);

// Carries out `normalize` and `rest`. It poses each distinct model once.
void place_objects(std::span<scene::Object> objects, const v1::RenderJob& job);

// Finds the objects that a view's change is about.
class ObjectIndex {
 public:
  explicit ObjectIndex(const v1::RenderJob& job);
  std::span<const uint32_t> find(const v1::ObjectChange& change, const Field& at) const;

 private:
  std::vector<uint32_t> all_;
  std::unordered_map<std::string, std::vector<uint32_t>> by_label_;
};

}  // namespace offstage::server
