// Meshes that a job gives as arrays, and a view's new vertices for them.
#pragma once

#include "offstage/v1/job.pb.h"
#include "renderer/scene/pose.h"
#include "server/job/job_assets.h"

namespace offstage::server {

// With null `assets` it only checks, and leaves the object no model. With no model, so does the second.
void read_mesh(scene::Object& object, const v1::Mesh& mesh, const JobAssets* assets, const Field& at);
void change_mesh(scene::Object& object, const v1::Mesh& change, const Field& at);

}  // namespace offstage::server
