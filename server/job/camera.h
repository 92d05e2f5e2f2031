// A job's camera, checked and turned into the renderer's terms.
#pragma once

#include "offstage/v1/job.pb.h"
#include "renderer/scene/framing.h"
#include "renderer/scene/world_axes.h"
#include "server/job/field.h"

namespace offstage::server {

// `camera` has had any view's merged into it. A model's camera is left for the caller to find.
// In the renderer's world or, if it is mounted, in its parent's axes.
scene::CameraSettings read_camera(const v1::Camera& camera, scene::WorldAxes axes, const Field& at);

}  // namespace offstage::server
