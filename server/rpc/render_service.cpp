#include "server/rpc/render_service.h"

#include <fmt/format.h>

#include <chrono>

#include "common/cancellation.h"
#include "offstage/v1/service.grpc.pb.h"
#include "server/observe/info.h"
#include "server/rpc/call.h"
#include "server/run/jobs.h"

namespace offstage::server {
namespace {

using StreamCall = Call<v1::RenderRequest, v1::RenderResponse>;
using PlainCall = Call<v1::RenderJob, v1::RenderResponse>;
using InfoCall = Call<v1::InfoRequest, v1::ServerInfo>;

template <typename AnyCall, typename Body>
void run_job(Context& context, CallRecord record, AnyCall& call, const Body& body) {
  count_job(context, record,
            [&] { call.admit(context.admission(), [&](const Ticket& ticket) { body(record, ticket); }); });
}

Error out_of_order(std::string_view expected, const v1::RenderRequest& request) {
  const char* got = request.has_job()     ? "a job"
                    : request.has_chunk() ? "a chunk"
                    : request.has_batch() ? "a batch"
                    : request.has_view()  ? "a view"
                                          : "an empty message";
  return {Reason::kInvalidJob, fmt::format("the stream has {} where it needs {}", got, expected)};
}

void upload(AssetIntake& intake, StreamCall& call, std::chrono::seconds stall, Metrics& metrics) {
  const auto start = std::chrono::steady_clock::now();
  const bool needed = !intake.complete();
  v1::RenderResponse response;
  v1::MissingFiles& missing = *response.mutable_missing();
  for (std::string& hash : intake.missing()) missing.add_sha256(std::move(hash));
  call.write(std::move(response));
  while (!intake.complete()) {
    const std::optional<v1::RenderRequest> request = call.read(stall, "the rest of a file");
    if (!request) break;
    if (!request->has_chunk()) throw out_of_order("the chunks of the files that the server is missing", *request);
    intake.receive(request->chunk(), stall);
  }
  if (call.cancelled()) throw cancellation();
  if (needed) metrics.observe(Phase::kUpload, std::chrono::steady_clock::now() - start);
}

template <typename AnyCall>
ClientStream client_of(AnyCall& call, CallRecord& record, const Ticket& ticket) {
  return {.record = record,
          .ticket = ticket,
          .write = [&call](v1::RenderResponse response) { return call.write(std::move(response)); },
          .cancelled = [&call] { return call.cancelled(); }};
}

v1::RenderRequest first_request(StreamCall& call, std::chrono::seconds patience) {
  std::optional<v1::RenderRequest> first = call.read(patience, "a job");
  if (!first) throw Error(call.cancelled() ? Reason::kCancelled : Reason::kInvalidJob, "the stream ended with no job");
  if (!first->has_job()) throw out_of_order("a job", *first);
  return std::move(*first);
}

void inspect_stream(Context& context, StreamCall& call, CallRecord& record, const Ticket& ticket) {
  const std::chrono::seconds stall = context.options().load.stall;
  v1::RenderRequest first = first_request(call, stall);
  inspect_job(context, *first.mutable_job(), client_of(call, record, ticket), [&](AssetIntake& intake) {
    upload(intake, call, stall, record.metrics());
    call.expect_close();
  });
}

void render_stream(Context& context, StreamCall& call, CallRecord& record, const Ticket& ticket) {
  const LoadOptions& load = context.options().load;
  v1::RenderRequest first = first_request(call, load.stall);
  ClientStream client = client_of(call, record, ticket);
  client.wants_progress = first.report_progress();
  if (first.has_shared_memory()) client.shared_memory = &first.shared_memory();
  if (first.more_views()) {
    client.next_request = [&] {
      std::optional<v1::RenderRequest> request = call.read(load.idle, "the next view");
      if (request && !request->has_view() && !request->has_batch()) throw out_of_order("a view", *request);
      return request;
    };
    client.arrives_within = [&](std::chrono::microseconds time) { return call.arrives_within(time); };
    client.stop_reading = [&] { call.stop_reading(); };
  }
  render_job(context, *first.mutable_job(), client, [&](AssetIntake& intake) {
    upload(intake, call, load.stall, record.metrics());
    if (!first.more_views()) call.expect_close();
  });
}

template <typename Request, typename Response>
Request only_request(Call<Request, Response>& call, std::chrono::seconds patience) {
  std::optional<Request> request = call.read(patience, "the request");
  if (call.cancelled()) throw cancellation();
  if (!request) throw Error(Reason::kInvalidJob, "the call has no request, or one that cannot be read");
  call.expect_close();
  return std::move(*request);
}

// gRPC reads the whole request of a method that has only one before the method runs, and so before the token is
// checked. On the wire such a method is a stream of one message, so every method is served as a stream.
class RenderService final : public grpc::Service {
 public:
  RenderService(Context& context, CallRecorder& recorder) : context_(context), recorder_(recorder) {
    add("/offstage.v1.RenderService/Render", &RenderService::render);
    add("/offstage.v1.RenderService/RenderStream", &RenderService::stream);
    add("/offstage.v1.RenderService/Inspect", &RenderService::inspect);
    add("/offstage.v1.RenderService/GetInfo", &RenderService::info);
  }

 private:
  using Rpc = grpc::CallbackServerContext;

  template <typename Request, typename Response>
  void add(const char* name, void (RenderService::*body)(Rpc&, Call<Request, Response>&)) {
    using AnyCall = Call<Request, Response>;
    const auto start = [this, body](Rpc* rpc) {
      return AnyCall::start(*rpc, stall(), [this, body, rpc](AnyCall& call) { (this->*body)(*rpc, call); });
    };
    AddMethod(new grpc::internal::RpcServiceMethod(name, grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
    MarkMethodCallback(methods_added_++, new grpc::internal::CallbackBidiHandler<Request, Response>(start));
  }

  void render(Rpc& rpc, PlainCall& call) {
    run_job(context_, record_of(recorder_, rpc, "job"), call, [&](CallRecord& record, const Ticket& ticket) {
      v1::RenderJob spec = only_request(call, stall());
      render_job(context_, spec, client_of(call, record, ticket), [](AssetIntake&) {});
    });
  }

  void stream(Rpc& rpc, StreamCall& call) {
    run_job(context_, record_of(recorder_, rpc, "job"), call,
            [&](CallRecord& record, const Ticket& ticket) { render_stream(context_, call, record, ticket); });
  }

  void inspect(Rpc& rpc, StreamCall& call) {
    run_job(context_, record_of(recorder_, rpc, "inspection"), call,
            [&](CallRecord& record, const Ticket& ticket) { inspect_stream(context_, call, record, ticket); });
  }

  void info(Rpc& rpc, InfoCall& call) {
    record_of(recorder_, rpc, "info").run([&] {
      only_request(call, stall());
      call.write(describe_server(context_));
    });
  }

  std::chrono::seconds stall() const { return context_.options().load.stall; }

  int methods_added_ = 0;
  Context& context_;
  CallRecorder& recorder_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_render_service(Context& context, CallRecorder& recorder) {
  return std::make_unique<RenderService>(context, recorder);
}

}  // namespace offstage::server
