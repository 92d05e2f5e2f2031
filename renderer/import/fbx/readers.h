// The parts of the FBX reader, which is glue around ufbx.
#pragma once

#include <ufbx.h>

#include <map>
#include <string>
#include <string_view>

#include "renderer/import/building/texture_pool.h"

namespace offstage::import::fbx {

inline std::string text(const ufbx_string& string) { return {string.data, string.length}; }
inline glm::dvec3 vector(const ufbx_vec3& v) { return {v.x, v.y, v.z}; }
inline glm::dvec4 vector(const ufbx_quat& q) { return {q.x, q.y, q.z, q.w}; }
inline glm::dmat4 matrix(const ufbx_matrix& m) {
  return {glm::dvec4(vector(m.cols[0]), 0), glm::dvec4(vector(m.cols[1]), 0), glm::dvec4(vector(m.cols[2]), 0),
          glm::dvec4(vector(m.cols[3]), 1)};
}

class Materials {
 public:
  Materials(Context& context, std::string_view name, scene::Model& model)
      : context_(context), name_(name), model_(model), pool_(context, model) {}

  // The model's material for one of the file's, or for none, on a mesh. Textures name the mesh's coordinates.
  uint32_t find(const ufbx_material* material, const ufbx_mesh& mesh);

 private:
  scene::TextureRef texture(const ufbx_material_map& map, const ufbx_mesh& mesh, const LazyText& owner);
  scene::Material read(const ufbx_material& source, const ufbx_mesh& mesh);

  Context& context_;
  std::string_view name_;
  scene::Model& model_;
  TexturePool pool_;
  std::map<std::tuple<const ufbx_material*, std::string, bool>, uint32_t> known_;
};

}  // namespace offstage::import::fbx
