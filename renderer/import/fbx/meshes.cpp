#include "renderer/import/fbx/meshes.h"

#include "renderer/import/building/mesh_builder.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import::fbx {
namespace {

Corner corner_at(const ufbx_mesh& mesh, std::size_t index) {
  Corner corner{.point = mesh.vertex_indices[index]};
  if (mesh.vertex_normal.exists) corner.normal = floats_or_zero(vector(mesh.vertex_normal[index]));
  for (std::size_t set = 0; set < std::min(mesh.uv_sets.count, corner.uvs.size()); ++set) {
    const ufbx_vertex_vec2& uvs = mesh.uv_sets[set].vertex_uv;
    if (uvs.exists) corner.uvs[set] = vertex_uv(uvs[index].x, uvs[index].y);
  }
  return corner;
}

// Games keep masks and weights in vertex colours, so beside a texture they are not a colour.
bool shows_vertex_colors(const ufbx_mesh& mesh, const scene::Material& material) {
  return mesh.vertex_color.exists && !material.texture(scene::Slot::kBaseColor).present();
}

void add_deformers(Context& context, const ufbx_mesh& mesh, MeshBuilder& builder) {
  if (const ufbx_skin_deformer* skin = skin_of(mesh)) {
    builder.bind_rest_to(static_cast<uint32_t>(skin->clusters.count));
    for (uint32_t joint = 0; joint < skin->clusters.count; ++joint) {
      const ufbx_skin_cluster& cluster = *skin->clusters[joint];
      for (std::size_t i = 0; i < cluster.num_weights; ++i)
        builder.add_influence(cluster.vertices[i], {joint, float_or_zero(cluster.weights[i])});
    }
  }
  for (const ufbx_blend_channel* channel : blend_channels(mesh)) {
    if (channel->keyframes.count > 1) {
      context.warn([&] { return "the in-between shapes of " + quote(text(channel->name)) + " are left out"; });
    }
    const ufbx_blend_shape& shape = *channel->target_shape;
    scene::Shape& target = builder.add_target();
    if (shape.normal_offsets.count >= shape.num_offsets) target.normals = target.positions;
    for (std::size_t i = 0; i < shape.num_offsets; ++i) {
      const uint32_t point = shape.offset_vertices[i];
      if (point >= target.positions.size()) continue;
      target.positions[point] = floats_or_zero(vector(shape.position_offsets[i]));
      if (!target.normals.empty()) target.normals[point] = floats_or_zero(vector(shape.normal_offsets[i]));
    }
  }
}

}  // namespace

std::vector<const ufbx_blend_channel*> blend_channels(const ufbx_mesh& mesh) {
  std::vector<const ufbx_blend_channel*> channels;
  for (const ufbx_blend_deformer* deformer : mesh.blend_deformers) {
    for (const ufbx_blend_channel* channel : deformer->channels) {
      if (channel->target_shape != nullptr) channels.push_back(channel);
    }
  }
  return channels;
}

const ufbx_skin_deformer* skin_of(const ufbx_mesh& mesh) {
  return mesh.skin_deformers.count > 0 && mesh.skin_deformers[0]->clusters.count > 0 ? mesh.skin_deformers[0] : nullptr;
}

std::optional<uint32_t> add_mesh(Context& context, const ufbx_node& node, Materials& materials, scene::Model& model) {
  const ufbx_mesh& mesh = *node.mesh;
  MeshBuilder builder(context);
  for (const ufbx_vec3& position : mesh.vertices) builder.add_point(vector(position));
  add_deformers(context, mesh, builder);

  std::vector<std::optional<uint32_t>> found(node.materials.count + 1);
  std::vector<Corner> corners;
  for (std::size_t face = 0; face < mesh.faces.count; ++face) {
    const std::size_t slot =
        std::min<std::size_t>(face < mesh.face_material.count ? mesh.face_material[face] : 0, node.materials.count);
    std::optional<uint32_t>& known = found[slot];
    if (!known) known = materials.find(slot < node.materials.count ? node.materials[slot] : nullptr, mesh);
    const bool colored = shows_vertex_colors(mesh, model.materials[*known]);
    corners.clear();
    for (std::size_t i = 0; i < mesh.faces[face].num_indices; ++i) {
      const std::size_t index = mesh.faces[face].index_begin + i;
      corners.push_back(corner_at(mesh, index));
      if (!colored) continue;
      const ufbx_vec4 color = mesh.vertex_color[index];
      corners.back().color = vertex_color(glm::clamp(floats_or_zero({color.x, color.y, color.z}), 0.0F, 1.0F));
    }
    builder.add_face(*known, corners);
  }
  for (uint32_t i = 0; mesh.faces.count == 0 && i < mesh.vertices.count; ++i) {
    builder.add_face(materials.find(nullptr, mesh), std::array{Corner{.point = i}});
  }
  return std::move(builder).finish(model);
}

}  // namespace offstage::import::fbx
