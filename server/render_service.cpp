#include "server/render_service.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "offstage/v1/service.grpc.pb.h"
#include "proto/sha256.h"
#include "server/batch.h"
#include "server/call.h"
#include "server/cancellation.h"
#include "server/info.h"

namespace offstage::server {
namespace {

using StreamCall = Call<v1::RenderRequest, v1::RenderResponse>;
using PlainCall = Call<v1::RenderJob, v1::RenderResponse, grpc::ServerWriteReactor<v1::RenderResponse>>;

// Admits, counts and logs a job.
template <typename AnyCall, typename Body>
void run_job(Context& context, Visit visit, AnyCall& call, const Body& body) {
  JobCounters& counters = context.counters();
  ++counters.jobs;
  ++counters.active;
  try {
    visit.run([&] { call.admit(context.admission(), [&](const Ticket& ticket) { body(visit, ticket); }); });
    visit.metrics().observe_job(visit.age());
    visit.log("finished", visit.totals());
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

void upload(Intake& intake, StreamCall& call, std::chrono::seconds stall, Metrics& metrics) {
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
  if (needed) metrics.observe(Stage::kUpload, std::chrono::steady_clock::now() - start);
}

// Of a job whose assets have been taken out.
std::string identity_of(v1::RenderJob& spec, const Intake& intake) {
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
void render_job(Context& context, v1::RenderJob& spec, const Channel& channel,
                const std::function<void(Intake&)>& receive_files) {
  channel.visit.log("started", summary_of(spec));
  validate(spec);
  Intake intake(context.assets(), channel.ticket, spec, static_cast<bool>(channel.next_view));
  spec.clear_assets();
  Lease message(channel.ticket);
  message.add(spec.SpaceUsedLong());
  receive_files(intake);
  const auto job = channel.visit.metrics().timed(Stage::kImport, [&] {
    return std::make_shared<const Job>(spec, intake.finish(channel.cancelled), channel.cancelled);
  });
  render_batch(context, spec, job, identity_of(spec, intake), channel);
}

template <typename AnyCall>
Channel channel_of(AnyCall& call, Visit& visit, const Ticket& ticket) {
  return {.visit = visit,
          .ticket = ticket,
          .write = [&call](v1::RenderResponse response) { return call.write(std::move(response)); },
          .cancelled = [&call] { return call.cancelled(); }};
}

void render_stream(Context& context, StreamCall& call, Visit& visit, const Ticket& ticket) {
  const LoadOptions& load = context.options().load;
  std::optional<v1::RenderRequest> first = call.read(load.stall, "a job");
  if (!first) throw Error(call.cancelled() ? Reason::kCancelled : Reason::kInvalidJob, "the stream ended with no job");
  if (!first->has_job()) throw out_of_order("a job", *first);

  Channel channel = channel_of(call, visit, ticket);
  if (first->more_views()) {
    channel.next_view = [&]() -> std::optional<v1::View> {
      std::optional<v1::RenderRequest> request = call.read(load.idle, "the next view");
      if (!request) return std::nullopt;
      if (!request->has_view()) throw out_of_order("a view", *request);
      return std::move(*request->mutable_view());
    };
    channel.stop_reading = [&] { call.stop_reading(); };
  }
  render_job(context, *first->mutable_job(), channel,
             [&](Intake& intake) { upload(intake, call, load.stall, visit.metrics()); });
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
  RenderService(Context& context, Reception& reception) : context_(context), reception_(reception) {}

  grpc::ServerWriteReactor<v1::RenderResponse>* Render(grpc::CallbackServerContext* rpc,
                                                       const v1::RenderJob* job) override {
    // The request is this call's own, and taking it lets its inline assets go before the call ends.
    const auto spec = std::make_shared<v1::RenderJob>(std::move(*const_cast<v1::RenderJob*>(job)));
    return PlainCall::start(*rpc, context_.options().load.stall, [this, rpc, spec](PlainCall& call) {
      run_job(context_, Visit(reception_, *rpc, "job"), call, [&](Visit& visit, const Ticket& ticket) {
        render_job(context_, *spec, channel_of(call, visit, ticket), [](Intake&) {});
      });
    });
  }

  grpc::ServerBidiReactor<v1::RenderRequest, v1::RenderResponse>* RenderStream(
      grpc::CallbackServerContext* rpc) override {
    return StreamCall::start(*rpc, context_.options().load.stall, [this, rpc](StreamCall& call) {
      run_job(context_, Visit(reception_, *rpc, "job"), call,
              [&](Visit& visit, const Ticket& ticket) { render_stream(context_, call, visit, ticket); });
    });
  }

  grpc::Status GetInfo(grpc::ServerContext* rpc, const v1::InfoRequest* /*request*/, v1::ServerInfo* info) override {
    return status_of([&] { Visit(reception_, *rpc, "info").run([&] { *info = describe_server(context_); }); });
  }

 private:
  Context& context_;
  Reception& reception_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_render_service(Context& context, Reception& reception) {
  return std::make_unique<RenderService>(context, reception);
}

}  // namespace offstage::server
