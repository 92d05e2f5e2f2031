// The C++ client. Everything that fails throws offstage::Error.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/lib/assets.h"
#include "client/lib/local_server.h"
#include "client/lib/options.h"
#include "common/error.h"
#include "offstage/v1/service.pb.h"

namespace grpc {
class Channel;
class ClientContext;
class Status;
}  // namespace grpc

namespace offstage::client {

class Connection;
class FrameStream;

struct RenderOptions {
  // The files that Assets::attach() named in the job. By default render() reads the job's paths itself.
  const Assets* assets = nullptr;
  // Further views, made only as fast as they are rendered. It is called on another thread until it returns nothing.
  std::function<std::optional<v1::View>()> next_view;
  // In place of next_view: further views come from FrameStream::send().
  bool interactive = false;
  // Gets the share of a slow frame that is done, from 0 to 1. FrameStream::next() calls it as it waits.
  std::function<void(double)> on_progress;
};

// Copies share one connection, and any number of threads may use it.
class Client {
 public:
  // To a server at HOST:PORT. The first call connects.
  explicit Client(const std::string& address, const ClientOptions& options = {});
  // Over a channel of your own, which decides TLS and keepalive itself.
  explicit Client(std::shared_ptr<grpc::Channel> channel, const ClientOptions& options = {});
  // Starts a private server, which ends with the last copy of the client and the last of its streams.
  static Client local(const LocalServerOptions& options = {});

  v1::ServerInfo info() const;

  // Returns once the server has the job's files and has accepted the job.
  FrameStream render(v1::RenderJob job, RenderOptions options = {}) const;

  // What each of the job's objects holds. `assets` is as in RenderOptions.
  std::vector<v1::ModelInfo> inspect(v1::RenderJob job, const Assets* assets = nullptr) const;

  // For other calls to the same server: to make them, to add the token, and to turn their failures into errors.
  std::shared_ptr<grpc::Channel> channel() const;
  void authorize(grpc::ClientContext& context) const;
  void throw_if_failed(const grpc::Status& status) const;

 private:
  Client() = default;
  std::shared_ptr<Connection> connection_;
};

// A job's frames, in order and each once. Frames that have not been taken hold the server back, so memory stays flat.
// After a failure that may pass, the job resumes at the first missing frame. Destroying the stream cancels the job.
class FrameStream {
 public:
  FrameStream(FrameStream&&) noexcept;
  FrameStream& operator=(FrameStream&&) noexcept;
  ~FrameStream();

  const v1::JobStarted& started() const;

  // Waits for the next frame, whose outputs are whole files. Nothing after the last.
  std::optional<v1::Frame> next();

  // With RenderOptions::interactive. Take each view's frames before sending the next, or send from another thread. If
  // the job has failed, next() says why.
  void send(const v1::View& view);
  void end_views();
  // Likewise, once every frame so far has been taken. Each Frame that it returns holds the next `stacked` views.
  std::vector<v1::Frame> render_batch(const v1::ViewBatch& batch);

  // From any thread. next() then throws kCancelled.
  void cancel();

 private:
  friend class Client;
  class Job;
  explicit FrameStream(std::unique_ptr<Job> job);
  std::unique_ptr<Job> job_;
};

}  // namespace offstage::client
