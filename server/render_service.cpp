#include "server/render_service.h"

#include <fmt/format.h>

#include <chrono>

#include "offstage/v1/service.grpc.pb.h"
#include "server/batch.h"
#include "server/call.h"
#include "server/info.h"
#include "server/log.h"

namespace offstage::server {
namespace {

using StreamCall = Call<v1::RenderRequest, v1::RenderResponse>;

// Counts and logs a job. `body` returns the number of frames that it sent.
void run_job(Context& context, const std::function<uint32_t()>& body) {
  JobCounters& counters = context.counters();
  const uint64_t number = ++counters.jobs;
  const auto start = std::chrono::steady_clock::now();
  ++counters.active;
  try {
    const uint32_t frames = body();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    log_info(fmt::format("job {}: {} frame{} in {:.3f} s", number, frames, frames == 1 ? "" : "s", seconds.count()));
    --counters.active;
  } catch (...) {
    const Error error = to_error(std::current_exception());
    if (error.reason() != Reason::kCancelled) ++counters.failed;
    --counters.active;
    log_info(fmt::format("job {}: {}: {}", number, reason_name(error.reason()), error.what()));
    throw;
  }
}

Error out_of_order(std::string_view expected, const v1::RenderRequest& request) {
  const char* got = request.has_job()     ? "a job"
                    : request.has_chunk() ? "a chunk"
                    : request.has_view()  ? "a view"
                                          : "an empty message";
  return {Reason::kInvalidJob, fmt::format("the stream has {} where it needs {}", got, expected)};
}

void upload(Intake& intake, StreamCall& call) {
  v1::RenderResponse response;
  v1::MissingFiles& missing = *response.mutable_missing();
  for (std::string& hash : intake.missing()) missing.add_sha256(std::move(hash));
  call.write(response);
  while (!intake.complete()) {
    const std::optional<v1::RenderRequest> request = call.read();
    if (!request) break;
    if (!request->has_chunk()) throw out_of_order("the chunks of the files that the server is missing", *request);
    intake.receive(request->chunk());
  }
  if (call.cancelled()) throw Error(Reason::kCancelled, "the call was cancelled");
}

uint32_t render_stream(Context& context, StreamCall& call) {
  std::optional<v1::RenderRequest> first = call.read();
  if (!first) throw Error(call.cancelled() ? Reason::kCancelled : Reason::kInvalidJob, "the stream ended with no job");
  if (!first->has_job()) throw out_of_order("a job", *first);
  v1::RenderJob& spec = *first->mutable_job();
  validate(spec);

  Channel channel{.write = [&](const v1::RenderResponse& response) { return call.write(response); },
                  .cancelled = [&] { return call.cancelled(); }};
  if (first->more_views()) {
    channel.next_view = [&]() -> std::optional<v1::View> {
      std::optional<v1::RenderRequest> request = call.read();
      if (!request) return std::nullopt;
      if (!request->has_view()) throw out_of_order("a view", *request);
      return std::move(*request->mutable_view());
    };
    channel.stop_reading = [&] { call.stop_reading(); };
  }

  Intake intake(context.assets(), spec, first->more_views());
  spec.clear_assets();
  upload(intake, call);
  return render_batch(context, spec, std::make_shared<const Job>(spec, intake.finish(channel.cancelled)), channel);
}

uint32_t render_plain(Context& context, const v1::RenderJob& spec, const Channel& channel) {
  validate(spec);
  Intake intake(context.assets(), spec);
  return render_batch(context, spec, std::make_shared<const Job>(spec, intake.finish(channel.cancelled)), channel);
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

class RenderService final : public v1::RenderService::WithCallbackMethod_RenderStream<v1::RenderService::Service> {
 public:
  explicit RenderService(Context& context) : context_(context) {}

  grpc::Status Render(grpc::ServerContext* call, const v1::RenderJob* job,
                      grpc::ServerWriter<v1::RenderResponse>* writer) override {
    const Channel channel{.write = [&](const v1::RenderResponse& response) { return writer->Write(response); },
                          .cancelled = [&] { return call->IsCancelled(); }};
    return status_of([&] { run_job(context_, [&] { return render_plain(context_, *job, channel); }); });
  }

  grpc::ServerBidiReactor<v1::RenderRequest, v1::RenderResponse>* RenderStream(
      grpc::CallbackServerContext* /*call*/) override {
    return StreamCall::start(
        [this](StreamCall& call) { run_job(context_, [&] { return render_stream(context_, call); }); });
  }

  grpc::Status GetInfo(grpc::ServerContext* /*call*/, const v1::InfoRequest* /*request*/,
                       v1::ServerInfo* info) override {
    return status_of([&] { *info = describe_server(context_); });
  }

 private:
  Context& context_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_render_service(Context& context) {
  return std::make_unique<RenderService>(context);
}

}  // namespace offstage::server
