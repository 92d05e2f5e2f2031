// Boost.Beast reads and writes the messages. Unlike cpp-httplib, it leaves us the socket, which tells when a caller has
// gone.
#include "server/http/port.h"

#include <fmt/format.h>

#include "server/http/wire.h"
//
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/write.hpp>
#include <future>
#include <list>
#include <sstream>
#include <thread>

#include "common/files.h"

namespace offstage::server::http {
namespace {

using namespace std::chrono_literals;
namespace beast = boost::beast::http;
using Clock = Exchange::Clock;

constexpr std::size_t kMostConnections = 256;  // Further ones wait to be accepted.
constexpr uint32_t kMostHeaderBytes = 32 << 10;
constexpr std::size_t kLeastProgress = 64 << 10;  // In each stall timeout.
constexpr auto kHeaderPatience = 10s;
constexpr auto kLinger = 2s;
constexpr auto kReread = 2s;  // Of the TLS files, as gRPC does.

class Connection final : public Exchange {
 public:
  explicit Connection(std::chrono::seconds stall) : stall_(stall) {
    parser_.header_limit(kMostHeaderBytes);
    parser_.body_limit(UINT64_MAX);
  }

  Wire& wire() { return wire_; }

  void serve(const std::shared_ptr<asio::ssl::context>& tls, const Port::Handler& handle) {
    try {
      const Clock::time_point deadline = Clock::now() + kHeaderPatience;
      peer_ = (std::ostringstream() << "http:" << wire_.socket().remote_endpoint()).str();
      wire_.socket().set_option(asio::ip::tcp::no_delay(true));
      if (tls) wire_.secure(tls, deadline);
      certificate_ = wire_.certificate_name();
      while (!parser_.is_header_done()) parse(deadline);
      handle(*this);
    } catch (const Error& error) {
      if (error.reason() != Reason::kInvalidJob) return;
      respond({.status = 400,
               .headers = {{"Content-Type", "application/json"}},
               .body = fmt::format(R"({{"reason":"INVALID_JOB","error":"{}"}})", error.what())});
    } catch (const std::exception&) {
      return;  // The connection has broken.
    }
    wire_.linger(Clock::now() + kLinger);
  }

  std::string method() const override { return std::string(parser_.get().method_string()); }
  std::string target() const override { return std::string(parser_.get().target()); }
  Origin origin() const override {
    return {peer_, certificate_, [this](const char* name) { return header(name); }};
  }
  std::optional<uint64_t> body_size() const override {
    return parser_.content_length() ? std::optional(parser_.content_length().value()) : std::nullopt;
  }

  void read_body(const std::function<void(std::string_view)>& take) override {
    if (boost::beast::iequals(header("expect").value_or(""), "100-continue")) send("HTTP/1.1 100 Continue\r\n\r\n");
    std::vector<char> room(kLeastProgress);
    while (!parser_.is_done()) {
      parser_.get().body() = {.data = room.data(), .size = room.size()};
      const Clock::time_point deadline = start_waiting();
      while (!parser_.is_done() && parser_.get().body().size > 0) parse(deadline);
      take({room.data(), room.size() - parser_.get().body().size});
    }
    waiting_since_ = Clock::time_point();
    wire_.watch();
  }

  void respond(const Response& response) override try {
    if (std::exchange(answered_, true)) return;
    beast::response<beast::empty_body> message;
    message.result(response.status);
    for (const auto& [name, value] : response.headers) message.set(name, value);
    message.set("X-Content-Type-Options", "nosniff");
    message.keep_alive(false);
    message.content_length(response.body.size());
    send((std::ostringstream() << message.base()).str());
    if (parser_.get().method() != beast::verb::head) send(response.body);
  } catch (const Error&) {
    return;  // There is nobody to tell.
  }

  bool caller_left() override { return wire_.ended(); }
  std::optional<Clock::time_point> waiting_since() const override {
    const Clock::time_point since = waiting_since_;
    return since == Clock::time_point() ? std::nullopt : std::optional(since);
  }
  void interrupt() override { wire_.interrupt(); }

 private:
  std::optional<std::string> header(const char* name) const {
    const auto found = parser_.get().find(name);
    return found == parser_.get().end() ? std::nullopt : std::optional(std::string(found->value()));
  }

  // Returns the deadline.
  Clock::time_point start_waiting() {
    waiting_since_ = Clock::now();
    return stall_ == 0s ? Clock::time_point::max() : Clock::now() + stall_;
  }

  void parse(Clock::time_point deadline) {
    boost::system::error_code code = beast::error::need_more;
    if (buffer_.size() > 0) buffer_.consume(parser_.put(buffer_.data(), code));
    if (code == beast::error::need_more && buffer_.size() <= kMostHeaderBytes) {
      const asio::mutable_buffer room = buffer_.prepare(kLeastProgress);
      buffer_.commit(wire_.read({static_cast<char*>(room.data()), room.size()}, deadline));
    } else if (code && code != beast::error::need_buffer) {
      throw Error(Reason::kInvalidJob, "the request is not sound HTTP: " + code.message());
    }
  }

