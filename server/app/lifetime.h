// What the server tells those who watch its health, and how it stops.
#pragma once

#include <memory>
#include <vector>

#include "server/context.h"

namespace grpc {
class Server;
}

namespace offstage::server {

// One for each gRPC port.
using Servers = std::vector<std::unique_ptr<grpc::Server>>;

// "liveness" is serving for as long as the process answers, and every other name until drain(). Load changes neither.
void announce_health(const Servers& servers);

// Turns new jobs away, waits for those that are running, and shuts the server down. Returns the exit status, or exits
// with it: within moments of the drain's deadline the process is gone, whatever the GPU or a decoder is doing.
int drain(const Servers& servers, Context& context);

}  // namespace offstage::server
