// The model formats: one row each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "renderer/scene/model.h"

namespace offstage::import {

class Context;

// What there is to tell a file's format by.
struct Sample {
  std::string_view bytes;
  std::string_view first_word;  // In lower case.
  bool has_ending = false;      // Its name has one of the row's.
};

// How well a file fits a format. The best fit wins, so content counts for more than a name.
enum class Fit : uint8_t { kNone, kHint, kName, kStart, kWhole };

// Each is in a file of its own. `name` is what the file's references are relative to.
using Reader = scene::Model(Context& context, std::string_view name, std::string_view bytes);
Reader read_gltf, read_obj, read_ply, read_stl, read_zip;

bool has_obj_vertex(std::string_view bytes);
bool is_binary_stl(std::string_view bytes);

enum class Format : uint8_t { kUnknown, kGltf, kObj, kPly, kStl, kZip };

struct FormatRow {
  Format format;
  std::string_view name;
  std::array<std::string_view, 2> endings;
  Fit (*fit)(const Sample& sample);
  Reader* read;
};

// The richest first: downloads often hold one model in several formats. A client links no reader, so formats.cpp looks
// at this only as it is compiled.
inline constexpr std::array kFormats{
    FormatRow{Format::kGltf,
              "glTF",
              {".glb", ".gltf"},
              [](const Sample& s) {
                return s.bytes.starts_with("glTF") || s.first_word.starts_with('{') ? Fit::kStart : Fit::kNone;
              },
              read_gltf},
    FormatRow{Format::kObj,
              "OBJ",
              {".obj"},
              [](const Sample& s) {
                return s.has_ending ? Fit::kName : has_obj_vertex(s.bytes) ? Fit::kHint : Fit::kNone;
              },
              read_obj},
    FormatRow{Format::kPly,
              "PLY",
              {".ply"},
              [](const Sample& s) { return s.first_word == "ply" ? Fit::kStart : Fit::kNone; },
              read_ply},
    FormatRow{Format::kStl,
              "STL",
              {".stl"},
              [](const Sample& s) {
                if (is_binary_stl(s.bytes)) return Fit::kWhole;  // Its header may hold anything.
                return s.first_word == "solid" ? Fit::kStart : s.has_ending ? Fit::kName : Fit::kNone;
              },
              read_stl},
    FormatRow{Format::kZip,
              "ZIP",
              {".zip"},
              [](const Sample& s) {
                return s.bytes.starts_with("PK\3\4") || s.bytes.starts_with("PK\5\6") ? Fit::kStart : Fit::kNone;
              },
              read_zip},
};

}  // namespace offstage::import
