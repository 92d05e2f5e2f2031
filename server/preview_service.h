// The RPC of offstage.v1.PreviewService.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/context.h"
#include "server/reception.h"

namespace offstage::server {

// Both must outlive it.
std::unique_ptr<grpc::Service> make_preview_service(Context& context, Reception& reception);

}  // namespace offstage::server
