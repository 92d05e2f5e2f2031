#include "client/lib/client.h"

#include <fmt/core.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <mutex>
#include <thread>
#include <utility>

#include "offstage/v1/service.grpc.pb.h"
#include "proto/status.h"

namespace offstage::client {
namespace {

std::shared_ptr<grpc::Channel> open_channel(const std::string& address) {
  grpc::ChannelArguments arguments;
  for (const std::string_view loopback : {"ipv4:127.", "127.", "localhost:", "[::1]:"}) {
    if (address.starts_with(loopback)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // A proxy cannot reach it.
  }
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace

class FrameStream::Call {
 public:
  explicit Call(const Client& client)
      : client_(client), stub_(v1::RenderService::NewStub(client.channel())), stream_(stub_->RenderStream(&context_)) {}

  ~Call() {
    if (finished_) return;
    context_.TryCancel();
    if (writer_.joinable()) writer_.join();
    (void)stream_->Finish();
  }

  void start(v1::RenderJob job, const Assets& assets, RenderOptions options) {
    v1::RenderRequest request;
    *request.mutable_job() = std::move(job);
    request.set_more_views(options.interactive || options.next_view);
    stream_->Write(request);  // When a write fails, the next read finds out why.

    assets.upload(expect(v1::RenderResponse::kMissing).missing(), [&](v1::FileChunk& chunk) {
      v1::RenderRequest next;
      next.mutable_chunk()->Swap(&chunk);
      return stream_->Write(next);
    });
    if (!request.more_views()) end_views();
    started = expect(v1::RenderResponse::kStarted).started();
    if (options.next_view) writer_ = std::thread([this, next_view = std::move(options.next_view)] { feed(next_view); });
  }

  std::optional<v1::Frame> next() {
    std::optional<v1::RenderResponse> response = read(v1::RenderResponse::kFrame);
    if (!response) return std::nullopt;
    v1::Frame frame = std::move(*response->mutable_frame());
    for (uint32_t i = 0; i < frame.parts(); ++i) {
      const v1::RenderResponse more = expect(v1::RenderResponse::kPart);
      frame.mutable_ids()->MergeFrom(more.part().ids());
      if (more.part().data().empty()) continue;
      if (more.part().output() >= static_cast<uint32_t>(frame.outputs_size())) throw broken("a part of no output");
      frame.mutable_outputs(static_cast<int>(more.part().output()))->mutable_data()->append(more.part().data());
    }
    for (const v1::OutputData& output : frame.outputs()) {
      if (output.data().size() != output.size()) throw broken("an output that is not of its stated size");
    }
    frame.clear_parts();
    for (std::string& warning : warnings) frame.add_warnings(std::move(warning));
    warnings.clear();
    return frame;
  }

  bool send(const v1::View& view) {
    v1::RenderRequest request;
    *request.mutable_view() = view;
    const std::lock_guard lock(write_mutex_);
    return !views_ended_ && stream_->Write(request);
  }

  void end_views() {
    const std::lock_guard lock(write_mutex_);
    if (!std::exchange(views_ended_, true)) stream_->WritesDone();
  }

  void cancel() { context_.TryCancel(); }

  v1::JobStarted started;
  std::vector<std::string> warnings;  // The client's own, which go with the first frame.

 private:
  static Error broken(std::string_view what) { return {Reason::kInternal, fmt::format("the server sent {}", what)}; }

  void feed(const std::function<std::optional<v1::View>()>& next_view) {
    try {
      for (std::optional<v1::View> view = next_view(); view && send(*view);) view = next_view();
      end_views();
    } catch (...) {
      writer_failure_ = std::current_exception();
      cancel();
    }
  }

  // The next response of this kind, or nothing if the call ends well first.
  std::optional<v1::RenderResponse> read(v1::RenderResponse::ResponseCase kind) {
    if (finished_) return std::nullopt;
    for (v1::RenderResponse response; stream_->Read(&response);) {
      if (response.response_case() == kind) return response;
      if (response.response_case() != v1::RenderResponse::RESPONSE_NOT_SET) throw broken("a message out of order");
    }
    finished_ = true;
    if (writer_.joinable()) writer_.join();
    {
      const std::lock_guard lock(write_mutex_);
      views_ended_ = true;
    }
    const grpc::Status status = stream_->Finish();
    if (writer_failure_) std::rethrow_exception(writer_failure_);
    client_.throw_if_failed(status);
    return std::nullopt;
  }

  v1::RenderResponse expect(v1::RenderResponse::ResponseCase kind) {
    std::optional<v1::RenderResponse> response = read(kind);
    if (!response) throw broken("only part of its answer");
    return std::move(*response);
  }

  Client client_;
  std::unique_ptr<v1::RenderService::Stub> stub_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::RenderRequest, v1::RenderResponse>> stream_;
  bool finished_ = false;
  std::mutex write_mutex_;
  bool views_ended_ = false;
  std::exception_ptr writer_failure_;
  std::thread writer_;
};

FrameStream::FrameStream(std::unique_ptr<Call> call) : call_(std::move(call)) {}
FrameStream::FrameStream(FrameStream&&) noexcept = default;
FrameStream& FrameStream::operator=(FrameStream&&) noexcept = default;
FrameStream::~FrameStream() = default;

const v1::JobStarted& FrameStream::started() const { return call_->started; }
std::optional<v1::Frame> FrameStream::next() { return call_->next(); }
void FrameStream::send(const v1::View& view) { call_->send(view); }
void FrameStream::end_views() { call_->end_views(); }
void FrameStream::cancel() { call_->cancel(); }

Client::Client(const std::string& address) : address_(address), channel_(open_channel(address)) {}

Client::Client(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

Client Client::local(const LocalServerOptions& options) {
  auto server = std::make_shared<LocalServer>(options);
  Client client(open_channel("ipv4:" + server->address()));
  client.address_ = server->address();
  client.server_ = std::move(server);
  return client;
}

v1::ServerInfo Client::info() const {
  grpc::ClientContext context;
  v1::ServerInfo info;
  throw_if_failed(v1::RenderService::NewStub(channel_)->GetInfo(&context, {}, &info));
  return info;
}

FrameStream Client::render(v1::RenderJob job, RenderOptions options) const {
  Assets own;
  std::vector<std::string> warnings;
  if (options.assets == nullptr) warnings = own.attach(job);
  const Assets& assets = options.assets != nullptr ? *options.assets : own;
  auto call = std::make_unique<FrameStream::Call>(*this);
  call->warnings = std::move(warnings);
  call->start(std::move(job), assets, std::move(options));
  return FrameStream(std::move(call));
}

void Client::throw_if_failed(const grpc::Status& status) const {
  if (status.ok()) return;
  if (const std::optional<Error> error = reported_error(status)) throw Error(*error);
  const std::string server = address_.empty() ? "the server" : "the server at " + address_;
  switch (status.error_code()) {
    case grpc::StatusCode::CANCELLED:
      throw Error(Reason::kCancelled, "the call was cancelled");
    case grpc::StatusCode::RESOURCE_EXHAUSTED:
      throw Error(Reason::kLimitExceeded, status.error_message());
    case grpc::StatusCode::UNIMPLEMENTED:
      throw Error(Reason::kUnavailable, fmt::format("{} does not offer this Offstage call", server));
    default:
      break;
  }
  if (const std::string obituary = server_ ? server_->obituary() : ""; !obituary.empty()) {
    throw Error(Reason::kUnavailable, obituary);
  }
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE) {
    throw Error(Reason::kUnavailable, fmt::format("cannot reach {}: {}", server, status.error_message()));
  }
  throw Error(Reason::kInternal, fmt::format("the call to {} failed with gRPC status {}: {}", server,
                                             static_cast<int>(status.error_code()), status.error_message()));
}

}  // namespace offstage::client
