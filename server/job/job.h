// From a job and its imported assets to the renderer's requests. It needs no GPU, and any number of threads may use it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "renderer/sensor/flow.h"
#include "server/job/job_assets.h"
#include "server/job/objects.h"
#include "server/job/settings.h"
#include "server/job/validate.h"
#include "server/job/workload.h"

namespace offstage::server {

// One frame, ready to draw.
struct PlannedFrame {
  frame::Request request;
  std::shared_ptr<const scene::Posed> posed;  // request.scene, with its ids.
  uint64_t pose_bytes = 0;                    // Roughly. 0 for the job's own pose, which is counted already.
  glm::dvec3 target{0};                       // What the camera orbits.
  v1::Camera::Axes axes = v1::Camera::OPENCV;
  std::optional<double> time;
  double turn = 0;
  std::string variant;                 // With all_variants.
  bool far_given = false;              // The job chose the far plane.
  std::optional<sensor::Moment> next;  // What flow leads to.
};

class Job;

// One view of a job, framed once for its whole turntable or animation. The job must outlive it.
class FramedView {
 public:
  // `step` is below Job::frames_per_view(). The result depends on nothing but the job, the view and the step.
  PlannedFrame frame(uint32_t step) const;

  // Any instant, for a preview: `elapsed` seconds after the view's time, turned by `degrees`. The framing suits only
  // the times and turns of the job's own frames.
  PlannedFrame frame_at(double elapsed, double degrees, const std::string& variant = "") const;

 private:
  friend class Job;
  FramedView(const Job& job, const v1::View& view, const Field& at);

  std::shared_ptr<const scene::Posed> pose(double elapsed, const glm::dmat4& turn,
                                           const std::string& variant = "") const;
  scene::Framing fit() const;

  const Job* job_;
  Settings settings_;  // With its environment and background image.
  std::shared_ptr<const std::vector<scene::Object>> objects_;
  std::shared_ptr<const scene::Posed> start_;  // Unturned, at the view's time.
  scene::Framing framing_;
  glm::dmat4 anchor_from_camera_{1};
  std::shared_ptr<const FramedView> flow_to_;
};

class Job {
 public:
  // `spec` has passed validate(), and need not outlive the call. Throws for the mistakes that show only now, in the job
  // and in its views, such as an animation that the model lacks.
  // Once `cancelled` returns true, checking and posing throw kCancelled.
  Job(const v1::RenderJob& spec, JobAssets assets, std::function<bool()> cancelled = {});
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  uint32_t steps() const { return steps_; }  // Of a turntable or an animation.
  const std::vector<std::string>& variants() const { return variants_; }
  uint32_t frames_per_view() const { return steps_ * std::max<uint32_t>(variants_.size(), 1); }
  const std::vector<scene::Object>& objects() const { return *objects_; }
  std::optional<double> time() const { return settings_.time; }
  scene::WorldAxes world() const { return settings_.world; }
  const frame::Outputs& wanted() const { return wanted_; }
  const std::vector<scene::IdEntry>& ids() const { return start_->ids; }
  const std::string& key() const { return key_; }  // See job_key().
  const JobLimits& limits() const { return assets_.limits; }
  const std::vector<OutputSpec>& outputs() const { return outputs_; }
  const std::vector<std::string>& warnings() const { return assets_.warnings; }

  // Throws if the view is wrong, at a small part of the cost of framing it.
  void check(const v1::View& view, const Field& at) const;

  // Any view, the job's own or not; an empty one changes nothing. `index` is for messages. Throws if the view is wrong.
  // `following` is the next view, if that is known, for flow.
  FramedView framed(const v1::View& view, uint32_t index = 0, const v1::View* following = nullptr) const;
  FramedView framed(const v1::View& view, const Field& at, const v1::View* following) const;

  // Names for the id table, as valid UTF-8. Nodes have theirs only if the job asks for ids per node.
  const std::string& label(uint32_t object) const { return (*objects_)[object].label; }
  const std::string& node_name(uint32_t object, uint32_t node) const;

 private:
  friend class FramedView;

  void stop_if_cancelled() const;
  void read_objects(const v1::RenderJob& spec);
  void list_variants();
  std::optional<scene::Anchor> anchor_of(const Settings& settings, const Field& at) const;
  void count_changes(const v1::View& view, const Field& at) const;
  Settings checked_settings(const v1::View& view, const Field& at) const;
  uint32_t count_steps(const v1::RenderJob& spec) const;
  std::shared_ptr<const scene::Posed> pose(const std::vector<scene::Object>& objects, const Settings& settings,
                                           double elapsed, const glm::dmat4& turn) const;

  JobAssets assets_;
  std::function<bool()> cancelled_;
  FrameCost cost_{assets_.limits};
  std::string key_;
  Settings settings_;
  std::vector<OutputSpec> outputs_;
  frame::Outputs wanted_;
  ObjectIndex index_;
  scene::IdMode id_mode_;
  uint32_t turntable_;
  std::optional<double> frame_rate_;
  bool loop_;
  scene::ModelLights model_lights_;
  uint32_t steps_ = 1;
  std::unique_ptr<const v1::View> flow_to_;
  std::vector<std::string> variants_;
  std::map<const scene::Model*, std::map<std::string, uint32_t>> variant_indices_;
  std::shared_ptr<const std::vector<scene::Object>> objects_;
  std::shared_ptr<const scene::Posed> start_;  // Shared by the views that move only the camera.
  uint64_t pose_bytes_ = 0;
  std::map<const scene::Model*, std::vector<std::string>> node_names_;
};

}  // namespace offstage::server
