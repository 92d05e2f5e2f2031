// PNG frames streamed to the ffmpeg program. Python's _video.py gives it the same arguments.
#pragma once

#include <filesystem>
#include <future>
#include <string>

#include "client/cli/animation.h"
#include "client/cli/scratch_file.h"
#include "client/lib/child_process.h"

namespace offstage::cli {

inline constexpr double kFastestGif = 50;  // Browsers slow down any faster one.

// Of an extension without its dot, in lower case.
inline bool is_video(std::string_view format) { return format == "mp4" || format == "webm" || format == "gif"; }

// Throws kFileAccess, with the way to install it, if it is not on PATH.
std::filesystem::path find_ffmpeg();

// It stays on the thread that made it.
class Video final : public Animation {
 public:
  // Frames are laid over white, unless they are to stay `transparent` and the format has alpha.
  Video(const std::string& format, double frames_per_second, bool transparent);
  ~Video() override;

  void add(std::string_view still) override;
  std::string finish() override;

 private:
  ScratchFile file_;
  client::ChildProcess ffmpeg_;
  std::future<std::string> complaints_;
  bool broken_ = false;
};

}  // namespace offstage::cli
