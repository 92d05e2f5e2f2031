#include "renderer/import/mesh_files/assimp.h"

#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <array>
#include <assimp/IOSystem.hpp>
#include <assimp/Importer.hpp>
#include <cmath>
#include <map>

#include <span>

#include "common/error.h"
#include "renderer/import/geometry.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import {
namespace {

using scene::Primitive;
using scene::Topology;

class NoFiles : public Assimp::IOSystem {
 public:
  bool Exists(const char* /*name*/) const override { return false; }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* /*name*/, const char* /*mode*/) override { return nullptr; }
  void Close(Assimp::IOStream* /*stream*/) override {}
};

bool is_finite(const aiVector3D& point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

// Assimp's own steps use the indices unchecked. Returns whether there is anything to triangulate.
bool check_faces(const aiScene& source) {
  bool polygons = false;
  for (const aiMesh* mesh : std::span(source.mMeshes, source.mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      polygons = polygons || face.mNumIndices > 3;
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index < mesh->mNumVertices && is_finite(mesh->mVertices[index])) continue;
        const std::string problem = index < mesh->mNumVertices ? "its position is not finite"
                                                               : fmt::format("there are only {}", mesh->mNumVertices);
        throw Error(Reason::kInvalidAsset,
                    fmt::format("face {} uses vertex {}, but {}", &face - mesh->mFaces, index, problem));
      }
    }
  }
  return polygons;
}

std::map<Topology, std::vector<uint32_t>> indices_of(const aiMesh& mesh) {
  std::map<Topology, std::vector<uint32_t>> lists;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices == 0 || face.mNumIndices > 3) continue;
    constexpr std::array kTopologies{Topology::kPoints, Topology::kLines, Topology::kTriangles};
    std::vector<uint32_t>& list = lists[kTopologies[face.mNumIndices - 1]];
    list.insert(list.end(), face.mIndices, face.mIndices + face.mNumIndices);
  }
  for (uint32_t i = 0; mesh.mNumFaces == 0 && i < mesh.mNumVertices; ++i) {
    if (is_finite(mesh.mVertices[i])) lists[Topology::kPoints].push_back(i);
  }
  return lists;
}

void copy_vertices(const aiMesh& mesh, std::span<const uint32_t> vertices, Primitive& primitive) {
  for (const uint32_t i : vertices) {
    primitive.shape.positions.emplace_back(mesh.mVertices[i].x, mesh.mVertices[i].y, mesh.mVertices[i].z);
    if (const aiVector3D* normals = mesh.mNormals) {
      primitive.shape.normals.emplace_back(normals[i].x, normals[i].y, normals[i].z);
    }
    if (const aiVector3D* uvs = mesh.mTextureCoords[0]) primitive.uvs[0].push_back(vertex_uv(uvs[i].x, uvs[i].y));
    if (const aiColor4D* colors = mesh.mColors[0]) {
      primitive.colors.push_back(vertex_color({colors[i].r, colors[i].g, colors[i].b}));
    }
  }
}

// These formats have no transforms, so every node with something to draw becomes a root.
void add_nodes(const aiScene& source, const aiNode& node, scene::Model& model) {
  scene::Mesh mesh;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    for (auto& [topology, indices] : indices_of(*source.mMeshes[index])) {
      mesh.primitives.push_back(static_cast<uint32_t>(model.primitives.size()));
      Primitive& primitive = model.primitives.emplace_back();
      primitive.topology = topology;
      primitive.material = source.mMeshes[index]->mMaterialIndex;
      primitive.indices = std::move(indices);
      copy_vertices(*source.mMeshes[index], compact(primitive.indices), primitive);
    }
  }
  if (!mesh.primitives.empty()) {
    const auto index = static_cast<uint32_t>(model.nodes.size());
    const bool named = &node != source.mRootNode && node.mName != aiString("defaultobject");
    model.nodes.push_back({.name = named ? valid_utf8(node.mName.C_Str()) : "", .mesh = index});
    model.meshes.push_back(std::move(mesh));
    model.scenes.front().roots.push_back(index);
  }
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) add_nodes(source, *child, model);
}

}  // namespace

Geometry read_geometry(std::string_view format, std::string_view bytes) {
  Assimp::Importer importer;
  importer.SetIOHandler(new NoFiles);  // The importer owns it.
  const aiScene* source = importer.ReadFileFromMemory(bytes.data(), bytes.size(), 0, std::string(format).c_str());
  if (source != nullptr && check_faces(*source)) source = importer.ApplyPostProcessing(aiProcess_Triangulate);
  if (source == nullptr) {
    throw Error(Reason::kInvalidAsset, fmt::format("the file is damaged: {}", quote(importer.GetErrorString())));
  }

  Geometry geometry;
  geometry.model.scenes.emplace_back();
  if (source->mRootNode != nullptr) add_nodes(*source, *source->mRootNode, geometry.model);
  if (geometry.model.primitives.empty()) throw Error(Reason::kInvalidAsset, "the file has no faces and no points");
  for (const aiMaterial* material : std::span(source->mMaterials, source->mNumMaterials)) {
    aiString name;
    material->Get(AI_MATKEY_NAME, name);
    geometry.material_names.emplace_back(name.C_Str());
  }
  return geometry;
}

}  // namespace offstage::import
