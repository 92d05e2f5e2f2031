// Wavefront OBJ. The packaged readers take a number that they cannot parse for 0, or misread it, without a word.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <string>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/mtl.h"
#include "renderer/import/mesh_files/polygons.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/names.h"

namespace offstage::import {
namespace {

using scene::Topology;

// Numbers names in the order that they first come.
class Numbering {
 public:
  uint32_t operator[](std::string_view name) {
    const auto [entry, added] = numbers_.try_emplace(std::string(name), static_cast<uint32_t>(names.size()));
    if (added) names.push_back(entry->first);
    return entry->second;
  }

  std::vector<std::string> names{""};

 private:
  std::map<std::string, uint32_t> numbers_{{"", 0}};
};

class ObjReader {
 public:
  ObjReader(Context& context, std::string_view text) : context_(context) {
    std::string joined;
    while (!text.empty()) {
      statement_ = take_line(text);
      if (statement_.ends_with('\\') && !statement_.starts_with('#')) {
        for (joined = statement_; joined.ends_with('\\'); joined += take_line(text)) joined.back() = ' ';
        statement_ = joined;
      }
      read_statement();
    }
    if (polygons.positions.empty()) throw Error(Reason::kInvalidAsset, "the OBJ file has no vertices");
    polygons.colors.per_position = true;
    normalise_colors(polygons.colors.values, false);
    add_clouds();
  }

  Polygons polygons;
  Numbering materials;

 private:
  void read_statement() {
    std::string_view rest = statement_;
    const std::string_view keyword = take_word(rest);
    if (keyword == "v") {
      read_vertex(rest);
    } else if (keyword == "vt") {
      read_numbers(rest, 1);
      polygons.uvs.values.push_back(vertex_uv(numbers_[0], numbers_[1]));
    } else if (keyword == "vn") {
      read_numbers(rest, 3);
      polygons.normals.values.push_back(floats_or_zero({numbers_[0], numbers_[1], numbers_[2]}));
    } else if (keyword == "f" || keyword == "l" || keyword == "p") {
      face_.topology = keyword == "f" ? Topology::kTriangles : keyword == "l" ? Topology::kLines : Topology::kPoints;
      read_face(without_comment(rest));
    } else if (keyword == "s") {
      const std::string_view group = take_word(rest);
      face_.smoothing = group == "off" || group == "0" || group == "null" ? 0 : smoothing_groups_[group];
    } else if (keyword == "usemtl" && !trim(rest).empty()) {
      face_.material = materials[trim(rest)];
    } else if ((keyword == "o" || keyword == "g") && !trim(rest).empty()) {
      start_node(keyword == "o", statement_name(rest));
    }
  }

  // Returns how many there are, up to seven.
  std::size_t read_numbers(std::string_view rest, std::size_t least) {
    numbers_ = {};
    std::size_t found = 0;
    for (rest = without_comment(rest); found < numbers_.size() && !rest.empty(); ++found) {
      const std::string_view word = take_word(rest);
      const std::optional<double> number = parse_number(word);
      if (!number) fail(fmt::format("{} is not a number", quote(word)));
      numbers_[found] = *number;
    }
    if (found < least) fail(fmt::format("it needs {} numbers", least));
    return found;
  }

  // Six numbers or more are a position and a colour. A fourth alone is a weight, which nothing uses.
  void read_vertex(std::string_view rest) {
    context_.spend(Resource::kVertices, 1, what_);
    if (read_numbers(rest, 3) >= 6) {
      polygons.colors.values.resize(polygons.positions.size(), glm::vec3(-1));
      polygons.colors.values.push_back(color_or_none({numbers_[3], numbers_[4], numbers_[5]}));
    }
    polygons.positions.emplace_back(numbers_[0], numbers_[1], numbers_[2]);
  }

  void read_face(std::string_view rest) {
    const uint32_t shared = 2 - static_cast<uint32_t>(face_.topology);
    std::string_view beyond = rest;
    for (uint32_t i = 0; i < shared; ++i) take_word(beyond);
    if (beyond.empty()) {
      ++polygons.short_faces;
      return;
    }
    while (!rest.empty()) read_corner(take_word(rest));
    polygons.end_face(face_);
    context_.spend(Resource::kTriangles, polygons.faces.back().count - shared, what_);
  }

