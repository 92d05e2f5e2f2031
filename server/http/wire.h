// A socket, perhaps with TLS, whose operations block but have a deadline. Boost.Asio's own have one or the other.
#pragma once

#include <utility>  // Boost 1.74 uses it without including it.
//
#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <tuple>

#include "common/cancellation.h"

namespace offstage::server::http {

namespace asio = boost::asio;

class Wire {
 public:
  using Clock = std::chrono::steady_clock;

  asio::ip::tcp::socket& socket() { return socket_; }

  // These three throw kStalled after the deadline, and kCancelled if the connection ends or is interrupted.
  void secure(std::shared_ptr<asio::ssl::context> context, Clock::time_point deadline) {
    context_ = std::move(context);
    tls_.emplace(socket_, *context_);
    await(deadline, [&](const Done& done) {
      tls_->async_handshake(asio::ssl::stream_base::server, [done](Code code) { done(code, 0); });
    });
  }
  std::size_t read(std::span<char> room, Clock::time_point deadline) {
    return await(deadline, [&](const Done& done) { start_read(room, done); });
  }
  std::size_t write(std::string_view bytes, Clock::time_point deadline) {
    const asio::const_buffer buffer(bytes.data(), bytes.size());
    return await(deadline, [&](const Done& done) {
      tls_ ? tls_->async_write_some(buffer, done) : socket_.async_write_some(buffer, done);
    });
  }

  // From then on, whatever comes is dropped.
  void watch() {
    watching_ = true;
    start_read(dropped_, [this](Code code, std::size_t) { code ? void(ended_ = true) : watch(); });
  }
  bool ended() {
    const std::lock_guard lock(mutex_);
    io_.restart();
    io_.poll_one();
    return ended_;
  }

  // Closing a socket that has unread bytes would reset it, and the caller might lose the answer.
  void linger(Clock::time_point deadline) {
    Code ignored;
    std::ignore = socket_.shutdown(asio::socket_base::shutdown_send, ignored);
    if (!watching_) watch();
    for (io_.restart(); !ended_ && !interrupted_ && Clock::now() < deadline;) io_.run_one_for(kCancellationCheck);
  }

  void interrupt() { interrupted_ = true; }

  std::string certificate_name() {
    std::array<char, 256> name{};
    const X509* certificate = tls_ ? SSL_get0_peer_certificate(tls_->native_handle()) : nullptr;
    if (certificate != nullptr)
      X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName, name.data(), name.size());
    return name.data();
  }

 private:
  using Code = boost::system::error_code;
  using Done = std::function<void(Code, std::size_t)>;

  void start_read(std::span<char> room, const Done& done) {
    const asio::mutable_buffer buffer(room.data(), room.size());
    tls_ ? tls_->async_read_some(buffer, done) : socket_.async_read_some(buffer, done);
  }

  std::size_t await(Clock::time_point deadline, const std::function<void(const Done&)>& start) {
    std::optional<std::pair<Code, std::size_t>> result;
    start([&](Code code, std::size_t size) { result.emplace(code, size); });
    for (io_.restart(); !result;) {
      if (io_.run_one_for(kCancellationCheck) > 0 || (!interrupted_.exchange(false) && Clock::now() < deadline))
        continue;
      Code ignored;
      std::ignore = socket_.cancel(ignored);
    }
    if (!result->first) return result->second;
    if (Clock::now() >= deadline) throw Error(Reason::kStalled, "the server waited too long for the caller");
    throw cancellation();
  }

  asio::io_context io_{1};
  asio::ip::tcp::socket socket_{io_};
  std::shared_ptr<asio::ssl::context> context_;
  std::optional<asio::ssl::stream<asio::ip::tcp::socket&>> tls_;
  std::mutex mutex_;
  std::atomic<bool> interrupted_ = false;
  std::array<char, 4096> dropped_{};
  bool watching_ = false;
  bool ended_ = false;
};

}  // namespace offstage::server::http
