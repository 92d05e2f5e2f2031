// Servers of a test's own, and calls to them that retry nothing.
#pragma once

#include <grpcpp/client_context.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <future>
#include <string>
#include <vector>

#include "client/lib/child_process.h"
#include "offstage/v1/service.grpc.pb.h"

namespace offstage::test {

// A box's depth, which is the cheapest of pictures. `members` are more of the job's, in JSON.
v1::RenderJob box_job(uint32_t width = 32, const std::string& members = "");

// For the length of the program.
const std::filesystem::path& scratch_folder();

struct Outcome {
  std::vector<std::string> frames;  // The first output of each.
  grpc::Status status;
  std::string reason = "OK";  // Empty if it is gRPC that ended the call.
};

class Server {
 public:
  // `shell` is what sh runs before it becomes the server. Unless the arguments name another, servers share a disk
  // cache.
  explicit Server(std::vector<std::string> arguments, const std::string& shell = ":");
  ~Server();  // Unless wait() was called, stops the server and expects a clean end.
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  // Over one connection for each number, which makes that many clients.
  std::shared_ptr<grpc::Channel> channel(int client = 0) const;

  // By the plain call, on connection 0. `name` goes in the header offstage-client.
  Outcome render(const v1::RenderJob& job, const std::string& name = "") const;
  v1::Counters counters() const;
  bool serving(const std::string& name) const;

  void terminate() { child_->ask_to_stop(); }
  std::string wait();                                    // "exit status 0", say.
  const std::string& log() const { return log_.get(); }  // Once it has ended.

 private:
  std::optional<client::ChildProcess> child_;
  std::string address_;
  std::shared_ptr<grpc::Channel> channel_;
  std::shared_future<std::string> log_;
  bool waited_ = false;
};

// A RenderStream call. Destroying it cancels it.
class Stream {
 public:
  explicit Stream(const Server& server, int client = 0);
  Stream(const Server& server, const v1::RenderJob& job, int client = 0, bool more_views = false);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  void send_view(uint32_t width = 32);
  void send_part(const std::string& file, std::size_t offset, std::size_t count);
  void end_views() { stream_->WritesDone(); }
  void cancel() { context_.TryCancel(); }

  std::optional<std::string> next_frame();
  Outcome rest();

 private:
  grpc::ClientContext context_;
  std::shared_ptr<grpc::Channel> channel_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::RenderRequest, v1::RenderResponse>> stream_;
  bool finished_ = false;
};

}  // namespace offstage::test
