#include "renderer/import/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

#include "common/error.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

static_assert(std::endian::native == std::endian::little, "Model files are read in place.");

// Those that a material is made from.
constexpr auto kTextureKeywords =
    std::to_array<std::string_view>({"bump", "map_bump", "map_d", "map_kd", "map_ke", "map_pm", "map_pr", "norm"});

uint32_t word_at(std::string_view bytes, std::size_t offset) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof word);
  return word;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  return text.size() > 1 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

// A "#" is common within names, as in "Map #3.png". It starts a comment only after a name's extension.
std::string_view without_path_comment(std::string_view text) {
  for (std::string_view rest = text; !trim(rest).empty();) {
    const std::string_view word = take_word(rest);
    const std::size_t dot = word.rfind('.');
    const bool extension = dot != word.npos && word.find_first_not_of("0123456789", dot + 1) != word.npos;
    if (extension && trim(rest).starts_with('#')) return text.substr(0, text.size() - rest.size());
  }
  return text;
}

// The table without its readers.
constexpr auto kRecognisers = [] {
  auto rows = kFormats;
  for (FormatRow& row : rows) row.read = nullptr;
  return rows;
}();

struct Unread {
  std::string_view endings;  // Each has a space after it.
  std::string_view start;
  std::string_view what;
  std::string_view remedy;
};

constexpr std::string_view kAsGltf = "export it as glTF or FBX";
constexpr std::string_view kAsStep = "export it as STEP";
constexpr auto kUnread = std::to_array<Unread>({
    {".blend .blend1 ", "BLENDER", "a Blender file", "in Blender, choose File > Export > glTF 2.0"},
    {".max ", "", "a 3ds Max file", kAsGltf},
    {".ma .mb ", "//Maya", "a Maya file", "export it as FBX"},
    {".c4d ", "", "a Cinema 4D file", kAsGltf},
    {".skp ", "", "a SketchUp file", "export it as COLLADA"},
    {".abc ", "Ogawa", "an Alembic file", kAsGltf},
    {".lwo .lws ", "", "a LightWave file", kAsGltf},
    {".wrl .x3d ", "#VRML", "a VRML or X3D file", kAsGltf},
    {".3dm ", "3D Geometry File Format", "a Rhino file", "export it as glTF or STEP"},
    {".igs .iges ", "", "an IGES file", kAsStep},
    {".sldprt .sldasm .ipt .iam .f3d .fcstd .catpart .catproduct .3dxml ", "", "a CAD program's own file", kAsStep},
    {".dwg .dxf ", "", "an AutoCAD file", "export it as STL or FBX"},
    {".ifc ", "", "an IFC file", "convert it with \"IfcConvert model.ifc model.glb\""},
    {".xacro ", "", "a Xacro file", "expand it with \"xacro robot.xacro -o robot.urdf\""},
    {".splat .spz .ksplat .sog ", "", "a packed file of splats", "export it as an uncompressed PLY"},
});

[[noreturn]] void fail_glb(std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the GLB file {}", problem));
}

}  // namespace

bool is_binary_stl(std::string_view bytes) {
  return bytes.size() >= 84 && bytes.size() == 84 + uint64_t{50} * word_at(bytes, 80);
}

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6"); }

bool has_xml_root(std::string_view bytes, std::string_view name) {
  std::string_view text = trim(text_of(bytes.substr(0, 1 << 16)));
  while (text.starts_with("<?") || text.starts_with("<!")) {
    const std::string_view end = text.starts_with("<!--") ? "-->" : ">";
    text = trim(text.substr(std::min(text.find(end), text.size() - end.size()) + end.size()));
  }
  return text.starts_with('<') && text.substr(1, text.find_first_of(" \t\r\n/>") - 1) == name;
}

void refuse_known_format(std::string_view name, std::string_view bytes) {
  const Format format = detect_format(name, bytes);
  // IFC is written in STEP's syntax, Xacro in URDF's, and several are ZIPs.
  if (format != Format::kUnknown && format != Format::kStep && format != Format::kUrdf && format != Format::kZip)
    return;
  const std::size_t dot = name.rfind('.');
  const std::string ending = dot == name.npos ? "none" : folded_name(name.substr(dot)) + ' ';
  for (const auto& [endings, start, what, remedy] : kUnread) {
    if (endings.find(ending) == endings.npos && (start.empty() || !bytes.starts_with(start))) continue;
    throw Error(Reason::kUnsupportedExtension, fmt::format("it is {}, which Offstage cannot read: {}", what, remedy));
  }
}

std::string_view decoder_of(Format format) {
  const auto row = std::ranges::find(kRecognisers, format, &FormatRow::format);
  return row != kRecognisers.end() ? row->decoder : "";
}

