// What a server says of itself.
#pragma once

#include "offstage/v1/service.pb.h"
#include "server/context.h"

namespace offstage::server {

// Waits for the device, and throws if it could not be opened.
v1::ServerInfo describe_server(Context& context);

// It never waits for the device.
v1::Counters describe_counters(Context& context);

}  // namespace offstage::server
