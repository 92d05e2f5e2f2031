#include "renderer/import/assimp/scene.h"

#include <map>
#include <span>

#include "renderer/import/assimp/materials.h"
#include "renderer/import/building/mesh_builder.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import::assimp {
namespace {

glm::dvec3 vector(const aiVector3D& v) { return {v.x, v.y, v.z}; }

class Converter {
 public:
  Converter(Context& context, std::string_view name, const aiScene& file)
      : context_(context), name_(name), file_(file) {}

  scene::Model run() && {
    add(*file_.mRootNode, std::nullopt, 0);
    for (const auto& [index, source] : with_meshes_) add_mesh_to(index, *source);
    for (const aiCamera* camera : std::span(file_.mCameras, file_.mNumCameras)) {
      const double aspect = camera->mAspect > 0 ? camera->mAspect : 1;
      if (const auto node = find(camera->mName))
        add_camera(model_, *node, 2 * std::atan(std::tan(camera->mHorizontalFOV / 2) / aspect), aspect);
    }
    for (const aiAnimation* animation : std::span(file_.mAnimations, file_.mNumAnimations)) add_animation(*animation);
    warn_left_out(context_, file_.mNumLights, "light", "lights");
    finish_model(model_);
    return std::move(model_);
  }

 private:
  std::optional<uint32_t> find(const aiString& name) const {
    const auto found = nodes_.find(name.C_Str());
    return found != nodes_.end() ? std::optional(found->second) : std::nullopt;
  }

  void add(const aiNode& source, std::optional<uint32_t> parent, std::size_t depth) {
    context_.check_depth(depth);
    const uint32_t index = add_node(context_, model_, parent, {.name = source.mName.C_Str()});
    if (parent) model_.nodes[index].matrix = matrix(source.mTransformation);
    nodes_.emplace(source.mName.C_Str(), index);
    if (source.mNumMeshes > 0) with_meshes_.emplace_back(index, &source);
    for (const aiNode* child : std::span(source.mChildren, source.mNumChildren)) add(*child, index, depth + 1);
  }

  // Vertex colours take the place of the material's, as in OBJ, unless it has a texture or they are all white.
  std::pair<uint32_t, bool> material_of(const aiMesh& mesh) {
    const auto painted = [](const aiColor4D& color) { return color.r < 1 || color.g < 1 || color.b < 1; };
    const bool colored =
        mesh.HasVertexColors(0) && std::ranges::any_of(std::span(mesh.mColors[0], mesh.mNumVertices), painted);
    const auto [known, added] = materials_.try_emplace({mesh.mMaterialIndex, colored});
    if (added) {
      scene::Material material =
          mesh.mMaterialIndex < file_.mNumMaterials
              ? read_material(context_, name_, file_, *file_.mMaterials[mesh.mMaterialIndex], pool_)
              : plain_material();
      if (colored) material.base_color = {1, 1, 1, material.base_color.a};
      const bool own = mesh.mMaterialIndex < file_.mNumMaterials;
      known->second = add_material(context_, model_, material,
                                   own ? name_of(*file_.mMaterials[mesh.mMaterialIndex]) : std::nullopt);
    }
    return {known->second, colored && !model_.materials[known->second].texture(scene::Slot::kBaseColor).present()};
  }

