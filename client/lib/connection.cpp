#include "client/lib/connection.h"

#include <fmt/format.h>
#include <grpcpp/client_context.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/client_interceptor.h>

#include <algorithm>
#include <utility>

#include "client/lib/address.h"
#include "proto/credentials.h"
#include "proto/status.h"

namespace offstage::client {
namespace {

using namespace std::chrono_literals;

int as_milliseconds(std::chrono::seconds time) {
  return static_cast<int>(std::min<std::chrono::seconds>(time, 24h) / 1ms);
}

std::string token_of(const ClientOptions& options) {
  if (options.token_file.empty()) return options.token.empty() ? "" : clean_token(options.token, "the option token");
  if (!options.token.empty()) throw Error(Reason::kInvalidJob, "give either token or token_file, not both");
  return read_token(options.token_file);
}

std::string token_for(const std::string& address, const ClientOptions& options) {
  std::string token = token_of(options);
  if (token.empty()) return LocalServer::token_at(address);
  if (!options.tls && !options.insecure && !stays_on_this_machine(address)) {
    throw Error(
        Reason::kInvalidJob,
        fmt::format("the token would travel in the clear to {}; use TLS, or permit that with the option insecure",
                    address));
  }
  return token;
}

std::shared_ptr<grpc::ChannelCredentials> credentials_of(const std::optional<TlsOptions>& tls) {
  if (!tls) return grpc::InsecureChannelCredentials();
  if (tls->certificate.empty() != tls->key.empty()) {
    throw Error(Reason::kInvalidJob, "a client's TLS certificate and its key must be given together");
  }
  const KeyPair pair = tls->key.empty() ? KeyPair() : read_key_pair(tls->certificate, tls->key);
  return grpc::SslCredentials({.pem_root_certs = tls->ca.empty() ? "" : read_certificates(tls->ca),
                               .pem_private_key = pair.key,
                               .pem_cert_chain = pair.certificates});
}

// Puts a token on every call of a channel, so that a stub made from Client::channel() gets into a private server too.
class TokenAdder final : public grpc::experimental::ClientInterceptorFactoryInterface,
                         public grpc::experimental::Interceptor {
 public:
  explicit TokenAdder(std::string token) : token_(std::move(token)) {}

  Interceptor* CreateClientInterceptor(grpc::experimental::ClientRpcInfo* /*call*/) override {
    return new TokenAdder(token_);
  }

  void Intercept(grpc::experimental::InterceptorBatchMethods* methods) override {
    if (methods->QueryInterceptionHookPoint(grpc::experimental::InterceptionHookPoints::PRE_SEND_INITIAL_METADATA)) {
      methods->GetSendInitialMetadata()->emplace("authorization", "Bearer " + token_);
    }
    methods->Proceed();
  }

 private:
  std::string token_;
};

std::function<std::shared_ptr<grpc::Channel>()> opener(const std::string& target, const ClientOptions& options,
                                                       const std::string& token = "") {
  grpc::ChannelArguments arguments;
  if (stays_on_this_machine(target)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // A proxy cannot reach it.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);  // Or a new channel would take up the old connection.
  // Calls fail at once while gRPC waits to reconnect, which by default is for up to two minutes.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 250);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, as_milliseconds(2s));
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, as_milliseconds(10s));  // In fact, the time allowed to connect.
  if (options.keepalive > 0s) {
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, as_milliseconds(options.keepalive));
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, as_milliseconds(options.keepalive));
    arguments.SetInt("grpc.http2.ping_timeout_ms", as_milliseconds(options.keepalive));  // Its name in later releases.
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);                          // A frame may take minutes.
  }
  if (options.tls && !options.tls->server_name.empty()) arguments.SetSslTargetNameOverride(options.tls->server_name);
  return [target, credentials = credentials_of(options.tls), arguments, token] {
    std::vector<std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface>> adders;
    if (!token.empty()) adders.push_back(std::make_unique<TokenAdder>(token));
    return grpc::experimental::CreateCustomChannelWithInterceptors(target, credentials, arguments, std::move(adders));
  };
}

// Of a mismatch in TLS, gRPC says little more than that the other end hung up.
std::string_view advice(const std::string& message, bool tls) {
  for (const std::string_view other_cause : {"efused", "resol", "DNS", "imeout", "imed out", "nreachable", "No such"}) {
    if (message.find(other_cause) != std::string::npos) return "";
  }
  return tls ? "; check that it uses TLS, that its certificate is for this name and from a CA that the client trusts, "
               "and that it accepts the client's certificate if it asks for one"
             : "; if it uses TLS, so must the client";
}

}  // namespace

Connection::Connection(const std::string& address, ClientOptions options)
    : options_(std::move(options)),
      token_(token_for(address, options_)),
      address_(address),
      open_(opener(address, options_)),
      channel_(open_()) {}

Connection::Connection(std::shared_ptr<grpc::Channel> channel, ClientOptions options)
    : options_(std::move(options)), token_(token_of(options_)), channel_(std::move(channel)) {
  if (options_.tls) throw Error(Reason::kInvalidJob, "the option tls cannot go with a channel, which has its own");
}

// It cannot vanish unnoticed, and may be stopped along with its client.
Connection::Connection(const LocalServerOptions& options)
    : options_{.keepalive = 0s},
      server_(std::make_unique<LocalServer>(options)),
      address_(server_->address()),
      channel_(opener("ipv4:" + address_, options_, server_->token())()) {}

std::shared_ptr<grpc::Channel> Connection::channel() const {
  const std::lock_guard lock(mutex_);
  return channel_;
}

void Connection::abandon(const std::shared_ptr<grpc::Channel>& channel) {
  const std::lock_guard lock(mutex_);
  if (open_ && channel_ == channel) channel_ = open_();
}

void Connection::authorize(grpc::ClientContext& context) const {
  if (!token_.empty()) context.AddMetadata("authorization", "Bearer " + token_);
}

Failure Connection::failure_of(const grpc::Status& status) {
  const std::optional<Error> error = reported_error(status);
  if (!error) return {unreported_error(status)};
  note_answer();
  return {*error, true};
}

Error Connection::unreported_error(const grpc::Status& status) const {
  const std::string server = address_.empty() ? "the server" : "the server at " + address_;
  const std::string& message = status.error_message();
  switch (status.error_code()) {
    case grpc::StatusCode::CANCELLED:
      return {Reason::kCancelled, "the call was cancelled"};
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      return {Reason::kLimitExceeded, message};
    case grpc::StatusCode::DEADLINE_EXCEEDED:
      return {Reason::kDeadlineExceeded, fmt::format("the call to {} passed its deadline", server)};
    case grpc::StatusCode::UNAUTHENTICATED:
    case grpc::StatusCode::PERMISSION_DENIED:
      return {Reason::kUnauthenticated, fmt::format("{} refused the client: {}", server, message)};
    case grpc::StatusCode::UNIMPLEMENTED:
      return {Reason::kUnavailable, fmt::format("{} does not offer this Offstage call", server)};
    default:
      break;
  }
  if (const std::string obituary = server_ ? server_->obituary() : ""; !obituary.empty()) {
    return {Reason::kUnavailable, obituary};
  }
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE) {
    const std::string_view more = open_ && !answered_ ? advice(message, options_.tls.has_value()) : "";
    return {Reason::kUnavailable, fmt::format("cannot reach {}: {}{}", server, message, more)};
  }
  // A proxy whose server has died resets the stream, or ends it with no status.
  return {Reason::kUnavailable, fmt::format("the call to {} broke off with gRPC status {}: {}", server,
                                            static_cast<int>(status.error_code()), message)};
}

}  // namespace offstage::client
