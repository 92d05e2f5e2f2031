// How much work a job asks for, held to JobLimits before any of it is done. Everything here throws kLimitExceeded.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>

#include "offstage/v1/job.pb.h"
#include "renderer/scene/pose.h"
#include "server/job/field.h"
#include "server/job/limits.h"

namespace offstage::server {

// What shows before anything is uploaded. `job` has passed validate().
void check_limits(const v1::RenderJob& job, const JobLimits& limits);

// The size that the job, or a view, gives its frames.
void check_output_size(const v1::Camera& camera, const Field& at, const JobLimits& limits);

// A job's views, frames and pixels so far.
class Workload {
 public:
  // Counts the job's own views.
  Workload(const v1::RenderJob& job, uint32_t frames_per_view, const JobLimits& limits);

  // Views that came later.
  void add(const v1::View& view, uint32_t copies = 1);

 private:
  JobLimits limits_;
  v1::Camera camera_;
  uint32_t frames_per_view_;
  uint64_t views_ = 0;
  uint64_t pixels_ = 0;
};

// What posing and drawing one frame would take.
class FrameCost {
 public:
  explicit FrameCost(const JobLimits& limits) : limits_(limits) {}

  void learn(const scene::Model& model);

  // Returns roughly the bytes of a pose. Every object's model has been learnt. Any number of threads may call it.
  uint64_t check(std::span<const scene::Object> objects) const;

 private:
  // Doubles, since products of counts can overflow any integer.
  struct Cost {
    double items = 0;      // For each object.
    double triangles = 0;  // For each object.
    double materials = 0;  // Items for each object that changes its materials, which are then copied.
    double posed = 0;      // Items for each distinct pose, which objects share.
    double deformed = 0;   // Vertices for each distinct pose.
  };

  JobLimits limits_;
  std::unordered_map<const scene::Model*, Cost> costs_;
};

}  // namespace offstage::server
