// A job's transforms, checked.
#pragma once

#include "offstage/v1/job.pb.h"
#include "server/job/field.h"

namespace offstage::server {

inline constexpr std::string_view kPerAxis = "one for every axis, or x, y and z";

glm::dmat4 scaling(const glm::dvec3& scale);
glm::dmat4 read_rotation(const v1::Transform& transform, const Field& at);
glm::dmat4 read_transform(const v1::Transform& transform, const Field& at);

}  // namespace offstage::server
