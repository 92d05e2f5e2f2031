// The limits on a job. Those on one model are import::Limits, and those on one frame are in renderer/frame/request.h.
#pragma once

#include <cstddef>
#include <cstdint>

namespace offstage::server {

inline constexpr uint32_t kJobVersion = 1;

inline constexpr uint64_t kMaxUploadBytes = uint64_t{8} << 30;
inline constexpr uint32_t kMaxFiles = 50'000;  // Their hashes fit in one message.
inline constexpr uint32_t kMaxObjects = 1'000'000;
inline constexpr uint32_t kMaxFrames = 1'000'000'000;
inline constexpr uint32_t kMaxOutputs = 16;
inline constexpr uint32_t kMaxNameBytes = 4096;

// What one response carries, leaving room below gRPC's default limit of 4 MiB.
inline constexpr std::size_t kMessageBytes = std::size_t{3} << 20;

}  // namespace offstage::server
