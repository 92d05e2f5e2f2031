// The nodes and joints that a job or a view poses, and what a camera is fixed to.
#pragma once

#include <span>
#include <string>

#include "offstage/v1/job.pb.h"
#include "renderer/scene/pose.h"
#include "server/job/objects.h"

namespace offstage::server {

// An object that has no model yet only has the numbers checked.
void apply_posture(scene::Object& object, const google::protobuf::RepeatedPtrField<v1::NodeChange>& nodes,
                   const google::protobuf::Map<std::string, double>& joints, const Field& at);

scene::Anchor find_anchor(const v1::CameraParent& parent, std::span<const scene::Object> objects,
                          const ObjectIndex& index, const Field& at);

}  // namespace offstage::server
