// The RPCs of offstage.v1.RenderService.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/context.h"
#include "server/observe/call_record.h"

namespace offstage::server {

// Both must outlive it.
std::unique_ptr<grpc::Service> make_render_service(Context& context, CallRecorder& recorder);

}  // namespace offstage::server
