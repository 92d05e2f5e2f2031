// STL, text and binary. Its facet normals are often wrong, and are not used: flat shading gives the right ones.
#include <fmt/format.h>

#include <array>
#include <cstring>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/polygons.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

constexpr std::size_t kTitleBytes = 80;
constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kFacetBytes = 50;
constexpr uint16_t kTopBit = 0x8000;

template <typename T>
T load(std::string_view bytes, std::size_t offset) {
  T value{};
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

void add_facet(Polygons& polygons) {
  const auto end = static_cast<uint32_t>(polygons.positions.size());
  polygons.corners.insert(polygons.corners.end(), {end - 3, end - 2, end - 1});
  polygons.end_face({});
}

// A facet's last two bytes may hold five bits each of three colours. In Magics' files, whose title has "COLOR=" and the
// part's colour, red is lowest and a set top bit means the part's. In VisCAM's, blue is lowest and it means the
// facet's.
void add_colors(std::string_view bytes, Polygons& polygons) {
  const std::size_t mark = bytes.substr(0, kTitleBytes - 3).find("COLOR=");
  const bool magics = mark != std::string_view::npos;
  const auto word_of = [&](std::size_t facet) {
    return load<uint16_t>(bytes, kHeaderBytes + (facet + 1) * kFacetBytes - 2);
  };
  uint16_t any_bits = 0;
  for (std::size_t facet = 0; facet < polygons.faces.size(); ++facet) any_bits |= word_of(facet);
  if (!magics && (any_bits & kTopBit) == 0) return;

  for (std::size_t facet = 0; facet < polygons.faces.size(); ++facet) {
    const uint16_t word = word_of(facet);
    const glm::vec3 own = glm::vec3(word & 31, (word >> 5) & 31, (word >> 10) & 31) / 31.0F;
    glm::vec3 color = (word & kTopBit) != 0 ? glm::vec3(own.b, own.g, own.r) : glm::vec3(-1);
    if (magics) {
      // A program that knows nothing of colours keeps the title and writes zeros, which do not mean a black part.
      const auto part = load<std::array<uint8_t, 3>>(bytes, mark + 6);
      color = (word & kTopBit) != 0 || any_bits == 0 ? glm::vec3(part[0], part[1], part[2]) / 255.0F : own;
    }
    polygons.colors.values.insert(polygons.colors.values.end(), 3, color);
  }
  polygons.colors.per_position = true;
}

// Whatever follows the last facet is ignored.
Polygons read_binary(Context& context, std::string_view bytes) {
  const uint32_t count = bytes.size() >= kHeaderBytes ? load<uint32_t>(bytes, kTitleBytes) : 0;
  const uint64_t size = kHeaderBytes + uint64_t{kFacetBytes} * count;
  if (bytes.size() < size) {
    throw Error(
        Reason::kInvalidAsset,
        fmt::format("the STL file is truncated: it has {} bytes, and {} triangles need {}", bytes.size(), count, size));
  }
  if (const uint64_t more = bytes.size() - size;
      more > 0 && more % kFacetBytes == 0 && !text_of(bytes.substr(size)).empty()) {
    throw Error(Reason::kInvalidAsset,
                fmt::format("the STL file's header counts {} triangles, but it has the bytes of {}", count,
                            count + more / kFacetBytes));
  }
  context.spend(Resource::kTriangles, count, [] { return "the file"; });

  Polygons polygons;
  polygons.positions.reserve(std::size_t{3} * count);
  for (std::size_t facet = 0; facet < count; ++facet) {
    for (std::size_t corner = 1; corner <= 3; ++corner) {
      const auto [x, y, z] =
          load<std::array<float, 3>>(bytes, kHeaderBytes + facet * kFacetBytes + corner * 3 * sizeof(float));
      polygons.positions.emplace_back(x, y, z);
    }
    add_facet(polygons);
  }
  add_colors(bytes, polygons);
  return polygons;
}

Polygons read_text(Context& context, std::string_view text) {
  Polygons polygons;
  std::string keyword;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    const std::string_view whole = line;
    keyword = folded_name(take_word(line));
    if (keyword == "end") keyword += folded_name(take_word(line));  // Some write "end solid".
    if (keyword != "vertex") continue;
    glm::dvec3& position = polygons.positions.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const std::optional<double> number = parse_number(take_word(line));
      if (!number) throw Error(Reason::kInvalidAsset, fmt::format("the line {} must hold three numbers", quote(whole)));
      position[axis] = *number;
    }
    if (polygons.positions.size() % 3 != 0) continue;
    context.spend(Resource::kTriangles, 1, [] { return "the file"; });
    add_facet(polygons);
  }
  if (keyword != "endsolid" || polygons.positions.size() % 3 != 0) {
    throw Error(Reason::kInvalidAsset,
                "the STL file is truncated: it must hold whole triangles and end in \"endsolid\"");
  }
  return polygons;
}

}  // namespace

scene::Model read_stl(Context& context, std::string_view /*name*/, std::string_view bytes) {
  // A binary file's title may start with "solid" too, but its count of triangles and its numbers hold zero bytes.
  const std::string_view text = trim(text_of(bytes));
  const bool is_text =
      !is_binary_stl(bytes) && folded_name(text.substr(0, 5)) == "solid" && text.substr(0, 512).find('\0') == text.npos;
  scene::Model model{.materials = {plain_material()}};
  add_polygons(context, is_text ? read_text(context, text) : read_binary(context, bytes), model);
  return model;
}

}  // namespace offstage::import
