// Geomview's OFF, as text: [ST][C][N]OFF.
#include <fmt/format.h>

#include <cmath>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/polygons.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"

namespace offstage::import {
namespace {

[[noreturn]] void fail(const std::string& problem) { throw Error(Reason::kInvalidAsset, "the OFF file " + problem); }

class Rows {
 public:
  explicit Rows(std::string_view text) : text_(text) {}

  std::string_view line() {
    std::string_view found;
    while (found.empty() && !text_.empty()) found = without_comment(take_line(text_));
    return found;
  }

  const std::vector<double>& numbers(std::string_view line, std::size_t least, std::string_view what, uint64_t index) {
    for (numbers_.clear(); !line.empty();) {
      const std::string_view word = take_word(line);
      const std::optional<double> number = parse_number(word);
      if (!number) fail(fmt::format("has {} where {} {} needs a number", quote(word), what, index));
      numbers_.push_back(*number);
    }
    if (numbers_.size() < least) fail(fmt::format("is damaged or truncated at {} {}", what, index));
    return numbers_;
  }

 private:
  std::string_view text_;
  std::vector<double> numbers_;
};

uint64_t whole(double number, uint64_t end, std::string_view what) {
  if (!(number >= 0 && number < static_cast<double>(end)) || number != std::floor(number)) {
    fail(fmt::format("has {} for {}, which must be a whole number below {}", number, what, end));
  }
  return static_cast<uint64_t>(number);
}

}  // namespace

scene::Model read_off(Context& context, std::string_view /*name*/, std::string_view bytes) {
  Rows rows(text_of(bytes));
  std::string_view header = rows.line();
  // The word may be left out, and ModelNet's files have no space after it.
  const std::size_t word = folded_name(header).find("off");
  const std::string kind = word == std::string::npos ? "" : folded_name(header.substr(0, word));
  if (word != std::string::npos) header = trim(header.substr(std::min(word + 3, header.size())));
  if (kind.find('4') != std::string::npos || folded_name(header) == "binary") {
    throw Error(Reason::kUnsupportedExtension, "only OFF in text, with three dimensions, can be read");
  }
  const std::vector<double> counts = rows.numbers(header.empty() ? rows.line() : header, 2, "line", 1);
  const uint64_t vertices = whole(counts[0], UINT32_MAX, "its vertices");
  const uint64_t faces = whole(counts[1], UINT32_MAX, "its faces");
  context.spend(Resource::kVertices, vertices, [] { return "the file"; });

  Polygons polygons;
  const bool normals = kind.ends_with('n');
  const bool uvs = kind.starts_with("st");
  const std::size_t colors_at = normals ? 6 : 3;
  const std::size_t least = colors_at + (uvs ? 2 : 0);
  polygons.normals.per_position = polygons.uvs.per_position = polygons.colors.per_position = true;
  for (uint64_t i = 0; i < vertices; ++i) {
    const std::vector<double>& row = rows.numbers(rows.line(), least, "vertex", i);
    const auto vector = [&](std::size_t at) { return glm::dvec3(row[at], row[at + 1], row[at + 2]); };
    polygons.positions.push_back(vector(0));
    if (normals) polygons.normals.values.push_back(floats_or_zero(vector(3)));
    if (uvs) polygons.uvs.values.push_back(vertex_uv(row[row.size() - 2], row.back()));
    if (row.size() < least + 3) continue;
    polygons.colors.values.resize(i, glm::vec3(-1));
    polygons.colors.values.push_back(color_or_none(vector(colors_at)));
  }

  Attribute<glm::vec3> face_colors;
  for (uint64_t i = 0; i < faces; ++i) {
    const std::vector<double>& row = rows.numbers(rows.line(), 1, "face", i);
    const std::size_t count = whole(row[0], UINT32_MAX, "a face's corners");
    if (row.size() <= count) fail(fmt::format("is damaged or truncated at face {}", i));
    if (count == 0) continue;
    context.spend(Resource::kTriangles, std::max<std::size_t>(count, 3) - 2, [] { return "a face"; });
    const bool colored = row.size() >= count + 4;
    if (colored) face_colors.values.push_back(color_or_none({row[count + 1], row[count + 2], row[count + 3]}));
    for (std::size_t corner = 1; corner <= count; ++corner) {
      if (colored) face_colors.set(polygons.corners.size(), static_cast<uint32_t>(face_colors.values.size() - 1));
      polygons.corners.push_back(static_cast<uint32_t>(whole(row[corner], vertices, "a face's vertex")));
    }
    polygons.end_face({.topology = static_cast<scene::Topology>(3 - std::min<std::size_t>(count, 3))});
  }
  if (!face_colors.values.empty()) polygons.colors = std::move(face_colors);
  normalise_colors(polygons.colors.values, false);
  if (faces == 0) polygons.add_cloud(context, 0, static_cast<uint32_t>(vertices));

  scene::Model model{.materials = {plain_material()}};
  add_polygons(context, std::move(polygons), model);
  return model;
}

}  // namespace offstage::import
