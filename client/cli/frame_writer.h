// Turns a job's frames into files: pictures, animations and metadata.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "client/cli/animation.h"
#include "client/cli/output_files.h"

namespace offstage::cli {

double frames_per_second(const v1::RenderJob& job);

class FrameWriter {
 public:
  // `file` counts the outputs, and then the metadata.
  using Save =
      std::function<void(const std::filesystem::path& path, uint32_t frame, std::size_t file, std::string_view bytes)>;

  // `files` must outlive it.
  FrameWriter(const OutputFiles& files, const v1::RenderJob& job, Save save);

  // Takes the frame's data, and returns the paths of its files. An animation is saved with its last frame, which
  // `next`, the index of the one that will follow, tells.
  std::vector<std::filesystem::path> write(v1::Frame& frame, std::optional<uint32_t> next);

  // Forgets an animation that is under way.
  void restart() { animation_.reset(); }

 private:
  const OutputFiles& files_;
  double rate_;
  bool transparent_;
  Save save_;
  std::unique_ptr<Animation> animation_;
};

// The frame as one line of JSON, after the members in `head`, which end in a comma.
std::string frame_json(const std::string& head, const v1::Frame& frame,
                       const std::vector<std::filesystem::path>& files);

}  // namespace offstage::cli
