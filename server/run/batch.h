// A job's frames: drawn on one thread, encoded on a pool and sent on another thread, all at once.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "offstage/v1/service.pb.h"
#include "server/context.h"
#include "server/job/job.h"
#include "server/observe/call_record.h"

namespace offstage::server {

// The client's end of a call.
struct ClientStream {
  CallRecord& record;
  const Ticket& ticket;
  std::function<bool(v1::RenderResponse)> write;  // False if the client has gone.
  std::function<bool()> cancelled;
  bool wants_progress = false;
  const v1::SharedMemory* shared_memory = nullptr;
  // These are empty unless more views follow the job's own. The first gives a view or a batch, at once if the second
  // has said that it has arrived. The third makes it give nothing, even as it waits.
  std::function<std::optional<v1::RenderRequest>()> next_request;
  std::function<bool(std::chrono::microseconds)> arrives_within;
  std::function<void()> stop_reading;
};

// Sends `started` and then the frames.
void render_batch(Context& context, const v1::RenderJob& spec, const std::shared_ptr<const Job>& job,
                  const ClientStream& client);

}  // namespace offstage::server
