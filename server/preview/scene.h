// What a preview shows: one view of a job, with the changes made since the job was sent. Copies are independent.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "offstage/v1/preview.pb.h"
#include "renderer/present/viewer.h"
#include "server/job/job.h"
#include "server/run/gpu_access.h"

namespace offstage::server {

class PreviewClip;

class PreviewScene {
 public:
  // `spec` has passed validate(). Throws as Job does, and for a sample count that the device lacks.
  PreviewScene(const v1::RenderJob& spec, JobAssets assets, const gpu::DeviceInfo& device,
               std::function<bool()> cancelled);

  const Job& job() const;
  uint32_t view_count() const;
  uint32_t view_index() const { return view_index_; }
  const std::string& view_name() const { return own_view().name(); }
  void select_view(uint32_t index) { view_index_ = index; }

  // Whether both jobs ask for the same camera in the view that each has selected.
  bool has_camera_of(const PreviewScene& other) const;

  // Its memory does not grow with the number of changes. One that is wrong throws, and changes nothing.
  void change(const v1::View& change);

  std::shared_ptr<const PreviewClip> clip(std::optional<bool> stretch) const;

 private:
  friend class PreviewClip;
  struct Loaded;

  const v1::View& own_view() const;

  std::shared_ptr<const Loaded> loaded_;
  uint32_t view_index_ = 0;
  v1::View changes_;                              // Without the objects'.
  std::map<uint32_t, v1::ObjectChange> objects_;  // By index.
};

// Whether the change decides something that the mouse does.
bool places_camera(const v1::View& change);

// A scene as it was at one moment, for a viewer to play.
class PreviewClip : public present::Clip {
 public:
  PreviewClip(PreviewScene scene, v1::View view, std::optional<bool> stretched);
  PreviewClip(const PreviewClip&) = delete;
  PreviewClip& operator=(const PreviewClip&) = delete;

  // The clip that a viewer was given for this frame.
  static const PreviewClip& of(const present::Shown& shown) { return static_cast<const PreviewClip&>(*shown.clip); }

  const PreviewScene& scene() const { return scene_; }
  present::Size camera_size() const { return {settings_.camera.width, settings_.camera.height}; }

  frame::Caller caller(const GpuAccess& access) const;

  // How a job asks for this frame of the clip.
  v1::KeptView keep(const present::Shown& shown) const;

 private:
  present::Moment moment_at(present::Size size, uint32_t step);

  PreviewScene scene_;
  v1::View view_;
  std::string key_;  // Whatever the window's size.
  Settings settings_;
  std::optional<FramedView> framed_;  // At the size last asked for.
};

}  // namespace offstage::server