  void add_faces(const aiMesh& mesh, uint32_t first, MeshBuilder& builder) {
    const auto [material, colored] = material_of(mesh);
    // Assimp guesses a texture's set from its name, so a mesh may lack the second.
    const unsigned sets =
        std::ranges::max(model_.materials[material].textures, {}, &scene::TextureRef::uv_set).uv_set + 1;
    std::vector<Corner> corners;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      corners.clear();
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
        if (index >= mesh.mNumVertices) throw Error(Reason::kInvalidAsset, "a face uses a vertex that its mesh lacks");
        Corner& corner = corners.emplace_back(Corner{.point = first + index});
        if (mesh.HasNormals()) corner.normal = vector(mesh.mNormals[index]);
        for (unsigned set = 0; set < sets && mesh.HasTextureCoords(0); ++set) {
          const aiVector3D& uv = mesh.mTextureCoords[mesh.HasTextureCoords(set) ? set : 0][index];
          corner.uvs[set] = vertex_uv(uv.x, uv.y);
        }
        if (!colored) continue;
        const aiColor4D& color = mesh.mColors[0][index];
        corner.color = vertex_color(glm::clamp(floats_or_zero({color.r, color.g, color.b}), 0.0F, 1.0F));
      }
      builder.add_face(material, corners);
    }
  }

  void add_mesh_to(uint32_t index, const aiNode& source) {
    const std::vector parts(source.mMeshes, source.mMeshes + source.mNumMeshes);
    if (const auto known = rigid_meshes_.find(parts); known != rigid_meshes_.end()) {
      model_.nodes[index].mesh = known->second;
      return;
    }
    MeshBuilder builder(context_);
    scene::Skin skin{.joints = {index}, .inverse_binds = {glm::mat4(1)}};  // The first holds what no bone moves.
    for (const unsigned part : parts) {
      if (part >= file_.mNumMeshes) throw Error(Reason::kInvalidAsset, "a node uses a mesh that the file lacks");
      const aiMesh& mesh = *file_.mMeshes[part];
      const auto first = static_cast<uint32_t>(builder.points().size());
      for (const aiVector3D& position : std::span(mesh.mVertices, mesh.mNumVertices))
        builder.add_point(vector(position));
      add_faces(mesh, first, builder);
      for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) {
        const std::optional<uint32_t> joint = find(bone->mName);
        if (!joint) {
          context_.warn([] { return "a skin's bone is not in the scene, and is ignored"; });
          continue;
        }
        for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
          builder.add_influence(first + weight.mVertexId, {static_cast<uint32_t>(skin.joints.size()), weight.mWeight});
        }
        skin.joints.push_back(*joint);
        skin.inverse_binds.emplace_back(matrix(bone->mOffsetMatrix));
      }
      if (mesh.mNumAnimMeshes > 0) context_.warn([] { return "morph targets are left out"; });
    }
    const std::optional<uint32_t> mesh = model_.nodes[index].mesh = std::move(builder).finish(model_);
    if (skin.joints.size() == 1) return void(rigid_meshes_[parts] = mesh);
    model_.nodes[index].skin = static_cast<uint32_t>(model_.skins.size());
    model_.skins.push_back(std::move(skin));
  }

  void add_animation(const aiAnimation& source) {
    scene::Animation& animation = model_.animations.emplace_back(scene::Animation{.name = source.mName.C_Str()});
    const double ticks = source.mTicksPerSecond > 0 ? source.mTicksPerSecond : 30;
    for (const aiNodeAnim* channel : std::span(source.mChannels, source.mNumChannels)) {
      const std::optional<uint32_t> index = find(channel->mNodeName);
      if (!index) continue;
      scene::Node& node = model_.nodes[*index];
      if (node.matrix) set_parts(node, glm::dmat4(*node.matrix));
      Motion motion(*index);
      for (const aiVectorKey& key : std::span(channel->mPositionKeys, channel->mNumPositionKeys))
        motion.translation.add(key.mTime / ticks, vector(key.mValue));
      for (const aiQuatKey& key : std::span(channel->mRotationKeys, channel->mNumRotationKeys)) {
        motion.rotation.add(key.mTime / ticks, glm::dvec4(key.mValue.x, key.mValue.y, key.mValue.z, key.mValue.w));
      }
      for (const aiVectorKey& key : std::span(channel->mScalingKeys, channel->mNumScalingKeys))
        motion.scale.add(key.mTime / ticks, vector(key.mValue));
      motion.move_into(animation);
    }
  }

  Context& context_;
  std::string_view name_;
  const aiScene& file_;
  scene::Model model_;
  TexturePool pool_{context_, model_};
  std::map<std::string, uint32_t> nodes_;
  std::vector<std::pair<uint32_t, const aiNode*>> with_meshes_;
  std::map<std::pair<unsigned, bool>, uint32_t> materials_;
  std::map<std::vector<unsigned>, std::optional<uint32_t>> rigid_meshes_;
};

}  // namespace

scene::Model convert(Context& context, std::string_view name, const aiScene& file) {
  return Converter(context, name, file).run();
}

}  // namespace offstage::import::assimp
