#include "renderer/rays/ray_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <glm/matrix.hpp>
#include <map>
#include <ranges>
#include <utility>

#include "renderer/gpu/device/buffer_view.h"
#include "renderer/materials/record.h"
#include "renderer/rays/emitters.h"
#include "renderer/rays/ray_materials.h"
#include "renderer/scene/extent.h"

namespace offstage::rays {
namespace {

using passes::Batch;

constexpr uint32_t kSceneDepth = 12;
constexpr uint32_t kInFrame = 1U << 30U;  // Marks a row as the frame's, not the store's.
constexpr uint32_t kPartRows = 5;

// As traverse.hlsli has them.
enum Flag : uint32_t {
  kOpaque = 1,
  kTranslucent = 2,
  kOneSided = 4,
  kClear = 8,  // Some light may pass.
  kVolume = 16,
  kSlab = 32,  // It has a thickness, but encloses nothing.
  kStraight = 64,
  kNormals = 128,
  kBlended = 256,
  kMasked = 512,
  kUnlit = 1024,
};

uint32_t flags_of(const Batch& batch, bool encloses) {
  const scene::Material& material = batch.material();
  const bool thick = materials::has_layer(material, scene::Layer::kVolume);
  const bool masked = material.alpha_mode == scene::AlphaMode::kMask;
  const auto bit = [](bool holds, Flag flag) { return holds ? flag : 0U; };
  return (batch.translucent() ? kTranslucent : kOpaque) |
         bit(!material.double_sided && !(thick && encloses), kOneSided) | bit(batch.translucent() || masked, kClear) |
         bit(thick, encloses ? kVolume : kSlab) | bit(is_straight(material), kStraight) |
         bit(!batch.primitive->shape.normals.empty(), kNormals) |
         bit(material.alpha_mode == scene::AlphaMode::kBlend, kBlended) | bit(masked, kMasked) |
         bit(batch.unlit(), kUnlit);
}

uint32_t address_of(const Mesh& mesh, uint64_t row) {
  return static_cast<uint32_t>(row) | (mesh.deformed ? kInFrame : 0);
}

// From the camera. One that flattens its mesh is given a little depth, so that it has an inverse. Nothing if it leaves
// no area.
std::optional<glm::dmat4> placement_of(const Cluster& cluster, const glm::dvec3& eye) {
  constexpr double kFlat = 1e-6;
  const auto size_of = [](const glm::dmat3& m) {
    return std::max({glm::length(m[0]), glm::length(m[1]), glm::length(m[2])});
  };
  glm::dmat3 axes(cluster.world_from_mesh);
  const glm::dmat3 cofactors(glm::cross(axes[1], axes[2]), glm::cross(axes[2], axes[0]), glm::cross(axes[0], axes[1]));
  if (!(size_of(cofactors) > 0)) return std::nullopt;
  const double determinant = glm::determinant(axes);
  if (std::abs(determinant) < kFlat * kFlat * size_of(axes) * size_of(cofactors)) {
    axes += cofactors * (kFlat * size_of(axes) / size_of(cofactors));
  }
  glm::dmat4 placement(axes);
  placement[3] = cluster.world_from_mesh[3] - glm::dvec4(eye, 0);
  return placement;
}

// As point.hlsli has it.
float scale_of(const scene::Piece& piece) {
  const glm::dmat3 axes(piece.world_from_mesh);
  return static_cast<float>(
      std::sqrt((glm::dot(axes[0], axes[0]) + glm::dot(axes[1], axes[1]) + glm::dot(axes[2], axes[2])) / 3));
}

Box box_around(const Box& box, const glm::dmat4& placement) {
  const scene::Bounds bounds = scene::transformed({box.low, box.high}, placement);
  const double margin = 1e-6 * (glm::length(glm::dvec3(placement[3])) + glm::length(bounds.center()) + bounds.radius());
  return {bounds.min - margin, bounds.max + margin};
}

}  // namespace

RayScene::RayScene(gpu::Device& device, residency::Cache& cache, const residency::User& user,
                   const scene::PosedScene& scene, const scene::Camera& camera, const passes::View& view,
                   const passes::DrawList& draws, const Needs& needs)
    : device_(device),
      needs_(needs),
      meshes_(acquire_meshes(device, cache, user, scene, draws)),
      rows_(8 * meshes_.clusters.size(), Row(0)),  // Room for the tree.
      surface_macros_(surface_macros(draws, needs)) {
  const passes::TextureLevels levels = heap_levels(scene, camera, view, draws, needs);
  heap_ = acquire_heap(device, cache, user, scene, levels);
  std::map<passes::ModelImage, HeapImage> images;
  for (const auto& entry : levels) images.emplace_hint(images.end(), entry.first, heap_->images[images.size()]);

  std::vector<uint32_t> material_rows(draws.all().size());
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> known;
  double triangles = 0;
  for (const Batch& batch : draws.all()) {
    if (!batch.triangles()) continue;
    const auto [entry, is_new] = known.try_emplace({batch.material_index, batch.kind}, rows_.size());
    if (is_new) append_record(rows_, batch, images);
    material_rows[batch.index] = entry->second;
    triangles += static_cast<double>(batch.primitive->indices.size()) / 3 * batch.instances;
  }
  lay_out_parts(material_rows, scene, passes::eye_of(camera));
  if (needs.paths) lay_out_emitters();
  place_deformed();
  plant_tree(passes::eye_of(camera));
  work_ = 0.04 * std::log2(triangles + 2) * (has_clear_parts() ? 2 : 1);
}

// A part's first row has its flags, its rank, its material and its vertices. The second has their stride and their row
// of colours, its scale, how likely a square metre of it is to be aimed at, and its mesh. Then comes its placement.
void RayScene::lay_out_parts(const std::vector<uint32_t>& material_rows, const scene::PosedScene& scene,
                             const glm::dvec3& eye) {
  for (Cluster& cluster : meshes_.clusters) {
    const MeshTree& mesh = *meshes_.all[cluster.mesh].tree;
    const glm::mat4 rows = glm::transpose(placement_of(cluster, eye).value_or(glm::dmat4(1)));
    for (std::size_t i = 0; i < cluster.parts.size(); ++i) {
      Part& part = cluster.parts[i];
      part.row = static_cast<uint32_t>(rows_.size());
      const uint32_t flags = flags_of(*part.batch, mesh.encloses[i]);
      flags_ |= flags;
      // Of faces that lie in one plane, a translucent one comes first, and then the one that is drawn last.
      const auto rank =
          static_cast<uint32_t>(part.piece - scene.pieces.data()) + (part.batch->translucent() ? 1U << 30U : 1U << 29U);
      rows_.emplace_back(flags, rank, material_rows[part.batch->index], 0);
      rows_.emplace_back(mesh.layouts[i].stride | (mesh.layouts[i].color_row << 8U),
                         std::bit_cast<uint32_t>(scale_of(*part.piece)), 0, 0);
      for (int row = 0; row < 3; ++row) rows_.push_back(row_of(rows[row]));
    }
  }
}

// Each has the share of the power up to its end, its part, its leaf within its mesh, and which of that leaf's
// triangles.
void RayScene::lay_out_emitters() {
  const std::vector<Emitter> emitters = list_emitters(meshes_);
  emitters_ = {rows_.size(), emitters.size()};
  for (const Emitter& each : emitters) {
    const double power = emitters.back().end;
    rows_[each.part->row + 1].z =
        std::bit_cast<uint32_t>(static_cast<float>(brightness_of(*each.part->piece->material) / power));
    rows_.emplace_back(std::bit_cast<uint32_t>(static_cast<float>(each.end / power)), each.part->row, each.leaf,
                       each.second ? 1 : 0);
  }
}

void RayScene::place_deformed() {
  rows_.resize((rows_.size() + 3) / 4 * 4, Row(0));
  end_row_ = rows_.size();
  for (Mesh& mesh : meshes_.all) {
    if (!mesh.deformed) continue;
    mesh.first_row = std::exchange(end_row_, end_row_ + mesh.tree->rows());
    deformed_.push_back({mesh.first_row * sizeof(Row), std::as_bytes(std::span(mesh.tree->tree.items)), mesh.tree});
    deformed_.push_back({mesh.vertex_row() * sizeof(Row), std::as_bytes(std::span(mesh.tree->vertices)), mesh.tree});
  }
  require_room(end_row_);
  for (const Cluster& cluster : meshes_.clusters) {
    const Mesh& mesh = meshes_.all[cluster.mesh];
    for (std::size_t i = 0; i < cluster.parts.size(); ++i) {
      rows_[cluster.parts[i].row].w = address_of(mesh, mesh.vertex_row() + mesh.tree->layouts[i].first_row);
      rows_[cluster.parts[i].row + 1].w = address_of(mesh, mesh.first_row);
    }
  }
}

// A leaf has the rows of mesh_from_world, then its translation. In w are its kind, its mesh and its first part.
void RayScene::plant_tree(const glm::dvec3& eye) {
  std::vector<Box> boxes;
  std::vector<Item> leaves;
  for (const Cluster& cluster : meshes_.clusters) {
    const std::optional<glm::dmat4> placement = placement_of(cluster, eye);
    if (!placement) continue;
    const Mesh& mesh = meshes_.all[cluster.mesh];
    const glm::dmat4 inverse = glm::inverse(*placement);
    const glm::dmat4 rows = glm::transpose(inverse);
    boxes.push_back(box_around(mesh.tree->tree.box, *placement));
    leaves.push_back({row_of(rows[0], static_cast<uint32_t>(Kind::kInstance)),
                      row_of(rows[1], address_of(mesh, mesh.first_row)), row_of(rows[2], cluster.parts.front().row),
                      row_of(inverse[3], 0)});
  }
  const Tree tree = build_tree(boxes, [&](uint32_t i) { return leaves[i]; }, kSceneDepth);
  auto end = rows_.begin();
  for (const Item& item : tree.items) end = std::ranges::copy(item, end).out;
  one_mesh_ = leaves.size() == 1 && deformed_.empty();
  // Few sizes, since each is another shader.
  const auto depth_of = [](const Mesh& mesh) { return mesh.tree->tree.depth; };
  const uint32_t depth = tree.depth + depth_of(std::ranges::max(meshes_.all, {}, depth_of));
  stack_rows_ = depth <= 12 ? 3 : (depth <= 16 ? 4 : (depth + 7) / 8 * 2);
}

uint64_t RayScene::move_into(gpu::Mirror& mirror) {
  const uint64_t sent = mirror.update(std::as_bytes(std::span(rows_)), deformed_);
  find_at(mirror.buffer(), 0);
  return sent;
}

void RayScene::find_at(const gpu::Buffer& buffer, uint64_t offset) {
  frame_ = gpu::uint4_view(device_, {&buffer, offset, mirrored_bytes()});
}

double RayScene::baked_reach() const {
  return std::ranges::max(meshes_.clusters | std::views::transform(&Cluster::reach));
}

bool RayScene::has_clear_parts() const { return (flags_ & kClear) != 0; }

void RayScene::bind(gpu::Variant& variant) const {
  variant.texture("RAY_STORE", meshes_.store->view);
  variant.texture("RAY_FRAME", frame_);
  variant.texture("RAY_TEXELS", heap_->view);
  variant.defines +=
      gpu::define("PART_ROWS", kPartRows) + slot_macros() + gpu::define("STACK_ROWS", static_cast<int>(stack_rows_));
  variant.defines += "#define EACH_STACK_ROW(DO)";
  for (uint32_t row = 0; row < stack_rows_; ++row) variant.defines += fmt::format(" DO({})", row);
  variant.defines += '\n';
  variant.flag("MANY_MESHES", !one_mesh_);
  variant.flag("DEFORMED_MESHES", !deformed_.empty());
  variant.flag("CLEAR_PARTS", has_clear_parts());
}

void RayScene::add_surfaces(gpu::Variant& variant) const {
  variant.defines += surface_macros_ + materials::record_macros();
}

}  // namespace offstage::rays
