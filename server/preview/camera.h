// From the camera in a window back to a job's words.
#pragma once

#include "offstage/v1/job.pb.h"
#include "renderer/present/viewer.h"
#include "server/job/settings.h"

namespace offstage::server {

// A camera that gives the same picture when it changes the job's. `settings` are those that the frame was made from,
// and `turns` says whether the job has a turntable.
v1::Camera job_camera(const present::Shown& shown, const Settings& settings, bool turns);

}  // namespace offstage::server