  void send(std::string_view bytes) {
    while (!bytes.empty()) {
      const Clock::time_point deadline = start_waiting();
      for (const std::size_t rest = bytes.size() - std::min(bytes.size(), kLeastProgress); bytes.size() > rest;)
        bytes.remove_prefix(wire_.write(bytes, deadline));
    }
  }

  Wire wire_;
  std::chrono::seconds stall_;
  boost::beast::flat_buffer buffer_;
  beast::request_parser<beast::buffer_body> parser_;
  std::string peer_;
  std::string certificate_;
  std::atomic<Clock::time_point> waiting_since_{Clock::time_point()};
  bool answered_ = false;
};

std::shared_ptr<asio::ssl::context> read_tls(const Access& access) {
  const auto tls = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(tls->native_handle(), TLS1_2_VERSION);
  tls->set_options(SSL_OP_NO_TICKET);
  tls->set_password_callback([](auto...) { return std::string(); });  // Or it would ask at the terminal.
  tls->use_certificate_chain_file(to_utf8(access.certificate));
  tls->use_private_key_file(to_utf8(access.key), asio::ssl::context::pem);
  if (!access.client_ca.empty()) {
    tls->load_verify_file(to_utf8(access.client_ca));
    tls->set_verify_mode(asio::ssl::verify_peer | asio::ssl::verify_fail_if_no_peer_cert);
  }
  return tls;
}

asio::ip::tcp::acceptor listen(asio::io_context& io, const Address& address) try {
  const std::string host =
      address.host.starts_with('[') ? address.host.substr(1, address.host.size() - 2) : address.host;
  const auto found =
      asio::ip::tcp::resolver(io).resolve(host, std::to_string(address.port), asio::ip::resolver_base::passive);
  constexpr bool kReuse = std::filesystem::path::preferred_separator == '/';  // On Windows it would share the port.
  return {io, found.begin()->endpoint(), kReuse};
} catch (const boost::system::system_error&) {
  throw Error(
      Reason::kInternal,
      fmt::format("cannot listen on {} for HTTP: the port is in use, or the host is not this machine", address.text()));
}

}  // namespace

class Port::Listener {
 public:
  Listener(const Access& access, std::chrono::seconds stall, Handler handle)
      : access_(access),
        stall_(stall),
        handle_(std::move(handle)),
        acceptor_(listen(io_, access.http.value_or(Address()))),
        number_(acceptor_.local_endpoint().port()),
        tls_(access.certificate.empty() ? nullptr : read_tls(access)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  uint16_t number() const { return number_; }

 private:
  struct Served {
    std::weak_ptr<Connection> connection;
    std::future<void> done;
  };

  void run(const std::stop_token& stop) {
    std::list<Served> served;
    while (!stop.stop_requested()) {
      served.remove_if([](const Served& each) { return each.done.wait_for(0s) == std::future_status::ready; });
      try {
        if (served.size() < kMostConnections && accept(stop, served)) continue;
      } catch (const std::exception& error) {  // There are no more threads or descriptors.
        log_warning("cannot take an HTTP connection", {{"error", error.what()}});
      }
      std::this_thread::sleep_for(kCancellationCheck);
    }
    for (const Served& each : served) {
      if (const std::shared_ptr<Connection> connection = each.connection.lock()) connection->interrupt();
    }
  }

  bool accept(const std::stop_token& stop, std::list<Served>& served) {
    auto connection = std::make_shared<Connection>(stall_);
    bool accepted = false;
    acceptor_.async_accept(connection->wire().socket(), [&](boost::system::error_code code) { accepted = !code; });
    const std::stop_callback wake(stop, [this] { asio::post(io_, [this] { acceptor_.cancel(); }); });
    io_.restart();
    io_.run();
    if (!accepted) return false;
    served.push_back({connection, std::async(std::launch::async, [this, connection, tls = current_tls()]() mutable {
                        std::exchange(connection, nullptr)->serve(tls, handle_);
                      })});
    return true;
  }

  std::shared_ptr<asio::ssl::context> current_tls() {
    if (!tls_ || Clock::now() - tls_read_ < kReread) return tls_;
    tls_read_ = Clock::now();
    try {
      tls_ = read_tls(access_);
    } catch (const boost::system::system_error& error) {  // They may be half replaced.
      log_warning("the HTTP port keeps its last TLS files", {{"error", error.what()}});
    }
    return tls_;
  }

  Access access_;
  std::chrono::seconds stall_;
  Handler handle_;
  asio::io_context io_{1};
  asio::ip::tcp::acceptor acceptor_;
  uint16_t number_;
  std::shared_ptr<asio::ssl::context> tls_;
  Clock::time_point tls_read_ = Clock::now();
  std::jthread thread_;
};

Port::Port(const Access& access, std::chrono::seconds stall, Handler handle)
    : listener_(std::make_unique<Listener>(access, stall, std::move(handle))) {}
Port::~Port() = default;
uint16_t Port::number() const { return listener_->number(); }

}  // namespace offstage::server::http
