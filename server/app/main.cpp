// offstage-server: starts the services, and runs until it is asked to stop.
#include <fmt/format.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>

#include <cstdio>
#include <tuple>

#include "common/error.h"
#include "google/rpc/error_info.pb.h"
#include "grpc/health/v1/health.pb.h"
#include "server/app/command_line.h"
#include "server/app/lifetime.h"
#include "server/app/process.h"
#include "server/http/port.h"
#include "server/http/routes.h"
#include "server/observe/metrics_port.h"
#include "server/rpc/preview_service.h"
#include "server/rpc/render_service.h"

namespace offstage::server {
namespace {

void log_device(const gpu::DeviceInfo& device) {
  log_info("device opened", {{"adapter", device.adapter().name},
                             {"kind", device.adapter().software ? "software" : "hardware"},
                             {"driver", device.adapter().driver},
                             {"runtime", device.runtime},
                             {"render_passes", device.native_render_passes ? "native" : "lowered"},
                             {"checked", device.checked ? "yes" : "no"}});
  for (const std::string& notice : device.notices) log_info(notice);
}

// Every gRPC server of this process then has the standard health and reflection services.
void enable_standard_services() {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  // gRPC serves health checks without describing them, so reflection would know nothing of the service.
  std::ignore = grpc::health::v1::HealthCheckRequest::descriptor();
  std::ignore = google::rpc::ErrorInfo::descriptor();  // Nor of the details of errors.
}

// A port of 0 becomes the one that was picked.
std::unique_ptr<grpc::Server> start(grpc::ServerBuilder& builder, Address& address,
                                    const std::shared_ptr<grpc::ServerCredentials>& credentials) {
  int port = 0;
  builder.AddListeningPort(address.text(), credentials, &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // A port that is taken is an error.
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server || port == 0) {
    throw Error(
        Reason::kInternal,
        fmt::format("cannot listen on {}: the port is in use, or the host is not this machine", address.text()));
  }
  address.port = static_cast<uint16_t>(port);
  return server;
}

void announce(const Access& access, const std::string& token) {
  if (access.print_token) fmt::print("token {}\n", token);
  fmt::print("listening on {}\n", access.listen.text());
  if (access.http) fmt::print("http on {}\n", access.http->text());
  if (access.health) fmt::print("health on {}\n", access.health->text());
  if (access.metrics) fmt::print("metrics on {}\n", access.metrics->text());
  std::fflush(stdout);
}

int serve(const CommandLine& command) {
  Access access = command.access;
  const std::string token = token_for(access);
  CallRecorder recorder(token);
  const std::shared_ptr<grpc::ServerCredentials> credentials = credentials_for(access);
  Context context(command.options);

  enable_standard_services();
  grpc::ServerBuilder builder;
  keep_alive(builder, access.keepalive);
  builder.SetMaxReceiveMessageSize(static_cast<int>(command.options.limits.job.message_bytes));
  const std::unique_ptr<grpc::Service> render_service = make_render_service(context, recorder);
  builder.RegisterService(render_service.get());
  const std::unique_ptr<grpc::Service> preview_service = make_preview_service(context, recorder);
  builder.RegisterService(preview_service.get());

  // A private server's client starts uploading while the device opens, and hears of a failure through its call.
  if (!command.exit_with_stdin) log_device(context.gpu().info());
  std::optional<MetricsPort> metrics;
  if (access.metrics) {
    metrics.emplace(access.metrics->text(), context, recorder.metrics());
    access.metrics->port = static_cast<uint16_t>(metrics->port());
  }
  std::optional<http::Port> http;
  if (access.http) {
    http.emplace(access, command.options.load.stall,
                 [&](http::Exchange& exchange) { http::answer(context, recorder, command.access, exchange); });
    access.http->port = http->number();
  }
  Servers servers;
  servers.push_back(start(builder, access.listen, credentials));
  if (access.health) {
    grpc::ServerBuilder only_health;
    servers.push_back(start(only_health, *access.health, grpc::InsecureServerCredentials()));
  }
  announce_health(servers);
  announce(access, token);

  wait_for_stop(command.exit_with_stdin);
  return drain(servers, context);
}

}  // namespace
}  // namespace offstage::server

int main(int argc, char** argv) {
  using namespace offstage::server;
  LogFormat log_format = LogFormat::kText;
  try {
    const std::variant<CommandLine, int> parsed = parse_command_line(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    const auto& command = std::get<CommandLine>(parsed);
    log_format = command.log_format;
    prepare_process();
    configure_log(log_format, command.quiet);
    return serve(command);
  } catch (const std::exception& error) {
    if (log_format == LogFormat::kJson) {
      log_error("server failed", {{"error", error.what()}});
    } else {
      fmt::print(stderr, "offstage-server: {}\n", error.what());
    }
    return 1;
  }
}
