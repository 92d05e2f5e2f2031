// The mesh files of a robot's visuals, each read once and copied into the links that use it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "renderer/import/building/mesh_builder.h"

namespace offstage::import::urdf {

class MeshFiles {
 public:
  MeshFiles(Context& context, scene::Model& robot) : context_(context), robot_(robot) {}

  // As in RViz, a mesh keeps its own materials, and only those parts that have none get the visual's.
  void add(const std::string& name, const glm::dmat4& link_from_mesh, std::optional<uint32_t> material,
           MeshBuilder& link);

 private:
  struct File {
    scene::Model model;
    glm::dmat4 mesh_from_model{1};
    uint32_t first_material = 0;  // In the robot.
  };

  File read(const std::string& name);

  Context& context_;
  scene::Model& robot_;
  std::map<std::string, File> files_;
};

}  // namespace offstage::import::urdf
