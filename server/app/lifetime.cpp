#include "server/app/lifetime.h"

#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "server/app/process.h"
#include "server/observe/log.h"

namespace offstage::server {
namespace {

using namespace std::chrono_literals;

constexpr auto kDelivery = 500ms;  // For the last statuses to reach their clients.
constexpr auto kParting = 100ms;   // For a private server's client to hang up first, or its gRPC prints a complaint.
constexpr auto kTeardown = 2s;     // For that and all else, such as finishing a write to the disk cache.

void set_ready(const Servers& servers, bool ready) {
  for (const char* name : {"", "readiness", "offstage.v1.RenderService", "offstage.v1.PreviewService"}) {
    for (const auto& server : servers) server->GetHealthCheckService()->SetServingStatus(name, ready);
  }
}

}  // namespace

void announce_health(const Servers& servers) {
  for (const auto& server : servers) server->GetHealthCheckService()->SetServingStatus("liveness", true);
  set_ready(servers, true);
}

int drain(const Servers& servers, Context& context) {
  Admission& admission = context.admission();
  admission.close();
  set_ready(servers, false);
  const bool failed = context.gpu().gave_up();
  const std::chrono::seconds limit = failed ? 0s : context.options().load.drain;
  if (limit > 0s) log_info("stopping, once the running jobs have ended");
  admission.wait_until_empty(limit);
  admission.abort_all({Reason::kUnavailable, "the server is stopping"});

  // Work on the GPU cannot be recalled, and a device that has hung never ends it.
  const int status = failed ? EXIT_FAILURE : EXIT_SUCCESS;
  std::thread([status] {
    std::this_thread::sleep_for(kTeardown);
    exit_at_once(status);
  }).detach();
  const auto deadline = std::chrono::system_clock::now() + (limit > 0s || failed ? kDelivery : kParting);
  for (const auto& server : servers) server->Shutdown(deadline);
  if (!context.gpu().idle()) exit_at_once(status);
  return status;
}

}  // namespace offstage::server
