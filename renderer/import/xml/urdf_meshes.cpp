#include "renderer/import/xml/urdf_meshes.h"

#include <fmt/format.h>

#include <algorithm>
#include <glm/matrix.hpp>
#include <iterator>

#include "common/error.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/formats.h"
#include "renderer/import/geometry.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/scene/model_pose.h"

namespace offstage::import::urdf {
namespace {

void copy_part(const scene::Primitive& primitive, const scene::Deformed* deformed, const glm::dmat4& transform,
               uint32_t material, MeshBuilder& to) {
  const scene::Shape& shape =
      deformed != nullptr && !deformed->shape.positions.empty() ? deformed->shape : primitive.shape;
  const auto first = static_cast<uint32_t>(to.points().size());
  for (const glm::vec3& position : shape.positions) to.add_point(transform * glm::dvec4(position, 1));
  const glm::dmat3 for_normals = glm::transpose(glm::inverse(glm::dmat3(transform)));
  const bool mirrored = glm::determinant(transform) < 0;
  std::vector<Corner> face;
  for (const uint32_t index : primitive.indices) {
    Corner& corner = face.emplace_back(Corner{.point = first + index});
    if (!shape.normals.empty()) corner.normal = direction(for_normals * glm::dvec3(shape.normals[index]));
    if (!primitive.colors.empty()) corner.color = primitive.colors[index];
    for (std::size_t set = 0; set < corner.uvs.size(); ++set) {
      if (!primitive.uvs[set].empty()) corner.uvs[set] = primitive.uvs[set][index];
    }
    if (face.size() < 3 - static_cast<std::size_t>(primitive.topology)) continue;
    if (mirrored) std::ranges::reverse(face);
    to.add_face(material, face);
    face.clear();
  }
}

}  // namespace

MeshFiles::File MeshFiles::read(const std::string& name) {
  const std::optional<std::string_view> bytes = context_.find(name);
  if (!bytes) {
    throw Error(
        Reason::kMissingAsset,
        fmt::format("the mesh {} is missing: it must be in the robot's folder, or in one given with --allow-read",
                    quote(name)));
  }
  const Format format = detect_format(name, *bytes);
  File file{.first_material = static_cast<uint32_t>(robot_.materials.size())};
  within(name, [&] {
    if (format == Format::kUrdf || format == Format::kZip)
      throw Error(Reason::kInvalidAsset, "a robot or a ZIP cannot be a link's mesh");
    file.model = read_model(context_, name, *bytes);
  });
  // ROS takes a mesh's axes for the link's, whatever it calls up, except for glTF's.
  file.mesh_from_model =
      glm::dmat4(file.model.metres * (format == Format::kGltf ? glm::transpose(scene::kYUpFromZUp) : glm::dmat3(1)));
  for (std::size_t i = 0; i < file.model.materials.size(); ++i) {
    scene::Material material = file.model.materials[i];
    for (scene::TextureRef& texture : material.textures) {
      if (texture.present()) texture.image += static_cast<int32_t>(robot_.images.size());
    }
    add_material(context_, robot_, material, file.model.material_name(i));
  }
  std::ranges::move(file.model.images, std::back_inserter(robot_.images));
  return file;
}

void MeshFiles::add(const std::string& name, const glm::dmat4& link_from_mesh, std::optional<uint32_t> material,
                    MeshBuilder& link) {
  if (!files_.contains(name)) files_[name] = read(name);
  const File& file = files_.at(name);
  for (const scene::ModelPart& part : scene::pose_model(file.model, {.scene = file.model.default_scene}).parts) {
    const scene::Primitive& primitive = file.model.primitives[part.primitive];
    // Blender calls the lack of a material "None".
    const bool plain = (part.material->base_color == plain_material().base_color &&
                        part.material->roughness == plain_material().roughness) ||
                       (file.model.material_name(primitive.material) == "None" &&
                        std::ranges::none_of(part.material->textures, &scene::TextureRef::present));
    copy_part(primitive, part.deformed.get(), link_from_mesh * file.mesh_from_model * part.model_from_mesh,
              plain && material ? *material : file.first_material + primitive.material, link);
  }
}

}  // namespace offstage::import::urdf
