// What the server tells those who watch its health, and how it stops.
#pragma once

#include "server/context.h"

namespace grpc {
class Server;
}

namespace offstage::server {

// "liveness" is serving for as long as the process answers, and every other name until drain(). Load changes neither.
void announce_health(grpc::Server& server);

// Turns new jobs away, waits for those that are running, and shuts the server down. Returns the exit status, or exits
// with it: within moments of the drain's deadline the process is gone, whatever the GPU or a decoder is doing.
int drain(grpc::Server& server, Context& context);

}  // namespace offstage::server
