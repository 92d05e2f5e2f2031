#include "client/lib/render_call.h"

#include <fmt/format.h>
#include <grpcpp/channel.h>

#include <algorithm>
#include <random>
#include <utility>

#include "client/lib/address.h"

namespace offstage::client {
namespace {

Error broken(const std::string& what) { return {Reason::kInternal, "the server sent " + what}; }

std::string random_digits() {
  std::random_device chance;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", chance(), chance(), chance(), chance());
}

bool is_raw(const v1::Output& output) {
  return output.format() == v1::Output::NPY ||
         (output.format() == v1::Output::FORMAT_UNSPECIFIED && output.kind() > v1::Output::COLOR);
}

}  // namespace

RenderCall::RenderCall(Connection& connection, const std::string& request_id, bool inspects)
    : connection_(connection), channel_(connection.channel()) {
  connection.authorize(context_);
  context_.AddMetadata("x-request-id", request_id);
  context_.set_initial_metadata_corked(true);  // They go with the job, so nothing waits before cancel() can be called.
  const auto stub = v1::RenderService::NewStub(channel_);
  stream_ = inspects ? stub->Inspect(&context_) : stub->RenderStream(&context_);
}

RenderCall::~RenderCall() {
  if (finished_) return;
  cancel();
  (void)stream_->Finish();
}

bool RenderCall::upload(const v1::RenderRequest& request, const Assets& assets) {
  stream_->Write(request);  // When a write fails, the next read finds out why.
  const std::optional<v1::RenderResponse> missing = read(v1::RenderResponse::kMissing);
  if (!missing) return false;
  connection_.note_answer();
  assets.upload(missing->missing(), [&](v1::FileChunk& chunk) {
    v1::RenderRequest next;
    next.mutable_chunk()->Swap(&chunk);
    return stream_->Write(next);
  });
  if (!request.more_views()) end_views();
  return true;
}

std::vector<v1::ModelInfo> RenderCall::inspect(const v1::RenderRequest& request, const Assets& assets) {
  std::vector<v1::ModelInfo> models;
  if (!upload(request, assets)) return models;
  while (const std::optional<v1::RenderResponse> response = read(v1::RenderResponse::kModel)) {
    if (models.empty() || models.back().object() != response->model().object()) models.emplace_back();
    models.back().MergeFrom(response->model());
  }
  return models;
}

void RenderCall::offer_memory(v1::RenderRequest& request) {
  if (!stays_on_this_machine(connection_.address()) || std::ranges::none_of(request.job().outputs(), is_raw)) return;
  v1::SharedMemory& memory = *request.mutable_shared_memory();
  memory.set_name(random_digits());
  memory.set_secret(random_digits());
  offer_.emplace(memory.name(), memory.secret());
}

void RenderCall::copy_out(v1::OutputData& output) {
  if (!offer_ || !offer_->memory() || output.size() > kSharedBytes || output.shared_at() > kSharedBytes - output.size())
    throw broken("an output in memory that it has not shared");
  output.mutable_data()->assign(offer_->memory().get() + output.shared_at(), output.size());
  output.clear_shared_at();
  ++outputs_taken(offer_->memory());
}

std::optional<v1::JobStarted> RenderCall::start(v1::RenderRequest& request, const Assets& assets) {
  offer_memory(request);
  if (!upload(request, assets)) return std::nullopt;
  const std::optional<v1::RenderResponse> started = read(v1::RenderResponse::kStarted);
  return started ? std::optional(started->started()) : std::nullopt;
}

std::optional<v1::Frame> RenderCall::next_frame(const std::function<void(double)>& on_progress) {
  std::optional<v1::RenderResponse> response = read(v1::RenderResponse::kFrame, on_progress);
  if (!response) return std::nullopt;
  v1::Frame frame = std::move(*response->mutable_frame());
  for (v1::OutputData& output : *frame.mutable_outputs()) {
    if (output.has_shared_at()) copy_out(output);
  }
  for (uint32_t i = 0; i < frame.parts(); ++i) {
    response = read(v1::RenderResponse::kPart);
    if (!response) return std::nullopt;
    const v1::FramePart& part = response->part();
    frame.mutable_ids()->MergeFrom(part.ids());
    if (part.data().empty()) continue;
    if (part.output() >= static_cast<uint32_t>(frame.outputs_size())) throw broken("a part of no output");
    frame.mutable_outputs(static_cast<int>(part.output()))->mutable_data()->append(part.data());
  }
  for (const v1::OutputData& output : frame.outputs()) {
    if (output.data().size() != output.size()) throw broken("an output that is not of its stated size");
  }
  frame.clear_parts();
  return frame;
}

bool RenderCall::send(v1::View view) {
  v1::RenderRequest request;
  *request.mutable_view() = std::move(view);
  return stream_->Write(request);
}

bool RenderCall::send(const v1::ViewBatch& batch) {
  v1::RenderRequest request;
  *request.mutable_batch() = batch;
  return stream_->Write(request);
}

std::optional<Failure> RenderCall::finish() {
  finished_ = true;
  const grpc::Status status = stream_->Finish();
  if (status.ok()) return std::nullopt;
  Failure failure = connection_.failure_of(status);
  // A server that is stopping keeps its connections open, and would give the same answer until it had gone.
  if (failure.reported && failure.error.reason() == Reason::kUnavailable) connection_.abandon(channel_);
  return failure;
}

std::optional<v1::RenderResponse> RenderCall::read(v1::RenderResponse::ResponseCase kind,
                                                   const std::function<void(double)>& on_progress) {
  for (v1::RenderResponse response; stream_->Read(&response);) {
    if (response.response_case() == kind) return response;
    if (response.has_progress() && on_progress) {
      on_progress(response.progress().share());
    } else if (response.response_case() != v1::RenderResponse::RESPONSE_NOT_SET) {
      throw broken("a message out of order");
    }
  }
  return std::nullopt;
}

}  // namespace offstage::client
