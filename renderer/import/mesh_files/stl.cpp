#include <fmt/format.h>

#include <cstring>
#include <string>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/assimp.h"
#include "renderer/import/mesh_files/mesh_files.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kTriangleBytes = 50;

void spend_triangles(Context& context, uint64_t count) {
  context.spend(Resource::kTriangles, count, [] { return "the file"; });
}

// Without whatever follows the last triangle.
std::string_view checked_binary(Context& context, std::string_view bytes) {
  uint32_t count = 0;
  if (bytes.size() >= kHeaderBytes) std::memcpy(&count, bytes.data() + kHeaderBytes - sizeof count, sizeof count);
  const uint64_t size = kHeaderBytes + uint64_t{kTriangleBytes} * count;
  if (bytes.size() < size) {
    throw Error(
        Reason::kInvalidAsset,
        fmt::format("the STL file is truncated: it has {} bytes, and {} triangles need {}", bytes.size(), count, size));
  }
  spend_triangles(context, count);
  return bytes.substr(0, size);
}

// As one solid, in lower case, and with its facet normals, which are not used, made harmless.
std::string checked_text(Context& context, std::string_view text) {
  std::string plain = "solid\n";
  uint64_t vertices = 0;
  std::string keyword;
  while (!trim(text).empty()) {
    std::string_view line = take_line(text);
    const std::string_view whole = line;
    keyword = folded_name(take_word(line));
    if (keyword == "end") keyword += folded_name(take_word(line));  // Some write "end solid".
    if (keyword != "vertex") continue;
    plain += vertices++ % 3 == 0 ? "facet normal 0 0 0\nvertex" : "vertex";
    for (int axis = 0; axis < 3; ++axis) {
      const std::string_view number = take_word(line);
      if (!parse_number(number)) {
        throw Error(Reason::kInvalidAsset, fmt::format("the line {} must hold three numbers", quote(whole)));
      }
      plain.append(" ").append(number);
    }
    plain += vertices % 3 == 0 ? "\nendfacet\n" : "\n";
  }
  if (keyword != "endsolid" || vertices % 3 != 0) {
    throw Error(Reason::kInvalidAsset,
                "the STL file is truncated: it must hold whole triangles and end in \"endsolid\"");
  }
  spend_triangles(context, vertices / 3);
  return plain + "endsolid\n";
}

}  // namespace

scene::Model read_stl(Context& context, std::string_view bytes) {
  // A binary file's header may start with "solid" too, but its count of triangles and its numbers hold zero bytes.
  const std::string_view text = trim(without_byte_order_mark(bytes));
  const bool is_text = folded_name(text.substr(0, 5)) == "solid" && text.substr(0, 512).find('\0') == text.npos;
  scene::Model model = is_text ? read_geometry("stl", checked_text(context, text)).model
                               : read_geometry("stl", checked_binary(context, bytes)).model;
  model.materials = {plain_material()};
  for (scene::Primitive& primitive : model.primitives) {
    primitive.material = 0;
    primitive.shape.normals = {};  // One a facet, and often wrong: flat shading gives the right ones.
  }
  finish_geometry(model);
  return model;
}

}  // namespace offstage::import
