#include "client/cli/video.h"

#include <fmt/format.h>

#include <vector>

#include "client/cli/values.h"
#include "common/error.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

constexpr std::size_t kMostComplaints = 1000;

std::vector<std::string> arguments_for(const std::string& format, double rate, bool transparent,
                                       const std::string& path) {
  const bool has_alpha = transparent && format != "mp4";
  std::string filters = has_alpha ? "" : "split[a][b];[a]lutrgb=255:255:255:255[white];[white][b]overlay=format=rgb,";
  std::string codec = "-loop 0";
  if (format == "gif") {
    if (rate > kFastestGif) filters = fmt::format("fps={},", kFastestGif) + filters;
    filters += "split[c][d];[c]palettegen[palette];[d][palette]paletteuse=dither=bayer:bayer_scale=4";
  } else {
    // H.264 has only even sizes, so an odd one repeats its last row or column.
    if (format == "mp4")
      filters += "split[e][f];[e]scale=ceil(iw/2)*2:ceil(ih/2)*2:flags=neighbor[even];[even][f]overlay=format=rgb,";
    // Going straight to 4:2:0 would give an odd width's last column the wrong colour.
    filters += "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int,";
    filters += has_alpha ? "format=yuva444p,format=yuva420p" : "format=yuv444p,format=yuv420p";
    codec = format == "mp4" ? "-c:v libx264 -crf 18 -movflags +faststart"
                            : "-c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -cpu-used 4";
    codec += " -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";
  }
  std::vector<std::string> arguments = split(
      fmt::format("-nostdin -loglevel error -xerror -f image2pipe -c:v png -framerate {} -i pipe:0 -vf {} {} -f {}",
                  rate, filters, codec, format),
      ' ');
  arguments.push_back("file:" + path);
  return arguments;
}

}  // namespace

std::filesystem::path find_ffmpeg() {
  if (const auto program = client::find_program("ffmpeg")) return *program;
  throw Error(Reason::kFileAccess,
              "a video needs the ffmpeg program, which is not on PATH: install the package ffmpeg, or write a .webp");
}

Video::Video(const std::string& format, double frames_per_second, bool transparent) try
    : ffmpeg_(find_ffmpeg(), arguments_for(format, frames_per_second, transparent, file_.path())),
      complaints_(std::async(std::launch::async, [this] {
        std::string all;
        for (std::string more; !(more = ffmpeg_.read()).empty();) all += more.substr(0, kMostComplaints - all.size());
        return all;
      })) {
} catch (const Error& error) {
  throw Error(Reason::kFileAccess, error.what());  // It says nothing of the server.
}

Video::~Video() { ffmpeg_.kill(); }

void Video::add(std::string_view still) {
  broken_ = !ffmpeg_.write(still);
  if (broken_) finish();
}

std::string Video::finish() {
  ffmpeg_.close_input();
  const std::string complaints = complaints_.get();
  const std::string end = ffmpeg_.wait();
  if (broken_ || end != "exit status 0")
    throw Error(Reason::kFileAccess, fmt::format("ffmpeg could not make the video ({}): {}", end, complaints));
  return read_file(path_from_utf8(file_.path()));
}

}  // namespace offstage::cli
