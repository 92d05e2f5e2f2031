// A call has three threads: its own runs the window, one reads requests and imports, and the outbox's writes.
#include "server/rpc/preview_service.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/cancellation.h"
#include "offstage/v1/preview.grpc.pb.h"
#include "renderer/present/window_thread.h"
#include "server/preview/window.h"
#include "server/rpc/call.h"

namespace offstage::server {
namespace {

using PreviewCall = Call<v1::PreviewRequest, v1::PreviewResponse>;

constexpr std::size_t kMaxHeldRequests = 100'000;

// Takes the client's requests in order. Those that come during an upload are held until its job is there.
class RequestReader {
 public:
  RequestReader(Context& context, PreviewCall& call, const Ticket& ticket, PreviewOutbox& outbox, PreviewWindow& window)
      : context_(context), call_(call), ticket_(ticket), outbox_(outbox), window_(window) {}

  void run() {
    bool any = false;
    // Somebody may watch a window for as long as they like, but not leave its job half sent.
    const auto patience = [&] { return any && !upload_ ? std::chrono::seconds(0) : context_.options().load.stall; };
    while (std::optional<v1::PreviewRequest> request = call_.read(patience(), "a job or its files")) {
      any = true;
      const uint64_t serial = request->serial();
      guarded(serial, [&] { take({std::move(*request), present::Clock::now()}); });
      outbox_.wait_for_room();
    }
    if (call_.cancelled()) return;
    if (!any) window_.refuse({Reason::kInvalidJob, "the stream ended with no job"}, 0);
    if (upload_) advance([this] { finish_job(); });  // It says which file never came.
  }

 private:
  struct Upload {
    Upload(AssetStore& store, const Ticket& ticket, v1::RenderJob job, ArrivedRequest arrived)
        : spec(std::move(job)), intake(store, ticket, spec, AssetIntake::Scope::kMoreViews), rest(std::move(arrived)) {
      spec.clear_assets();
      for (std::string& hash : intake.missing()) received.emplace(std::move(hash), 0);
    }

    v1::RenderJob spec;
    AssetIntake intake;
    ArrivedRequest rest;                       // What came with the job.
    std::map<std::string, uint64_t> received;  // Bytes of each file that is not yet whole, by its hash.
  };

  template <typename Body>
  bool guarded(uint64_t serial, const Body& body) {
    try {
      body();
      return true;
    } catch (...) {
      window_.refuse(to_error(std::current_exception()), serial);
      return false;
    }
  }

  // A step of the upload. If it fails, the job is dropped, and what was held changes the last one.
  template <typename Body>
  void advance(const Body& body) {
    if (guarded(upload_->rest.request.serial(), body)) return;
    upload_.reset();
    for (const ArrivedRequest& arrived : take_held()) window_.apply(arrived);
  }

  std::vector<ArrivedRequest> take_held() {
    held_memory_.reset();
    return std::exchange(held_, {});
  }

  void take(ArrivedRequest arrived) {
    const v1::PreviewRequest& request = arrived.request;
    if (request.has_chunk()) {
      take_chunk(request);
    } else if (request.has_job()) {
      start_job(std::move(arrived));
    } else if (!upload_) {
      window_.apply(arrived);
    } else if (request.action() == v1::PreviewRequest::CLOSE) {
      window_.close();
    } else {
      const Field root;
      (root / "the upload").count(held_.size() + 1, kMaxHeldRequests, "requests waiting for it");
      if (!held_memory_) held_memory_.emplace(ticket_);
      held_memory_->add(request.SpaceUsedLong());
      held_.push_back(std::move(arrived));
    }
  }

  void start_job(ArrivedRequest arrived) {
    v1::RenderJob spec = std::move(*arrived.request.mutable_job());
    arrived.request.clear_job();
    spec.clear_outputs();
    spec.clear_frames();
    validate(spec);
    check_request(arrived.request, std::max(spec.views_size(), 1));
    auto upload = std::make_unique<Upload>(context_.assets(), ticket_, std::move(spec), std::move(arrived));

    // Of a job that was overtaken, and of the changes to it, the settings still count.
    if (upload_) held_.insert(held_.begin(), std::move(upload_->rest));
    for (ArrivedRequest& earlier : held_) earlier.request.clear_change();
    overtaken_ = held_.size();
    upload_ = std::move(upload);

    v1::PreviewResponse response;
    v1::MissingFiles& missing = *response.mutable_missing();
    for (const std::string& hash : upload_->intake.missing()) missing.add_sha256(*asked_for_.insert(hash).first);
    outbox_.send(std::move(response));
    if (upload_->intake.complete()) advance([this] { finish_job(); });
  }

