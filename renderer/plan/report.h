// A plan as people read it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace offstage::plan {

struct AttachmentReport {
  std::string name;
  std::string begin;             // CLEAR, DISCARD, PRESERVE or NO_ACCESS.
  std::string end;               // DISCARD, PRESERVE, RESOLVE or NO_ACCESS.
  bool preserve_source = false;  // With RESOLVE: the samples are kept too.
};

struct PassReport {
  std::string name;   // Merged passes are joined with '+'.
  std::string queue;  // "direct" or "compute".
  std::vector<AttachmentReport> attachments;
};

// The byte counts model a tile-based GPU. They are worked out from the accesses, not measured.
struct Report {
  std::vector<PassReport> passes;
  uint64_t loaded_bytes = 0;
  uint64_t stored_bytes = 0;
  uint64_t preserve_all_bytes = 0;  // Loads and stores if every pass, unmerged, preserved every attachment.
};

}  // namespace offstage::plan
