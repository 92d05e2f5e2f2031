// The RPCs of offstage.v1.RenderService.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/context.h"
#include "server/reception.h"

namespace offstage::server {

// Both must outlive it.
std::unique_ptr<grpc::Service> make_render_service(Context& context, Reception& reception);

}  // namespace offstage::server
