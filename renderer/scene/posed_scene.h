// A scene at one instant, flattened to what is drawn. This, a camera and settings are all that a frame needs.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "renderer/scene/model.h"

namespace offstage::scene {

// A primitive's vertices after morphing and skinning. What is empty here is taken from the primitive.
struct Deformed {
  Shape shape;
  UvSets uvs;
  std::vector<glm::vec4> colors;
};

// One primitive in one place. Pieces with the same primitive, material and vertices are drawn as instances.
struct Piece {
  uint32_t model = 0;      // Into PosedScene::models.
  uint32_t primitive = 0;  // Into that model's primitives.
  const Material* material =
      nullptr;  // The model's, or one of PosedScene::materials. Its images are found by image_of().
  std::shared_ptr<const Deformed> deformed;
  glm::dmat4 world_from_mesh{1};
  Bounds bounds;    // In world space; holds every vertex.
  uint32_t id = 1;  // What the id output shows.
  // Its object, that one's mesh node, and which copy. With `primitive`, they find it in another pose.
  std::array<uint32_t, 3> origin{};
};

// An object of several pieces whose model is at rest, so that they keep their places among each other.
struct Body {
  glm::dmat4 world_from_model{1};
  std::size_t first_piece = 0;
  std::shared_ptr<const std::vector<glm::dmat4>> model_from_mesh;  // For each piece. Objects that are alike share it.
};

struct PosedScene {
  std::vector<std::shared_ptr<const Model>> models;        // Each once.
  std::vector<std::shared_ptr<const Material>> materials;  // Animated or overridden copies.
  std::vector<Piece> pieces;  // In a repeatable order, which decides between coplanar faces.
  std::vector<Body> bodies;
  std::vector<Light> lights;
  Bounds bounds;
  std::vector<std::shared_ptr<const Image>> pictures;  // Those of material overrides.

  // A TextureRef::image from here on counts among those.
  static constexpr int32_t kFirstPicture = 1 << 30;

  std::shared_ptr<const Image> image_of(uint32_t model, int32_t image) const {
    if (image >= kFirstPicture) return pictures[image - kFirstPicture];
    return {models[model], &models[model]->images[image]};
  }
  // Whether it goes to the GPU with its model's geometry, and not by itself.
  bool is_packed(uint32_t model, int32_t image) const {
    return image < kFirstPicture && !models[model]->images[image].large();
  }
};

}  // namespace offstage::scene
