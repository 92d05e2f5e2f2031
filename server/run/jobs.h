// A job from its message to its last response, whichever door it came in by.
#pragma once

#include <functional>

#include "server/run/batch.h"

namespace offstage::server {

// Checks the token, runs `body`, and counts and logs how it ends.
void count_job(Context& context, CallRecord& record, const std::function<void()>& body);

// For the files that are not inline.
using ReceiveFiles = std::function<void(AssetIntake&)>;

// Both take the assets out of `spec`.
void render_job(Context& context, v1::RenderJob& spec, const ClientStream& client, const ReceiveFiles& receive_files);
void inspect_job(Context& context, v1::RenderJob& spec, const ClientStream& client, const ReceiveFiles& receive_files);

}  // namespace offstage::server