  void take_chunk(const v1::PreviewRequest& request) {
    if (request.has_job() || request.has_change() || request.has_settings() ||
        request.action() != v1::PreviewRequest::ACTION_UNSPECIFIED) {
      throw Error(Reason::kInvalidJob, "a request has a chunk and other fields, but a chunk must come alone");
    }
    const v1::FileChunk& chunk = request.chunk();
    // The client may still be sending the files of a job that has failed or been replaced.
    const bool late = chunk.sha256().empty() || asked_for_.contains(chunk.sha256());
    if (!upload_) {
      if (late) return;
      throw Error(Reason::kInvalidJob, "the stream has a chunk, but the server is not waiting for a file");
    }
    advance([&] {
      if (chunk.sha256().empty()) throw Error(Reason::kCancelled, "the client gave up sending the job's files");
      if (late && !upload_->received.contains(chunk.sha256())) return;
      upload_->intake.receive(chunk, context_.options().load.stall);
      uint64_t& received = upload_->received[chunk.sha256()];
      received += chunk.data().size();
      if (received == chunk.size()) upload_->received.erase(chunk.sha256());
      if (upload_->intake.complete()) finish_job();
    });
  }

  void finish_job() {
    JobAssets assets = upload_->intake.finish([this] { return window_.closed(); });
    PreviewScene scene(upload_->spec, std::move(assets), context_.gpu().info(),
                       [&call = call_] { return call.cancelled(); });
    const uint64_t serial = upload_->rest.request.serial();
    held_.insert(held_.begin() + static_cast<std::ptrdiff_t>(overtaken_), std::move(upload_->rest));
    upload_.reset();
    showing_ = ticket_.work();
    window_.load(std::move(scene), serial, take_held());
  }

  Context& context_;
  PreviewCall& call_;
  const Ticket& ticket_;
  PreviewOutbox& outbox_;
  PreviewWindow& window_;

  Ticket::Work showing_;  // An open window is never idle.
  std::unique_ptr<Upload> upload_;
  std::vector<ArrivedRequest> held_;
  std::optional<Lease> held_memory_;
  std::size_t overtaken_ = 0;  // How many of those came before the job.
  std::set<std::string> asked_for_;
};

void preview(Context& context, PreviewCall& call, const Ticket& ticket) {
  // A server with no display says so before anything is uploaded.
  const auto desktop = present::WindowThread::acquire();
  std::shared_ptr<frame::Renderer> renderer;  // Before the outbox, which uses it.
  // A window has no end to wait for, and one that shows a still picture would never find its device lost.
  const auto ended = [&] {
    if (context.admission().closed()) call.abort({Reason::kUnavailable, "the server is stopping"});
    if (renderer->condition() == frame::Condition::kLost)
      call.abort({Reason::kDeviceLost, "the window's device was lost"});
    return call.cancelled();
  };
  PreviewOutbox outbox([&](const v1::PreviewResponse& response) { return call.write(response); });
  PreviewWindow window(outbox, {context.quarantine(), ticket.client(), [&call] { return call.cancelled(); }}, ended);
  const std::jthread reading([&](const std::stop_token& stop) {
    const std::stop_callback on_stop(stop, [&] {
      window.close();
      call.stop_reading();
    });
    RequestReader(context, call, ticket, outbox, window).run();
  });
  renderer = context.gpu().get();
  window.run(*renderer);
  if (call.cancelled()) throw cancellation();
}

class PreviewService final : public v1::PreviewService::CallbackService {
 public:
  PreviewService(Context& context, CallRecorder& recorder) : context_(context), recorder_(recorder) {}

  grpc::ServerBidiReactor<v1::PreviewRequest, v1::PreviewResponse>* Preview(grpc::CallbackServerContext* rpc) override {
    return PreviewCall::start(*rpc, context_.options().load.stall, [this, rpc](PreviewCall& call) {
      CallRecord record = record_of(recorder_, *rpc, "preview");
      record.run([&] {
        record.log("started");
        call.admit(context_.admission(), [&](const Ticket& ticket) { preview(context_, call, ticket); });
        record.log("finished", {{"seconds", record.age().count()}});
      });
    });
  }

 private:
  Context& context_;
  CallRecorder& recorder_;
};

}  // namespace

std::unique_ptr<grpc::Service> make_preview_service(Context& context, CallRecorder& recorder) {
  return std::make_unique<PreviewService>(context, recorder);
}

}  // namespace offstage::server
