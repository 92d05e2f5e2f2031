// What `render` calls the files that it writes, and which formats those names ask for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/inputs.h"
#include "offstage/v1/service.pb.h"

namespace offstage::cli {

struct OutputOptions {
  std::string pattern;  // From -o: a file's name, perhaps with placeholders, or a folder.
  std::string format;   // The extension for files in a folder.
  std::optional<uint32_t> quality;
  std::optional<double> depth_scale;
  bool meta = false;
  bool piped = false;  // The one file goes to standard output, so the pattern only gives its format.

  // Those that choose how files are encoded. They refer to this.
  std::vector<Option> format_options();
};

// Makes the pattern end in a file's name, and returns whether it was a folder. Throws UsageError.
bool complete_pattern(OutputOptions& options, bool many_inputs);

// Gives each of the job's outputs its kind and format; the pattern's extension decides the colour's.
void settle_outputs(v1::RenderJob& job, const OutputOptions& options);

// Throws UsageError if that would change a format that the job names.
void require_same_formats(const v1::RenderJob& job, const std::string& pattern);

// The folder that all the pattern's files are in or below. Empty for the current one.
std::filesystem::path output_folder(const std::string& pattern);

struct FrameFiles {
  std::vector<std::filesystem::path> outputs;  // In the order of the job's.
  std::filesystem::path meta;                  // Empty if none is written.
};

// The name of a file of any frame: its parts, with the frame's or the view's number between them.
struct NumberedName {
  std::vector<std::string> parts;
  uint32_t frames_per_number = 1;
  uint32_t offset = 0;  // Of its frame among those.

  std::filesystem::path with(uint32_t number) const;
};

class OutputFiles {
 public:
  // The job's outputs are settled.
  OutputFiles(const OutputOptions& options, const Input& input, const v1::RenderJob& job, const v1::JobStarted& layout);

  FrameFiles of_frame(uint32_t index) const;

  // Those that a longer sequence would go on with. None if the names hold no number.
  std::vector<NumberedName> numbered_names(uint32_t frame_count) const;
  bool is_own(const NumberedName& name, uint32_t number, uint32_t frame_count) const;

  // The output whose frames go into animations, each of so many frames of the whole job.
  std::optional<std::size_t> animated_output() const { return animated_ ? main_ : std::nullopt; }
  uint32_t frames_per_animation() const { return frames_per_animation_; }
  const std::string& video_format() const { return video_; }  // Empty if they are WebP.

 private:
  bool has(const char* placeholder) const { return stem_.find(placeholder) != std::string::npos; }
  std::string view_name(uint32_t view) const;
  // The outputs' and then, if one is written, the metadata's.
  std::vector<std::string> names(const std::string& view, const std::string& variant, const std::string& frame) const;

  std::string stem_;  // The pattern without its extension.
  std::string extension_;
  std::string model_;
  std::string file_;
  std::string folder_;
  std::vector<std::string> view_names_;
  std::vector<std::string> variant_names_;  // Never empty.
  std::vector<std::string> suffixes_;
  std::string video_;
  std::optional<std::size_t> main_;  // The output that gets the pattern's own name.
  uint32_t frames_per_view_;
  uint32_t steps_ = 1;  // For each variant.
  uint32_t frames_per_animation_ = 1;
  bool numbered_ = false;
  bool animated_ = false;
  bool meta_ = false;
};

}  // namespace offstage::cli
