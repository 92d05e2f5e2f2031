#include "renderer/import/mesh_files/sides.h"

#include <meshoptimizer.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "renderer/import/geometry.h"
#include "renderer/import/mesh_files/triangulate.h"

namespace offstage::import {
namespace {

bool is_polygon(const Face& face) { return face.topology == scene::Topology::kTriangles; }

// For each position, a number that it shares with those at the same place.
std::vector<uint32_t> places_of(std::vector<glm::dvec3> positions) {
  for (glm::dvec3& position : positions) position += 0.0;  // -0 becomes 0.
  std::vector<uint32_t> places(positions.size());
  meshopt_generateVertexRemap(places.data(), nullptr, places.size(), positions.data(), places.size(),
                              sizeof(glm::dvec3));
  return places;
}

}  // namespace

void add_smooth_normals(Polygons& polygons) {
  const auto wanted = [&](const Face& face) {
    return face.smoothing != 0 && is_polygon(face) && polygons.find(polygons.normals, face.first) == nullptr;
  };
  if (std::ranges::none_of(polygons.faces, wanted)) return;

  const std::vector<uint32_t> places = places_of(polygons.positions);
  std::vector<glm::vec3>& normals = polygons.normals.values;
  std::unordered_map<uint64_t, uint32_t> shared;  // By group and place.
  for (const Face& face : polygons.faces) {
    if (!wanted(face)) continue;
    const std::span<const uint32_t> corners = polygons.corners_of(face);
    const glm::dvec3 normal = polygon_normal(polygons.positions, corners);
    for (uint32_t i = 0; i < face.count; ++i) {
      const auto toward = [&](uint32_t step) {
        return direction(polygons.positions[corners[(i + step) % face.count]] - polygons.positions[corners[i]]);
      };
      const auto [entry, added] = shared.try_emplace(uint64_t{face.smoothing} << 32U | places[corners[i]],
                                                     static_cast<uint32_t>(normals.size()));
      if (added) normals.emplace_back(0);
      normals[entry->second] +=
          glm::vec3(normal * std::acos(std::clamp(glm::dot(toward(1), toward(face.count - 1)), -1.0, 1.0)));
      polygons.normals.set(face.first + i, entry->second);
    }
  }
}

// Two faces that run along an edge in opposite directions, and face opposite ways, are folded onto each other. Counting
// such edges also finds a quad whose two sides were cut along different diagonals.
std::vector<bool> find_backed_faces(const Polygons& polygons) {
  const std::vector<Face>& faces = polygons.faces;
  std::vector<bool> backed(faces.size());
  const auto like_first = [&](const Face& face) { return face.material == faces.front().material; };
  if (polygons.uvs.values.empty() && polygons.colors.values.empty() && std::ranges::all_of(faces, like_first)) {
    return backed;  // Either side would look the same.
  }

  struct Edge {
    uint64_t ends = 0;  // The lower place first.
    uint32_t face = 0;
    bool rises = false;
  };
  const std::vector<uint32_t> places = places_of(polygons.positions);
  std::vector<Edge> edges;
  std::vector<glm::vec3> normals(faces.size());
  for (uint32_t face = 0; face < faces.size(); ++face) {
    if (!is_polygon(faces[face])) continue;
    const std::span<const uint32_t> corners = polygons.corners_of(faces[face]);
    normals[face] = polygon_normal(polygons.positions, corners);
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const uint64_t from = places[corners[i]];
      const uint64_t to = places[corners[(i + 1) % corners.size()]];
      edges.push_back({std::min(from, to) << 32U | std::max(from, to), face, from < to});
    }
  }
  std::ranges::sort(edges, {}, &Edge::ends);

  constexpr std::size_t kMostAtAnEdge = 16;
  std::vector<uint32_t> folds(faces.size());
  for (std::size_t start = 0, end = 0; start < edges.size(); start = end) {
    while (end < edges.size() && edges[end].ends == edges[start].ends) ++end;
    const auto meeting = std::span(edges).subspan(start, std::min(end - start, kMostAtAnEdge));
    for (const Edge& edge : meeting) {
      const auto folded = [&](const Edge& other) {
        return other.rises != edge.rises && glm::dot(normals[other.face], normals[edge.face]) < -0.99999F;
      };
      if (std::ranges::any_of(meeting, folded)) ++folds[edge.face];
    }
  }
  for (std::size_t face = 0; face < faces.size(); ++face) backed[face] = 2 * folds[face] > faces[face].count;
  return backed;
}

void turn_normals_to_front(scene::Primitive& triangles) {
  const scene::Shape& shape = triangles.shape;
  if (shape.normals.empty()) return;
  const std::size_t count = shape.positions.size();
  std::vector<uint32_t> sources(count);
  std::iota(sources.begin(), sources.end(), 0U);
  std::vector<uint32_t> turned(count, kNoValue);
  for (std::size_t first = 0; first < triangles.indices.size(); first += 3) {
    const std::span corners(&triangles.indices[first], 3);
    const auto at = [&](std::size_t corner) { return glm::dvec3(shape.positions[corners[corner]]); };
    glm::dvec3 sum(0);
    for (const uint32_t vertex : corners) sum += direction(shape.normals[vertex]);
    if (glm::dot(sum, glm::cross(at(1) - at(0), at(2) - at(0))) >= 0) continue;
    for (uint32_t& vertex : corners) {
      if (turned[vertex] == kNoValue) {
        turned[vertex] = static_cast<uint32_t>(sources.size());
        sources.push_back(vertex);
      }
      vertex = turned[vertex];
    }
  }
  if (sources.size() == count) return;
  select_vertices(triangles, sources);
  for (glm::vec3& normal : std::span(triangles.shape.normals).subspan(count)) normal = -normal;
}

}  // namespace offstage::import
