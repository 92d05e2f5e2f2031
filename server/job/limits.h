// The limits on a job. Those on one model are import::Limits, and those on decoding it sandbox::Caps.
#pragma once

#include <cstddef>
#include <cstdint>

namespace offstage::server {

inline constexpr uint32_t kJobVersion = 1;

// Those that the server's options set.
struct JobLimits {
  uint64_t message_bytes = uint64_t{512} << 20;
  uint64_t upload_bytes = uint64_t{8} << 30;
  uint64_t held_bytes = uint64_t{32} << 30;  // What admission counts.
  uint32_t objects = 1'000'000;
  uint32_t views = 100'000'000;
  uint32_t frames = 1'000'000'000;
  uint32_t output_size = 16'384;         // Width or height.
  uint64_t pixels = 10'000'000'000'000;  // Of all frames together.

  // Of one frame. A model's own limits do not bound these, since objects, nodes and instances multiply.
  uint64_t frame_items = 12'000'000;  // Primitives, instances, lights, cameras and nodes.
  uint64_t frame_triangles = 20'000'000'000;
  uint64_t frame_deformed_vertices = 100'000'000;
};

// Those that the protocol sets.
inline constexpr uint32_t kMaxFiles = 50'000;  // Their hashes fit in one message.
inline constexpr uint32_t kMaxFrames = 1'000'000'000;
inline constexpr uint32_t kMaxOutputs = 16;
inline constexpr uint32_t kMaxOverrides = 4096;  // Of one object's materials.
inline constexpr uint32_t kMaxNameBytes = 4096;

// What one response carries, leaving room below gRPC's default limit of 4 MiB.
inline constexpr std::size_t kMessageBytes = std::size_t{3} << 20;

}  // namespace offstage::server
