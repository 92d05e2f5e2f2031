// One call of RenderStream or Inspect: one try at a job.
#pragma once

#include <grpcpp/client_context.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/lib/assets.h"
#include "client/lib/connection.h"
#include "offstage/v1/service.grpc.pb.h"
#include "proto/shared_memory.h"

namespace offstage::client {

// One thread may read while another writes, and any may cancel. A read that gives nothing means that the call is over.
class RenderCall {
 public:
  RenderCall(Connection& connection, const std::string& request_id, bool inspects = false);
  ~RenderCall();
  RenderCall(const RenderCall&) = delete;
  RenderCall& operator=(const RenderCall&) = delete;

  // Sends the job, and the files that the server lacks. It sets the request's shared memory.
  std::optional<v1::JobStarted> start(v1::RenderRequest& request, const Assets& assets);
  // The same for Inspect. It is whole only if the call then ends well.
  std::vector<v1::ModelInfo> inspect(const v1::RenderRequest& request, const Assets& assets);
  // With its parts joined. A frame that is cut short is dropped.
  std::optional<v1::Frame> next_frame(const std::function<void(double)>& on_progress);

  bool send(v1::View view);
  bool send(const v1::ViewBatch& batch);
  void end_views() { stream_->WritesDone(); }
  void cancel() { context_.TryCancel(); }

  // Once reading has given nothing, and nobody is writing. Nothing if the call ended well.
  std::optional<Failure> finish();

 private:
  bool upload(const v1::RenderRequest& request, const Assets& assets);
  void offer_memory(v1::RenderRequest& request);
  void copy_out(v1::OutputData& output);
  std::optional<v1::RenderResponse> read(v1::RenderResponse::ResponseCase kind,
                                         const std::function<void(double)>& on_progress = {});

  Connection& connection_;
  std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::RenderRequest, v1::RenderResponse>> stream_;
  std::optional<MemoryOffer> offer_;
  bool finished_ = false;
};

}  // namespace offstage::client