  // "position/coordinates/normal". Exporters leave in the last two even when they write none.
  void read_corner(std::string_view corner) {
    const auto next_index = [&](std::size_t count, const char* name, bool optional) {
      const std::string_view word = corner.substr(0, corner.find('/'));
      corner.remove_prefix(std::min(word.size() + 1, corner.size()));
      if (optional && (word.empty() || count == 0)) return kNoValue;
      const double index = parse_number(word).value_or(0);
      if (!(std::abs(index) >= 1 && std::abs(index) <= static_cast<double>(count))) {
        fail(fmt::format("{} is not one of the {} {} before it", quote(word), count, name));
      }
      return static_cast<uint32_t>(index < 0 ? static_cast<double>(count) + index : index - 1);
    };
    const std::size_t place = polygons.corners.size();
    polygons.corners.push_back(next_index(polygons.positions.size(), "vertices", false));
    const uint32_t uv = next_index(polygons.uvs.values.size(), "texture coordinates", true);
    const uint32_t normal = next_index(polygons.normals.values.size(), "normals", true);
    if (uv != kNoValue) polygons.uvs.set(place, uv);
    if (normal != kNoValue) polygons.normals.set(place, normal);
  }

  // An object that is named again is continued. A group is a new node whenever the name changes.
  void start_node(bool object, const std::string& name) {
    if (!object && std::exchange(group_, name) == name) return;
    const auto [known, is_new] = nodes_.try_emplace(name, static_cast<uint32_t>(polygons.node_names.size()));
    face_.node = object ? known->second : static_cast<uint32_t>(polygons.node_names.size());
    if (is_new || !object) polygons.node_names.push_back(valid_utf8(name));
    if (object) objects_.push_back({face_.node, static_cast<uint32_t>(polygons.positions.size())});
  }

  // A file, or an object, whose vertices no face uses is a point cloud.
  void add_clouds() {
    const auto count = static_cast<uint32_t>(polygons.positions.size());
    if (polygons.faces.empty()) {
      polygons.normals.per_position = polygons.normals.values.size() == count;
      if (objects_.empty() || objects_.front().first_vertex > 0) objects_.insert(objects_.begin(), Object{});
    }
    std::vector<bool> used(count);
    for (const uint32_t position : polygons.corners) used[position] = true;
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      const uint32_t first = objects_[i].first_vertex;
      const uint32_t end = i + 1 < objects_.size() ? objects_[i + 1].first_vertex : count;
      if (std::find(used.begin() + first, used.begin() + end, true) != used.begin() + end) continue;
      // Last, so that the nodes that have faces keep their ids.
      polygons.add_cloud(context_, first, end, static_cast<uint32_t>(polygons.node_names.size()));
      polygons.node_names.push_back(polygons.node_names[objects_[i].node]);
    }
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw Error(Reason::kInvalidAsset, fmt::format("the line {} is wrong: {}", quote(statement_), problem));
  }

  struct Object {
    uint32_t node = 0;
    uint32_t first_vertex = 0;
  };

  Context& context_;
  const LazyText what_ = [this] { return fmt::format("the line {}", quote(statement_)); };
  std::string_view statement_;
  std::array<double, 7> numbers_{};
  Face face_;  // What the next one belongs to.
  std::string group_;
  std::map<std::string, uint32_t> nodes_;
  std::vector<Object> objects_;
  Numbering smoothing_groups_;
};

}  // namespace

scene::Model read_obj(Context& context, std::string_view name, std::string_view bytes) {
  ObjReader reader(context, text_of(bytes));
  MaterialLibrary library(context);
  for (const std::string& path : material_libraries(bytes)) library.add(resolve_path(name, path));

  // A material that no face uses is not read, so a fault in it does no harm.
  std::vector<std::string> used(reader.materials.names.size());
  for (const Face& face : reader.polygons.faces) {
    if (used[face.material].empty()) used[face.material] = reader.materials.names[face.material];
  }
  scene::Model model;
  library.supply(used, model);
  add_polygons(context, std::move(reader.polygons), model);
  return model;
}

}  // namespace offstage::import
