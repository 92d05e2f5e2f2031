// What the command knows of each kind of output and each format. A new value of either enum in job.proto needs a row
// only where the usual is wrong for it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "client/golden/compare.h"
#include "offstage/v1/job.pb.h"

namespace offstage::cli {

struct OutputKind {
  v1::Output::Kind kind{};
  const char* short_name = nullptr;  // In --outputs and in file names. By default the enum's, in lower case.
  v1::Output::Format format = v1::Output::NPY;
  bool is_color = false;  // The others are measurements, which are written with the camera's metadata.
  golden::Tolerance tolerance{.channel = 1};  // Of its goldens. One level allows for rounding.
};

OutputKind kind_of(v1::Output::Kind kind);

std::string name_of(v1::Output::Kind kind);
std::string name_of(v1::Output::Format format);  // Its extension, without the dot.
std::string name_of(const v1::Output& output);   // Such as "depth.npy". Its kind and format are settled.

// As "color|linear|...", and "png|jpg|...".
std::string kind_choices();
std::string format_choices();
std::string format_endings();  // As ".png, .jpg, ... or .exr".

// In any letter case.
std::optional<v1::Output::Kind> kind_named(std::string_view name);
std::optional<v1::Output::Format> format_named(std::string_view name);

}  // namespace offstage::cli
