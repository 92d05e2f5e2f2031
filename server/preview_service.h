// The RPC of offstage.v1.PreviewService.
#pragma once

#include <grpcpp/impl/service_type.h>

#include <memory>

#include "server/context.h"

namespace offstage::server {

// The context must outlive it.
std::unique_ptr<grpc::Service> make_preview_service(Context& context);

}  // namespace offstage::server
