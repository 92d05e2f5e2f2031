// How one part of a job changes another: a view the job's settings, a preview's change the view, an option a job file.
#pragma once

#include <string_view>
#include <vector>

#include "offstage/v1/job.pb.h"

namespace offstage {

// Those of its fields that each place a camera in their own way, and that it has.
std::vector<std::string_view> placements(const v1::Camera& camera);
void clear_placement(v1::Camera& camera);
bool is_mounted(const v1::Camera& camera);  // On a parent.

// What `change` gives replaces what `base` has. A list, a transform and intrinsics are replaced whole, and one way of
// placing a camera replaces the others. A change of axes alone leaves the camera where it is, and one that gains
// or loses a parent starts with no place.
void merge(google::protobuf::Message& base, const google::protobuf::Message& change);

// Each override goes into the one of its name, all of which end up in `materials`.
void merge(v1::ObjectChange& base, v1::ObjectChange change);

}  // namespace offstage
