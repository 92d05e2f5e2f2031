// The frames that one call takes from a caller's requests, prepared on several threads.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "renderer/frame/frame_group.h"

namespace offstage::frame {

class TakenFrames {
 public:
  using Prepare = std::function<std::unique_ptr<PreparedFrame>(const Request&)>;

  // It takes the first request, or throws, and then as many as would fit with it in one part. It stops before a later
  // one that fails, which can then fail in its turn. It starts by preparing `likely`.
  TakenFrames(std::span<const Request* const> requests, std::size_t likely, const Prepare& prepare, double part_seconds,
              const gpu::AdapterInfo& adapter);
  ~TakenFrames();
  TakenFrames(const TakenFrames&) = delete;
  TakenFrames& operator=(const TakenFrames&) = delete;

  bool keep_only_first();  // Returns whether there were more.
  uint64_t bytes() const;  // Of main memory, to draw and to encode them.

  // Small frames are one group. Larger ones go one after another, so that they can use the same targets.
  std::vector<FrameGroup> groups() const;

 private:
  uint64_t bytes_of(const PreparedFrame& frame) const;
  double share_of(PreparedFrame& frame, double part_seconds) const;

  const gpu::AdapterInfo& adapter_;
  const bool small_;
  std::vector<std::unique_ptr<PreparedFrame>> frames_;
};

}  // namespace offstage::frame
