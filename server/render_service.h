// The RPCs of offstage.v1.RenderService.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/context.h"

namespace offstage::server {

// The context must outlive it.
std::unique_ptr<grpc::Service> make_render_service(Context& context);

}  // namespace offstage::server
