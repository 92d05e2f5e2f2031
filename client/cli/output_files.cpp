#include "client/cli/output_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "client/cli/output_kinds.h"
#include "client/cli/values.h"
#include "client/cli/video.h"
#include "common/files.h"
#include "proto/utf8.h"

namespace offstage::cli {
namespace {

using v1::Output;

constexpr auto kPlaceholders = std::to_array<std::string_view>({"model", "file", "folder", "variant", "view", "frame"});
constexpr std::size_t kMostVariantBytes = 100;

std::string extension_of(const std::string& pattern) { return to_utf8(path_from_utf8(pattern).extension()); }

std::string ending_of(const std::string& pattern) { return lower_case(extension_of(pattern).erase(0, 1)); }

// That of the frames, of which a video is then made.
Output::Format format_of(const std::string& pattern) {
  return is_video(ending_of(pattern)) ? Output::PNG
                                      : format_named(ending_of(pattern)).value_or(Output::FORMAT_UNSPECIFIED);
}

// The kind of output that a file of this format holds when its name has no suffix.
Output::Kind main_kind(Output::Format format) { return format == Output::EXR ? Output::LINEAR_COLOR : Output::COLOR; }

std::string six_digits(uint32_t number) { return fmt::format("{:06}", number); }

// Replaces each {word} in one pass, so what a model's name holds is never taken for a placeholder.
std::string substitute(const std::string& pattern, const std::function<std::string(const std::string&)>& value) {
  std::string text;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const std::size_t end = pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 1);
    if (pattern[at] == '{' && end != std::string::npos && end > at + 1 && pattern[end] == '}') {
      text += value(pattern.substr(at + 1, end - at - 1));
      at = end;
    } else {
      text += pattern[at];
    }
  }
  return text;
}

// A name from a job cannot lead into another folder, and gives the same file on every system.
std::string as_file_name(std::string name) {
  const auto unfit = [](char letter) {
    return static_cast<unsigned char>(letter) < ' ' ||
           std::string_view("/\\:*?\"<>|").find(letter) != std::string_view::npos;
  };
  std::ranges::replace_if(name, unfit, '_');
  return name.find_first_not_of('.') == std::string::npos ? std::string(name.size(), '_') : name;
}

