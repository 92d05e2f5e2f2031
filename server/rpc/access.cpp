#include "server/rpc/access.h"

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>
#include <grpcpp/server_builder.h>

#include "common/files.h"
#include "proto/credentials.h"

namespace offstage::server {
namespace {

constexpr unsigned kRereadSeconds = 2;
constexpr int kLeastPingMilliseconds = 500;  // Offstage's clients leave a second or more.

}  // namespace

std::string token_for(const Access& access) {
  if (!access.token_file.empty()) return read_token(access.token_file);
  return access.print_token ? random_token() : "";
}

std::shared_ptr<grpc::ServerCredentials> credentials_for(const Access& access) {
  if (access.certificate.empty()) return grpc::InsecureServerCredentials();
  // gRPC would start with files that it cannot use, and then fail every handshake.
  read_key_pair(access.certificate, access.key);
  if (!access.client_ca.empty()) read_certificates(access.client_ca);

  grpc::experimental::TlsServerCredentialsOptions options(
      std::make_shared<grpc::experimental::FileWatcherCertificateProvider>(
          to_utf8(access.key), to_utf8(access.certificate), to_utf8(access.client_ca), kRereadSeconds));
  options.watch_identity_key_cert_pairs();
  if (!access.client_ca.empty()) {
    options.watch_root_certs();
    options.set_cert_request_type(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  }
  return grpc::experimental::TlsServerCredentials(options);
}

void keep_alive(grpc::ServerBuilder& builder, std::chrono::seconds interval) {
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, kLeastPingMilliseconds);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  const int milliseconds = static_cast<int>(interval / std::chrono::milliseconds(1));
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, milliseconds == 0 ? INT32_MAX : milliseconds);
  if (milliseconds == 0) return;
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, milliseconds);
  builder.AddChannelArgument("grpc.http2.ping_timeout_ms", milliseconds);  // Its name in later releases.
}

}  // namespace offstage::server
