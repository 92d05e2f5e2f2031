// One model or job file of a `render` command: its job, its files, and the writing of its frames.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/animated_webp.h"
#include "client/cli/output_files.h"
#include "client/cli/overwrite_guard.h"
#include "client/lib/client.h"

namespace offstage::cli {

class RenderTask {
 public:
  // The job's outputs are settled and its assets attached. The server is asked only for an animation's length.
  RenderTask(const Input& input, v1::RenderJob job, const OutputOptions& options, const client::Client& client,
             const client::Assets& assets);

  void claim_outputs(OverwriteGuard& guard) const;

  // Narrows the job to the frames that lack a file, and returns how many that leaves out.
  uint32_t skip_finished_frames();

  const v1::RenderJob& job() const { return job_; }
  uint32_t frame_count() const { return static_cast<uint32_t>(frames_.size()); }

  // Moves the frame's data into its files, and returns their paths. An animation is written with its last frame.
  std::vector<std::filesystem::path> write(v1::Frame& frame);

 private:
  v1::RenderJob job_;
  uint32_t frames_per_view_;
  OutputFiles files_;
  std::vector<uint32_t> frames_;  // The indices to render, rising.
  std::optional<AnimatedWebp> animation_;
};

// The frame as one line of JSON, after the members in `head`, which end in a comma.
std::string frame_json(const std::string& head, const v1::Frame& frame,
                       const std::vector<std::filesystem::path>& files);

}  // namespace offstage::cli
