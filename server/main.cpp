// offstage-server: starts the services, and runs until it is asked to stop.
#include <fmt/format.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <climits>
#include <cstdio>

#include "common/error.h"
#include "google/rpc/error_info.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "server/command_line.h"
#include "server/lifetime.h"
#include "server/log.h"
#include "server/preview_service.h"
#include "server/process.h"
#include "server/render_service.h"

namespace offstage::server {
namespace {

void log_device(const gpu::DeviceInfo& device) {
  log_info(fmt::format("{} adapter {} ({}), on {}, with {} render passes{}",
                       device.adapter().software ? "software" : "hardware", device.adapter().name,
                       device.adapter().driver, device.runtime, device.native_render_passes ? "native" : "lowered",
                       device.checked ? ", checked" : ""));
  for (const std::string& notice : device.notices) log_info(notice);
}

int serve(const CommandLine& command) {
  if (command.quiet) quieten_log();
  Context context(command.options);

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // gRPC serves health checks without describing them, so reflection would know nothing of the service.
  grpc::health::v1::HealthCheckRequest::descriptor();
  google::rpc::ErrorInfo::descriptor();  // Nor of the details of errors.

  grpc::ServerBuilder builder;
  int port = 0;
  const std::string address = fmt::format("{}:{}", command.host, command.port);
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // A port that is taken is an error.
  builder.SetMaxReceiveMessageSize(INT_MAX);                // Assets may be inline.
  const std::unique_ptr<grpc::Service> render_service = make_render_service(context);
  builder.RegisterService(render_service.get());
  const std::unique_ptr<grpc::Service> preview_service = make_preview_service(context);
  builder.RegisterService(preview_service.get());

  // A private server's client starts uploading while the device opens, and hears of a failure through its call.
  if (!command.exit_with_stdin) log_device(context.gpu().info());
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server || port == 0) {
    throw Error(Reason::kInternal,
                fmt::format("cannot listen on {}: the port is in use, or the host is not this machine", address));
  }
  announce_health(*server);
  fmt::print("listening on {}:{}\n", command.host, port);
  std::fflush(stdout);

  wait_for_stop(command.exit_with_stdin);
  return drain(*server, context);
}

}  // namespace
}  // namespace offstage::server

int main(int argc, char** argv) {
  using namespace offstage::server;
  try {
    const std::variant<CommandLine, int> command = parse_command_line(argc, argv);
    if (const int* status = std::get_if<int>(&command)) return *status;
    prepare_process();
    return serve(std::get<CommandLine>(command));
  } catch (const std::exception& error) {
    fmt::print(stderr, "offstage-server: {}\n", error.what());
    return 1;
  }
}
