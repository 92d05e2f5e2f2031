// A job's material overrides, checked and turned into the renderer's.
#pragma once

#include "offstage/v1/job.pb.h"
#include "renderer/scene/pose.h"
#include "server/job/job_assets.h"

namespace offstage::server {

// With null `assets`, the names of materials and pictures are left unchecked.
void apply_material(scene::Object& object, const v1::Material& material, const JobAssets* assets, const Field& at);

// Whether an override gives a texture to a mesh that has no coordinates for it.
bool has_unmapped_texture(const scene::Object& object);

}  // namespace offstage::server
