// A mapping's default access list lets in only the user who made it.
#include <windows.h>

#include <utility>

#include "proto/shared_memory.h"

namespace offstage {
namespace {

std::string mapping_name(const std::string& name, const std::string& secret) {
  return "offstage-frames-" + name + "-" + secret;
}

// The name lasts only as long as a handle does.
SharedBytes map(HANDLE mapping) {
  if (mapping == nullptr) return nullptr;
  return {static_cast<char*>(MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, kSharedBytes)), [mapping](char* start) {
            if (start != nullptr) UnmapViewOfFile(start);
            CloseHandle(mapping);
          }};
}

}  // namespace

MemoryOffer::MemoryOffer(const std::string& name, std::string secret)
    : secret_(std::move(secret)),
      memory_(map(CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, kSharedBytes,
                                     mapping_name(name, secret_).c_str()))) {}

MemoryOffer::~MemoryOffer() = default;

const SharedBytes& MemoryOffer::memory() { return memory_; }

SharedBytes accept_offer(const std::string& name, const std::string& secret) {
  return map(OpenFileMappingA(FILE_MAP_WRITE, FALSE, mapping_name(name, secret).c_str()));
}

}  // namespace offstage