bool has_obj_vertex(std::string_view bytes) {
  for (std::string_view text = text_of(bytes.substr(0, 1 << 16)); !text.empty();) {
    std::string_view line = take_line(text);
    if (take_word(line) == "v") return true;
  }
  return false;
}

std::span<const std::string_view> model_endings() {
  static const std::vector<std::string_view> kEndings = [] {
    std::vector<std::string_view> endings;
    for (const FormatRow& row : kRecognisers) endings.insert(endings.end(), row.endings.begin(), row.endings.end());
    std::erase(endings, "");
    return endings;
  }();
  return kEndings;
}

Format detect_format(std::string_view name, std::string_view bytes) {
  std::string_view start = text_of(bytes.substr(0, 4096));
  const std::string word = folded_name(take_word(start));
  const std::string folded = folded_name(name);
  const auto ends_name = [&](std::string_view ending) { return !ending.empty() && folded.ends_with(ending); };
  std::pair best(Fit::kNone, Format::kUnknown);
  for (const FormatRow& row : kRecognisers) {
    const Fit fit =
        row.fit({.bytes = bytes, .first_word = word, .has_ending = std::ranges::any_of(row.endings, ends_name)});
    if (fit > best.first) best = {fit, row.format};
  }
  return best.second;
}

GltfParts split_gltf(std::string_view bytes) {
  if (!bytes.starts_with("glTF")) return {.json = text_of(bytes)};
  constexpr std::size_t kHeader = 12;
  constexpr std::size_t kChunkHeader = 8;
  if (bytes.size() < kHeader) fail_glb(fmt::format("is truncated: it has only {} bytes", bytes.size()));
  if (word_at(bytes, 4) != 2) fail_glb(fmt::format("is glTF {}.0; convert it to glTF 2.0", word_at(bytes, 4)));
  const std::size_t length = word_at(bytes, 8);
  if (length > bytes.size()) fail_glb(fmt::format("is truncated: it has {} of its {} bytes", bytes.size(), length));

  GltfParts parts;
  for (std::size_t offset = kHeader; offset + kChunkHeader <= length;) {
    const std::size_t size = word_at(bytes, offset);
    const std::string_view type = bytes.substr(offset + 4, 4);
    const std::size_t start = offset + kChunkHeader;
    if (size > length - start) {
      fail_glb(fmt::format("has a chunk of {} bytes at byte {}, which passes its end at {}", size, start, length));
    }
    if (offset == kHeader && type == "JSON") parts.json = bytes.substr(start, size);
    if (!parts.binary && type == std::string_view("BIN\0", 4)) parts.binary = bytes.substr(start, size);
    offset = start + size;
  }
  if (parts.json.empty()) fail_glb("does not start with a JSON chunk");
  return parts;
}

std::vector<std::string> material_libraries(std::string_view obj) {
  std::vector<std::string> paths;
  for (obj = text_of(obj); !obj.empty();) {
    std::string_view line = take_line(obj);
    if (!line.starts_with('m') || take_word(line) != "mtllib") continue;
    line = without_path_comment(line);
    // Spaces part several libraries, but are common within a name too: each name runs to a word that ends in ".mtl".
    for (std::string_view rest = line; !rest.empty();) {
      const std::string word = folded_name(take_word(rest));
      if (!word.ends_with(".mtl") && !word.ends_with(".mtl\"") && !rest.empty()) continue;
      paths.push_back(unescaped(unquoted(line.substr(0, line.size() - rest.size()))));
      line = rest;
    }
  }
  return paths;
}

bool is_texture_statement(std::string_view keyword) {
  const std::string folded = folded_name(keyword);
  return std::ranges::find(kTextureKeywords, folded) != kTextureKeywords.end();
}

std::string texture_path(std::string_view arguments) {
  while (trim(arguments).starts_with('-')) {
    // Every option has one value, and a few may have more numbers after it.
    const std::string_view option = take_word(arguments);
    int more = option == "-mm" ? 1 : 0;
    if (option == "-o" || option == "-s" || option == "-t") more = 2;
    take_word(arguments);
    for (std::string_view rest = arguments; more > 0; arguments = rest, --more) {
      if (!parse_number(take_word(rest)) || rest.empty()) break;
    }
  }
  return unescaped(unquoted(without_path_comment(arguments)));
}

std::vector<std::string_view> ply_textures(std::string_view ply) {
  std::vector<std::string_view> paths;
  while (!ply.empty()) {
    std::string_view line = take_line(ply);
    const std::string_view keyword = take_word(line);
    if (keyword == "end_header") break;
    if (keyword == "comment" && folded_name(take_word(line)) == "texturefile") paths.push_back(unquoted(line));
  }
  return paths;
}

}  // namespace offstage::import
