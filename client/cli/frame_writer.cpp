#include "client/cli/frame_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "client/cli/animated_webp.h"
#include "client/cli/video.h"
#include "client/lib/json.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

namespace fs = std::filesystem;

constexpr double kTurntableFramesPerSecond = 25;

// Without the timings, so that it is the same on every run, and with the files named from where it stands.
std::string meta_json(v1::Frame frame, std::vector<fs::path> files) {
  frame.clear_statistics();
  for (fs::path& file : files) file = file.filename();
  return frame_json("", frame, files) + "\n";
}

}  // namespace

double frames_per_second(const v1::RenderJob& job) {
  return job.has_frame_rate() ? job.frame_rate() : kTurntableFramesPerSecond;
}

FrameWriter::FrameWriter(const OutputFiles& files, const v1::RenderJob& job, Save save)
    : files_(files),
      rate_(frames_per_second(job)),
      transparent_(job.look().background() == "transparent"),
      save_(std::move(save)) {
  if (!files.video_format().empty()) find_ffmpeg();  // Before anything is rendered for it.
}

std::vector<fs::path> FrameWriter::write(v1::Frame& frame, std::optional<uint32_t> next) {
  FrameFiles files = files_.of_frame(frame.index());
  for (std::size_t i = 0; i < files.outputs.size(); ++i) {
    const std::string data = std::exchange(*frame.mutable_outputs(static_cast<int>(i))->mutable_data(), {});
    if (i != files_.animated_output()) {
      save_(files.outputs[i], frame.index(), i, data);
      continue;
    }
    if (!animation_ && files_.video_format().empty()) animation_ = std::make_unique<AnimatedWebp>(rate_);
    if (!animation_) animation_ = std::make_unique<Video>(files_.video_format(), rate_, transparent_);
    animation_->add(data);
    const uint32_t length = files_.frames_per_animation();
    if (next && *next / length == frame.index() / length) continue;
    const std::string whole = std::exchange(animation_, nullptr)->finish();
    save_(files.outputs[i], frame.index(), i, whole);
  }
  if (!files.meta.empty()) {
    save_(files.meta, frame.index(), files.outputs.size(), meta_json(frame, files.outputs));
    files.outputs.push_back(files.meta);
  }
  return files.outputs;
}

std::string frame_json(const std::string& head, const v1::Frame& frame, const std::vector<fs::path>& files) {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const fs::path& file : files) names.push_back(client::json_string(to_utf8(file)));
  return fmt::format("{{{}\"files\":[{}],{}", head, fmt::join(names, ","),
                     client::to_json(frame, client::JsonStyle::kLine).substr(1));
}

}  // namespace offstage::cli
