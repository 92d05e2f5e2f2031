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
Reader read_3ds, read_3mf, read_amf, read_collada, read_fbx, read_gltf, read_obj, read_off, read_ply, read_stl,
    read_urdf, read_zip;

bool has_obj_vertex(std::string_view bytes);
bool is_binary_stl(std::string_view bytes);
bool is_zip(std::string_view bytes);
bool has_xml_root(std::string_view bytes, std::string_view name);

constexpr Fit by_start(bool starts, const Sample& sample) {
  return starts ? Fit::kStart : sample.has_ending ? Fit::kName : Fit::kNone;
}

// For a format whose file may be a ZIP, which its name then tells from any other.
inline Fit by_start_or_packed(bool starts, const Sample& sample) {
  return sample.has_ending && is_zip(sample.bytes) ? Fit::kWhole : by_start(starts, sample);
}

enum class Format : uint8_t {
  kUnknown,
  kGltf,
  kObj,
  kPly,
  kStl,
  kUsd,
  kFbx,
  kCollada,
  k3mf,
  kStep,
  kAmf,
  k3ds,
  kOff,
  kUrdf,
  kZip
};

struct FormatRow {
  Format format;
  std::string_view name;
  std::array<std::string_view, 4> endings;
  Fit (*fit)(const Sample& sample);
  Reader* read;
  std::string_view decoder;  // In place of `read`: the last word of the name of a program that has the reader.
};

// Downloads often hold one model in several formats, of which the first here is taken, so a new row goes last. A client
// links no reader, so formats.cpp looks at this only as it is compiled.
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
    FormatRow{Format::kUsd,
              "USD",
              {".usdz", ".usd", ".usdc", ".usda"},
              [](const Sample& s) {
                return by_start_or_packed(s.bytes.starts_with("PXR-USDC") || s.first_word == "#usda", s);
              },
              nullptr,
              "usd"},
    FormatRow{Format::kFbx,
              "FBX",
              {".fbx"},
              [](const Sample& s) {
                return by_start(
                    s.bytes.starts_with("Kaydara FBX") || s.bytes.substr(0, 8).find("; FBX") != s.bytes.npos, s);
              },
              read_fbx},
    FormatRow{Format::kCollada,
              "COLLADA",
              {".zae", ".dae"},
              [](const Sample& s) { return by_start(has_xml_root(s.bytes, "COLLADA"), s); },
              read_collada},
    FormatRow{Format::k3mf, "3MF", {".3mf"}, [](const Sample& s) { return by_start_or_packed(false, s); }, read_3mf},
    FormatRow{Format::kStep,
              "STEP",
              {".step", ".stp"},
              [](const Sample& s) { return by_start(s.first_word.starts_with("iso-10303-21"), s); },
              nullptr,
              "step"},
    FormatRow{Format::kAmf,
              "AMF",
              {".amf"},
              [](const Sample& s) { return by_start_or_packed(has_xml_root(s.bytes, "amf"), s); },
              read_amf},
    FormatRow{Format::k3ds,
              "3DS",
              {".3ds"},
              [](const Sample& s) {
                return s.has_ending                                                      ? Fit::kName
                       : s.bytes.starts_with("MM") && !s.bytes.starts_with({"MM\0*", 4}) ? Fit::kHint
                                                                                         : Fit::kNone;
              },
              read_3ds},
    FormatRow{Format::kOff,
              "OFF",
              {".off"},
              [](const Sample& s) { return by_start(s.first_word.size() <= 8 && s.first_word.ends_with("off"), s); },
              read_off},
    FormatRow{Format::kUrdf,
              "URDF",
              {".urdf"},
              [](const Sample& s) { return by_start(has_xml_root(s.bytes, "robot"), s); },
              read_urdf},
    FormatRow{Format::kZip,
              "ZIP",
              {".zip"},
              [](const Sample& s) { return is_zip(s.bytes) ? Fit::kStart : Fit::kNone; },
              read_zip},
};

}  // namespace offstage::import
