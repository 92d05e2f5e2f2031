#include "client/cli/output_files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>

#include "client/cli/command.h"
#include "client/cli/output_kinds.h"
#include "client/cli/values.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

using v1::Output;

std::string extension_of(const std::string& pattern) { return to_utf8(path_from_utf8(pattern).extension()); }

Output::Format format_of(const std::string& pattern) {
  return format_named(extension_of(pattern).erase(0, 1)).value_or(Output::FORMAT_UNSPECIFIED);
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

}  // namespace

bool complete_pattern(OutputOptions& options, bool many_inputs) {
  std::string& pattern = options.pattern;
  substitute(pattern, [](const std::string& word) {
    if (word == "model" || word == "file" || word == "folder" || word == "view" || word == "frame") return word;
    throw UsageError(
        fmt::format("--output: {{{}}} is not one of {{model}}, {{file}}, {{folder}}, {{view}} and {{frame}}", word));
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
    refuse_value(pattern, fmt::format("an --output that ends in {}, or in / for a folder", format_endings()));
  } else if (!options.format.empty() && format_of("a." + options.format) != format_of(pattern)) {
    throw UsageError(fmt::format("--format {} contradicts the output's name, \"{}\"", options.format, pattern));
  }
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
                         uint32_t frames_per_view)
    : extension_(extension_of(options.pattern)),
      model_(to_utf8(input.keeps_extension ? input.path.filename() : input.path.stem())),
      file_(to_utf8(input.subfolder / input.path.filename())),
      folder_(to_utf8(std::filesystem::absolute(input.path).lexically_normal().parent_path().filename())),
      frames_per_view_(std::max(frames_per_view, 1U)),
      meta_(options.meta) {
  stem_ = options.pattern.substr(0, options.pattern.size() - extension_.size());
  if (model_.find_first_not_of('.') == std::string::npos) model_ = as_file_name(model_);
  model_ = to_utf8(input.subfolder / path_from_utf8(model_));
  for (const v1::View& view : job.views()) view_names_.push_back(as_file_name(view.name()));
  const Output::Format format = format_of(options.pattern);
  for (const Output& output : job.outputs()) {
    if (!main_ && output.format() == format && output.kind() == main_kind(format)) main_ = suffixes_.size();
    suffixes_.push_back("." + name_of(output));
    meta_ |= !kind_of(output.kind()).is_color;
  }
  const bool sequence = job.turntable() > 0 || job.has_frame_rate();
  animated_ = sequence && main_ && format == Output::WEBP && !has("{frame}");
  const bool views_share_a_name = job.views_size() > 1 && !has("{view}");
  if (animated_ && views_share_a_name) stem_ += "-{view}";
  numbered_ = !has("{frame}") && (sequence || views_share_a_name);
}

std::string OutputFiles::view_name(uint32_t view) const {
  return view < view_names_.size() && !view_names_[view].empty() ? view_names_[view] : six_digits(view);
}

std::vector<std::string> OutputFiles::names(const std::string& view, const std::string& frame) const {
  const std::string whole = substitute(stem_, [&](const std::string& word) {
    if (word == "model") return model_;
    if (word == "file") return file_;
    if (word == "folder") return folder_;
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
  for (const std::string& name : names(view_name(index / frames_per_view_), six_digits(index))) {
    (files.outputs.size() < suffixes_.size() ? files.outputs.emplace_back() : files.meta) = path_from_utf8(name);
  }
  return files;
}

std::vector<NumberedName> OutputFiles::numbered_names(uint32_t frame_count) const {
  const std::string mark(1, '\0');  // No name holds it.
  std::vector<NumberedName> found;
  const auto add = [&](const std::string& view, uint32_t frames_per_number) {
    for (const std::string& name : names(view, mark)) {
      NumberedName numbered{{""}, frames_per_number};
      for (const char letter : name) {
        if (letter == mark[0]) {
          numbered.parts.emplace_back();
        } else {
          numbered.parts.back() += letter;
        }
      }
      if (numbered.parts.size() > 1) found.push_back(std::move(numbered));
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
  if (!has("{view}")) return true;
  const FrameFiles own = of_frame(number * name.frames_per_number);
  const std::filesystem::path path = name.with(number);
  return path == own.meta || std::ranges::find(own.outputs, path) != own.outputs.end();
}

}  // namespace offstage::cli
