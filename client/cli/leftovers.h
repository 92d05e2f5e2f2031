// Finds the frames that an earlier, longer sequence left beside a new one, where a video encoder would take them too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "client/cli/output_files.h"

namespace offstage::cli {

class Leftovers {
 public:
  // Each is a file, or a run of them as "FIRST to LAST". `frame_count` is the whole job's.
  std::vector<std::string> beside(const OutputFiles& files, uint32_t frame_count);

 private:
  std::vector<uint32_t> numbers_in(const NumberedName& name);

  // Sorted names by folder. Each is read once, since the outputs of thousands of models may share it.
  std::map<std::filesystem::path, std::vector<std::string>> listings_;
};

}  // namespace offstage::cli
