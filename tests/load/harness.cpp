#include "tests/load/harness.h"

#include <gmock/gmock.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "client/lib/json.h"
#include "grpc/health/v1/health.pb.h"
#include "proto/sha256.h"
#include "proto/status.h"

namespace offstage::test {
namespace {

constexpr std::string_view kListening = "listening on ";

// Only a hang reaches it.
void limit_time(grpc::ClientContext& context) {
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(3));
}

template <typename Reader>
std::optional<std::string> read_frame(Reader& reader) {
  for (v1::RenderResponse response; reader.Read(&response);) {
    if (response.has_frame()) return response.frame().outputs(0).data();
  }
  return std::nullopt;
}

template <typename Reader>
Outcome read_rest(Reader& reader) {
  Outcome outcome;
  while (std::optional<std::string> frame = read_frame(reader)) outcome.frames.push_back(std::move(*frame));
  outcome.status = reader.Finish();
  if (!outcome.status.ok()) {
    const std::optional<Error> error = reported_error(outcome.status);
    outcome.reason = error ? reason_name(error->reason()) : "";
  }
  return outcome;
}

}  // namespace

v1::RenderJob box_job(uint32_t width, const std::string& members) {
  v1::RenderJob job;
  client::parse_json("{" + members + "}", job);
  if (job.objects().empty()) job.add_objects()->set_shape(v1::Object::BOX);
  if (job.outputs().empty()) job.add_outputs()->set_kind(v1::Output::DEPTH);
  job.mutable_camera()->set_width(width);
  job.mutable_camera()->set_height(width);
  return job;
}

const std::filesystem::path& scratch_folder() {
  struct Folder {
    std::filesystem::path path = std::filesystem::temp_directory_path() / ("offstage-load-" + std::to_string(getpid()));
    Folder() { std::filesystem::create_directory(path); }
    ~Folder() { std::filesystem::remove_all(path); }
  };
  static const Folder folder;
  return folder.path;
}

Server::Server(std::vector<std::string> arguments, const std::string& shell) {
  if (std::ranges::none_of(arguments, [](const std::string& each) { return each.starts_with("--cache-dir"); })) {
    arguments.push_back("--cache-dir=" + (scratch_folder() / "cache").string());
  }
  const char* adapter = std::getenv("OFFSTAGE_TEST_ADAPTER");
  arguments.insert(
      arguments.begin(),
      {"-c", shell + R"(; exec "$0" "$@")", (client::executable_folder() / "offstage-server").string(),
       "--listen=127.0.0.1:0", "--checked", std::string("--adapter=") + (adapter != nullptr ? adapter : "software")});
  child_.emplace("/bin/sh", arguments);

  std::string log;
  while (log.find('\n', log.find(kListening)) == std::string::npos) {
    const std::string more = child_->read();
    if (more.empty()) throw std::runtime_error("the server did not start: " + log);
    log += more;
  }
  const std::size_t start = log.find(kListening) + kListening.size();
  address_ = "ipv4:" + log.substr(start, log.find('\n', start) - start);
  channel_ = channel();
  log_ = std::async(std::launch::async, [this, log]() mutable {
    for (std::string more; !(more = child_->read()).empty();) log += more;
    return log;
  });
}

Server::~Server() {
  channel_.reset();
  if (!waited_) {
    terminate();
    EXPECT_EQ(wait(), "exit status 0") << log();
  }
  EXPECT_THAT(log(), testing::Not(testing::HasSubstr("Sanitizer")));
}

std::shared_ptr<grpc::Channel> Server::channel(int client) const {
  // Channels with equal arguments share a connection.
  grpc::ChannelArguments arguments;
  arguments.SetInt("offstage.test_client", client);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
}

Outcome Server::render(const v1::RenderJob& job, const std::string& name) const {
  grpc::ClientContext context;
  if (!name.empty()) context.AddMetadata("offstage-client", name);
  limit_time(context);
  return read_rest(*v1::RenderService::NewStub(channel_)->Render(&context, job));
}

v1::Counters Server::counters() const {
  grpc::ClientContext context;
  limit_time(context);
  v1::ServerInfo info;
  EXPECT_TRUE(v1::RenderService::NewStub(channel_)->GetInfo(&context, {}, &info).ok());
  return info.counters();
}

bool Server::serving(const std::string& name) const {
  using grpc::health::v1::HealthCheckResponse;
  grpc::ClientContext context;
  limit_time(context);
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(name);
  HealthCheckResponse response;
  grpc::TemplatedGenericStub<grpc::health::v1::HealthCheckRequest, HealthCheckResponse> stub(channel_);
  grpc::CompletionQueue queue;
  const auto call = stub.PrepareUnaryCall(&context, "/grpc.health.v1.Health/Check", request, &queue);
  grpc::Status status;
  void* tag = nullptr;
  bool ok = false;
  call->StartCall();
  call->Finish(&response, &status, &tag);
  EXPECT_TRUE(queue.Next(&tag, &ok) && status.ok()) << name;
  return response.status() == HealthCheckResponse::SERVING;
}

std::string Server::wait() {
  waited_ = true;
  if (log_.wait_for(std::chrono::minutes(1)) == std::future_status::timeout) child_->kill();
  return child_->wait();
}

Stream::Stream(const Server& server, int client) : channel_(server.channel(client)) {
  limit_time(context_);
  stream_ = v1::RenderService::NewStub(channel_)->RenderStream(&context_);
}

Stream::Stream(const Server& server, const v1::RenderJob& job, int client, bool more_views) : Stream(server, client) {
  v1::RenderRequest request;
  *request.mutable_job() = job;
  request.set_more_views(more_views);
  stream_->Write(request);
}

Stream::~Stream() {
  if (finished_) return;
  cancel();
  rest();
}

void Stream::send_view(uint32_t width) {
  v1::RenderRequest request;
  request.mutable_view()->mutable_camera()->set_width(width);
  stream_->Write(request);
}

void Stream::send_part(const std::string& file, std::size_t offset, std::size_t count) {
  v1::RenderRequest request;
  request.mutable_chunk()->set_sha256(sha256(file));
  request.mutable_chunk()->set_size(file.size());
  request.mutable_chunk()->set_data(file.substr(offset, count));
  stream_->Write(request);
}

std::optional<std::string> Stream::next_frame() { return read_frame(*stream_); }

Outcome Stream::rest() {
  finished_ = true;
  return read_rest(*stream_);
}

}  // namespace offstage::test
