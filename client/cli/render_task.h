// One model or job file of a `render` command: its job, its files, and the writing of its frames.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/frame_writer.h"
#include "client/cli/journal.h"
#include "client/cli/output_files.h"
#include "client/cli/overwrite_guard.h"
#include "client/lib/client.h"

namespace offstage::cli {

class RenderTask {
 public:
  // The job's outputs are settled and its assets attached. The server is asked only for an animation's length,
  // and for variants.
  RenderTask(const Input& input, v1::RenderJob job, const OutputOptions& options, const client::Client& client,
             const client::Assets& assets);
  RenderTask(const RenderTask&) = delete;

  void claim_outputs(OverwriteGuard& guard) const;

  // From now on, each file that is written is recorded there. It must outlive the task.
  void keep_journal(Journal& journal, std::string_view release);

  struct Resumed {
    uint32_t skipped = 0;
    uint32_t foreign = 0;  // Frames that are rendered again although all their files are there.
  };
  // Narrows the job to the frames with a file that the journal does not vouch for.
  Resumed skip_finished_frames();

  const OutputFiles& files() const { return files_; }
  uint32_t whole_frame_count() const;  // Whichever are chosen.
  const v1::RenderJob& job() const { return job_; }
  uint32_t frame_count() const { return static_cast<uint32_t>(frames_.size()); }

  // Moves the frame's data into its files, and returns their paths. An animation is written with its last frame.
  std::vector<std::filesystem::path> write(v1::Frame& frame);

 private:
  std::string origin_of(uint32_t frame, std::size_t file) const;
  void save_file(const std::filesystem::path& path, uint32_t frame, std::size_t file, std::string_view bytes);

  v1::RenderJob job_;
  v1::JobStarted layout_;
  OutputFiles files_;
  std::vector<uint32_t> frames_;  // The indices to render, rising.
  bool piped_;
  FrameWriter writer_;
  Journal* journal_ = nullptr;
  std::string digest_;
};

}  // namespace offstage::cli