// As files' names, on a system that ignores letter case too.
std::vector<std::string> names_of_variants(const v1::RenderJob& job, const v1::JobStarted& layout) {
  if (layout.variants().empty()) {
    const bool chosen = !job.objects().empty() && !job.objects(0).variant().empty();
    return {chosen ? as_file_name(job.objects(0).variant()) : "default"};
  }
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const std::string& variant : layout.variants()) {
    std::string name = as_file_name(valid_utf8(variant, kMostVariantBytes));
    while (!taken.insert(lower_case(name)).second) name += fmt::format("-{}", names.size());
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace

std::vector<Option> OutputOptions::format_options() {
  using Text = const std::string&;
  const std::string choices = format_choices() + "|mp4|webm|gif";
  return {{"--format", choices, "When the output is a folder or a pipe (png)",
           [this, choices](Text text) {
             format = lower_case(text);
             if (format_of("a." + format) == Output::FORMAT_UNSPECIFIED || ending_of("a." + format) != format)
               refuse_choice(text, choices);
           }},
          {"--image-quality", "1..100", "Of JPEG and WebP, which is lossless at 100 (90)",
           [this](Text text) { quality = parse_whole(text, 1, 100); }},
          {"--depth-scale", "N", "Units a metre in a depth PNG (1000)",
           [this](Text text) { depth_scale = parse_positive(text); }},
          {"--meta", "", "Write OUT.meta.json for colour alone too", [this](Text) { meta = true; }}};
}

bool complete_pattern(OutputOptions& options, bool many_inputs) {
  std::string& pattern = options.pattern;
  options.piped = pattern == "-";
  if (options.piped) pattern = "-." + (options.format.empty() ? "png" : options.format);
  substitute(pattern, [](const std::string& word) {
    if (std::ranges::find(kPlaceholders, word) != kPlaceholders.end()) return word;
    throw UsageError(fmt::format("--output: {{{}}} is not one of {{{}}}", word, fmt::join(kPlaceholders, "}, {")));
  });
  const std::filesystem::path path = path_from_utf8(pattern);
  std::error_code ignored;
  const bool known = format_of(pattern) != Output::FORMAT_UNSPECIFIED;
  const bool is_folder =
      !path.has_filename() ||
      (!known && (std::filesystem::is_directory(path, ignored) || (many_inputs && !path.has_extension())));
  if (is_folder) {
    pattern = to_utf8(path / ("{model}." + (options.format.empty() ? "png" : options.format)));
  } else if (!known) {
    refuse_value(pattern,
                 fmt::format("an --output that ends in {}, in .mp4, .webm or .gif for a video, or in / for a folder",
                             format_endings()));
  } else if (!options.format.empty() && (is_video(options.format) || is_video(ending_of(pattern))
                                             ? options.format != ending_of(pattern)
                                             : format_of("a." + options.format) != format_of(pattern))) {
    throw UsageError(fmt::format("--format {} contradicts the output's name, \"{}\"", options.format, pattern));
  }
  if (is_video(ending_of(pattern)) && pattern.find("{frame}") != std::string::npos)
    throw UsageError("--output: a video holds all its frames, so its name cannot have {frame}");
  return is_folder;
}

void settle_outputs(v1::RenderJob& job, const OutputOptions& options) {
  if (job.outputs().empty()) job.add_outputs();
  auto& outputs = *job.mutable_outputs();
  for (Output& output : outputs) {
    if (output.kind() == Output::KIND_UNSPECIFIED) output.set_kind(Output::COLOR);
  }
  if (const Output::Format format = format_of(options.pattern); format != Output::FORMAT_UNSPECIFIED) {
    // The best fit for the name: the right kind in that format, then in none, then any colour.
    const auto fit = [&](const Output& output) {
      const bool right_kind = output.kind() == main_kind(format);
      if (right_kind && output.format() == format) return 4;
      if (right_kind) return output.format() == Output::FORMAT_UNSPECIFIED ? 3 : 2;
      return output.kind() == Output::COLOR ? 1 : 0;
    };
    Output& best = *std::max_element(outputs.begin(), outputs.end(), [&](auto& a, auto& b) { return fit(a) < fit(b); });
    if (fit(best) > 0) {
      best.set_kind(main_kind(format));
      best.set_format(format);
    }
  }
  // With no colour to take the name, OUT.exr still says what format is wanted.
  const auto is_color = [](const Output& output) { return kind_of(output.kind()).is_color; };
  const bool as_exr = format_of(options.pattern) == Output::EXR && std::ranges::none_of(outputs, is_color);
  bool lossy = false, scaled = false;
  for (Output& output : outputs) {
    if (output.format() == Output::FORMAT_UNSPECIFIED) {
      output.set_format(as_exr ? Output::EXR : kind_of(output.kind()).format);
    }
    if (options.quality && (output.format() == Output::JPEG || output.format() == Output::WEBP)) {
      output.set_quality(*options.quality);
      lossy = true;
    }
    if (options.depth_scale && output.kind() == Output::DEPTH && output.format() == Output::PNG) {
      output.set_depth_scale(*options.depth_scale);
      scaled = true;
    }
  }
  if (options.quality && !lossy) throw UsageError("--image-quality is for JPEG and WebP, and neither is written");
  if (options.depth_scale && !scaled) throw UsageError("--depth-scale is for depth as PNG; add depth:png to --outputs");
}

void require_same_formats(const v1::RenderJob& job, const std::string& pattern) {
  v1::RenderJob settled = job;
  settle_outputs(settled, {.pattern = pattern});
  for (int i = 0; i < job.outputs_size(); ++i) {
    const Output::Format named = job.outputs(i).format();
    if (named == Output::FORMAT_UNSPECIFIED || named == settled.outputs(i).format()) continue;
    throw UsageError(fmt::format("{} in --outputs contradicts the output's name, \"{}\"; for a folder, add --format",
                                 lower_case(Output::Format_Name(named)), pattern));
  }
}

std::filesystem::path output_folder(const std::string& pattern) {
  const std::string marked = substitute(pattern, [](const std::string&) { return std::string(1, '\0'); });
  return path_from_utf8(marked.substr(0, marked.find('\0'))).parent_path();
}

std::filesystem::path NumberedName::with(uint32_t number) const {
  return path_from_utf8(fmt::format("{}", fmt::join(parts, six_digits(number))));
}

OutputFiles::OutputFiles(const OutputOptions& options, const Input& input, const v1::RenderJob& job,
                         const v1::JobStarted& layout)
    : extension_(extension_of(options.pattern)),
      model_(to_utf8(input.keeps_extension ? input.path.filename() : input.path.stem())),
      file_(to_utf8(input.subfolder / input.path.filename())),
      folder_(to_utf8(std::filesystem::absolute(input.path).lexically_normal().parent_path().filename())),
      variant_names_(names_of_variants(job, layout)),
      video_(is_video(ending_of(options.pattern)) ? ending_of(options.pattern) : ""),
      frames_per_view_(std::max(layout.frames_per_view(), 1U)),
      steps_(std::max<uint32_t>(frames_per_view_ / variant_names_.size(), 1)),
      meta_(options.meta) {
  stem_ = options.pattern.substr(0, options.pattern.size() - extension_.size());
  if (model_.find_first_not_of('.') == std::string::npos) model_ = as_file_name(model_);
  model_ = to_utf8(input.subfolder / path_from_utf8(model_));
  for (const v1::View& view : job.views()) view_names_.push_back(as_file_name(view.name()));
  const Output::Format format = format_of(options.pattern);
  for (const Output& output : job.outputs()) {
    if (!main_ && output.format() == format && output.kind() == main_kind(format)) main_ = suffixes_.size();
    suffixes_.push_back("." + name_of(output));
    meta_ |= !kind_of(output.kind()).is_color && !options.piped;
  }
  const bool sequence = job.turntable() > 0 || job.has_frame_rate();
  if (!video_.empty() && !main_) throw UsageError("a video is made of colour, which is not among the outputs");
  animated_ = main_ && (!video_.empty() || (sequence && format == Output::WEBP && !has("{frame}")));
  if (!layout.variants().empty() && !has("{variant}")) stem_ += "-{variant}";
  const bool views_share_a_name = job.views_size() > 1 && !has("{view}");
  const bool views_are_frames = views_share_a_name && !sequence && layout.variants().empty();
  frames_per_animation_ = views_are_frames ? job.views_size() : steps_;
  if (animated_ && views_share_a_name && !views_are_frames) stem_ += "-{view}";
  numbered_ = !has("{frame}") && (sequence || views_share_a_name);
}

std::string OutputFiles::view_name(uint32_t view) const {
  return view < view_names_.size() && !view_names_[view].empty() ? view_names_[view] : six_digits(view);
}

std::vector<std::string> OutputFiles::names(const std::string& view, const std::string& variant,
                                            const std::string& frame) const {
  const std::string whole = substitute(stem_, [&](const std::string& word) {
    if (word == "model") return model_;
    if (word == "file") return file_;
    if (word == "folder") return folder_;
    if (word == "variant") return variant;
    return word == "frame" ? frame : view;
  });
  const std::string stem = numbered_ ? whole + "-" + frame : whole;
  std::vector<std::string> all;
  all.reserve(suffixes_.size() + 1);
  for (std::size_t i = 0; i < suffixes_.size(); ++i) {
    all.push_back(i == main_ ? (animated_ ? whole : stem) + extension_ : stem + suffixes_[i]);
  }
  if (meta_) all.push_back(stem + ".meta.json");
  return all;
}

FrameFiles OutputFiles::of_frame(uint32_t index) const {
  FrameFiles files;
  for (const std::string& name : names(view_name(index / frames_per_view_),
                                       variant_names_.at(index % frames_per_view_ / steps_), six_digits(index))) {
    (files.outputs.size() < suffixes_.size() ? files.outputs.emplace_back() : files.meta) = path_from_utf8(name);
  }
  return files;
}

std::vector<NumberedName> OutputFiles::numbered_names(uint32_t frame_count) const {
  const std::string mark(1, '\0');  // No name holds it.
  std::vector<NumberedName> found;
  const auto add = [&](const std::string& view, uint32_t frames_per_number) {
    for (uint32_t variant = 0; variant < variant_names_.size(); ++variant) {
      for (const std::string& name : names(view, variant_names_[variant], mark)) {
        NumberedName numbered{{""}, frames_per_number, frames_per_number > 1 ? variant * steps_ : 0};
        for (const char letter : name) {
          if (letter == mark[0]) {
            numbered.parts.emplace_back();
          } else {
            numbered.parts.back() += letter;
          }
        }
        if (numbered.parts.size() > 1) found.push_back(std::move(numbered));
      }
    }
  };
  if (!has("{view}") || (!numbered_ && !has("{frame}"))) {
    add(mark, has("{view}") ? frames_per_view_ : 1);
    return found;
  }
  std::set<std::string> views;
  for (uint32_t view = 0; view < frame_count / frames_per_view_; ++view) views.insert(view_name(view));
  for (const std::string& view : views) add(view, 1);
  return found;
}

bool OutputFiles::is_own(const NumberedName& name, uint32_t number, uint32_t frame_count) const {
  if (uint64_t{number} * name.frames_per_number >= frame_count) return false;
  if (!has("{view}") && variant_names_.size() == 1) return true;
  const FrameFiles own = of_frame((number * name.frames_per_number) + name.offset);
  const std::filesystem::path path = name.with(number);
  return path == own.meta || std::ranges::find(own.outputs, path) != own.outputs.end();
}

}  // namespace offstage::cli
