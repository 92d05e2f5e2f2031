// The job files in a folder of goldens, and which of the folder's pictures belongs to which.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/error.h"
#include "offstage/v1/job.pb.h"

namespace offstage::cli {

struct Case {
  std::filesystem::path file;
  std::string name;
  v1::RenderJob job;  // Its first output is the case's picture.
  std::vector<std::string> warnings;
  std::optional<Error> error;
  std::optional<uint32_t> frame_count;  // Known once it has been rendered.
  std::set<std::string> with_goldens;   // Its other outputs that have any, such as "depth.npy".

  bool is_sequence() const {
    return job.views_size() > 1 || job.turntable() > 0 || job.has_frame_rate() || job.all_variants();
  }
  std::string frame_name(uint32_t index) const;
};

// By name. A folder with none is an error.
using Cases = std::map<std::string, Case>;
Cases find_cases(const std::filesystem::path& folder);

// Puts the picture first, as PNG, and settles the others as `render -o NAME.png` does, each once.
void settle_case_outputs(v1::RenderJob& job);

// Every file that is named as a golden is, in the folder and in the adapters' own.
std::vector<std::filesystem::path> find_goldens(const std::filesystem::path& folder);

struct Owner {
  Case* item = nullptr;  // Null for an orphan.
  std::string output;    // Empty for the picture.
};

// A case that could not be read keeps all that bears its name.
Owner owner_of(const std::filesystem::path& golden, Cases& cases);

}  // namespace offstage::cli
