#include "server/rpc/render_service.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "offstage/v1/service.grpc.pb.h"
#include "proto/sha256.h"
#include "server/load/cancellation.h"
#include "server/observe/info.h"
#include "server/rpc/call.h"
#include "server/run/batch.h"

namespace offstage::server {
namespace {

using StreamCall = Call<v1::RenderRequest, v1::RenderResponse>;
using PlainCall = Call<v1::RenderJob, v1::RenderResponse, grpc::ServerWriteReactor<v1::RenderResponse>>;

// Admits, counts and logs a job.
template <typename AnyCall, typename Body>
void run_job(Context& context, CallRecord record, AnyCall& call, const Body& body) {
  JobCounters& counters = context.counters();
  ++counters.jobs;
  ++counters.active;
  try {
    record.run([&] { call.admit(context.admission(), [&](const Ticket& ticket) { body(record, ticket); }); });
    record.metrics().observe_job(record.age());
    record.log("finished", record.totals());
    --counters.active;
  } catch (...) {
    if (to_error(std::current_exception()).reason() != Reason::kCancelled) ++counters.failed;
    --counters.active;
    throw;
  }
}

// Enough to tell which job was there if the process dies.
LogFields summary_of(const v1::RenderJob& spec) {
  LogFields fields{{"objects", static_cast<uint64_t>(spec.objects_size())}};
  const auto first = std::ranges::find_if(spec.objects(), &v1::Object::has_model);
  if (first != spec.objects().end()) fields.push_back({"model", first->model()});
  if (!spec.frames().empty()) fields.push_back({"first_frame", uint64_t{spec.frames(0).first()}});
  return fields;
}

Error out_of_order(std::string_view expected, const v1::RenderRequest& request) {
  const char* got = request.has_job()     ? "a job"
                    : request.has_chunk() ? "a chunk"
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

// Of a job whose assets have been taken out.
std::string identity_of(v1::RenderJob& spec, const AssetIntake& intake) {
  v1::RenderJob aside;
  const auto swap = [&] {
    aside.mutable_views()->Swap(spec.mutable_views());
    aside.mutable_frames()->Swap(spec.mutable_frames());
  };
  swap();
  std::string identity = sha256(intake.identity() + spec.SerializeAsString());
  swap();
  return identity;
}

// `receive_files` is for those that are not inline.
void render_job(Context& context, v1::RenderJob& spec, const ClientStream& client,
                const std::function<void(AssetIntake&)>& receive_files) {
  client.record.log("started", summary_of(spec));
  validate(spec);
  AssetIntake intake(context.assets(), client.ticket, spec, static_cast<bool>(client.next_view));
  spec.clear_assets();
  Lease message(client.ticket);
  message.add(spec.SpaceUsedLong());
  receive_files(intake);
  const auto job = client.record.metrics().timed(Phase::kImport, [&] {
    return std::make_shared<const Job>(spec, intake.finish(client.cancelled), client.cancelled);
  });
  render_batch(context, spec, job, identity_of(spec, intake), client);
}

template <typename AnyCall>
ClientStream client_of(AnyCall& call, CallRecord& record, const Ticket& ticket) {
  return {.record = record,
          .ticket = ticket,
          .write = [&call](v1::RenderResponse response) { return call.write(std::move(response)); },
          .cancelled = [&call] { return call.cancelled(); }};
}

void render_stream(Context& context, StreamCall& call, CallRecord& record, const Ticket& ticket) {
  const LoadOptions& load = context.options().load;
  std::optional<v1::RenderRequest> first = call.read(load.stall, "a job");
  if (!first) throw Error(call.cancelled() ? Reason::kCancelled : Reason::kInvalidJob, "the stream ended with no job");
  if (!first->has_job()) throw out_of_order("a job", *first);

  ClientStream client = client_of(call, record, ticket);
  if (first->more_views()) {
    client.next_view = [&]() -> std::optional<v1::View> {
      std::optional<v1::RenderRequest> request = call.read(load.idle, "the next view");
      if (!request) return std::nullopt;
      if (!request->has_view()) throw out_of_order("a view", *request);
      return std::move(*request->mutable_view());
    };
    client.stop_reading = [&] { call.stop_reading(); };
  }
  render_job(context, *first->mutable_job(), client,
             [&](AssetIntake& intake) { upload(intake, call, load.stall, record.metrics()); });
}

template <typename Body>
grpc::Status status_of(Body body) {
  try {
    body();
    return grpc::Status::OK;
  } catch (...) {
    return to_status(to_error(std::current_exception()));
  }
}

using ServiceBase = v1::RenderService::WithCallbackMethod_Render<
    v1::RenderService::WithCallbackMethod_RenderStream<v1::RenderService::Service>>;

class RenderService final : public ServiceBase {
 public:
  RenderService(Context& context, CallRecorder& recorder) : context_(context), recorder_(recorder) {}

  grpc::ServerWriteReactor<v1::RenderResponse>* Render(grpc::CallbackServerContext* rpc,
                                                       const v1::RenderJob* job) override {
    // The request is this call's own, and taking it lets its inline assets go before the call ends.
    const auto spec = std::make_shared<v1::RenderJob>(std::move(*const_cast<v1::RenderJob*>(job)));
    return PlainCall::start(*rpc, context_.options().load.stall, [this, rpc, spec](PlainCall& call) {
      run_job(context_, CallRecord(recorder_, *rpc, "job"), call, [&](CallRecord& record, const Ticket& ticket) {
        render_job(context_, *spec, client_of(call, record, ticket), [](AssetIntake&) {});
      });
    });
  }

  grpc::ServerBidiReactor<v1::RenderRequest, v1::RenderResponse>* RenderStream(
      grpc::CallbackServerContext* rpc) override {
    return StreamCall::start(*rpc, context_.options().load.stall, [this, rpc](StreamCall& call) {
      run_job(context_, CallRecord(recorder_, *rpc, "job"), call,
              [&](CallRecord& record, const Ticket& ticket) { render_stream(context_, call, record, ticket); });
    });
  }

  grpc::Status GetInfo(grpc::ServerContext* rpc, const v1::InfoRequest* /*request*/, v1::ServerInfo* info) override {
    return status_of([&] { CallRecord(recorder_, *rpc, "info").run([&] { *info = describe_server(context_); }); });
  }

 private:
  Context& context_;
  CallRecorder& recorder_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_render_service(Context& context, CallRecorder& recorder) {
  return std::make_unique<RenderService>(context, recorder);
}

}  // namespace offstage::server
