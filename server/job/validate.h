// The checks on a job that need none of its assets' content.
#pragma once

#include "offstage/v1/job.pb.h"

namespace offstage::server {

// Throws for every mistake that shows so early, so that nothing is uploaded in vain.
void validate(const v1::RenderJob& job);

}  // namespace offstage::server
