// Small models, environments and cameras made in code, for tests whose expectations are worked out.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "renderer/scene/environment.h"
#include "renderer/scene/pose.h"
#include "renderer/scene/shapes.h"

namespace offstage::test {

// Colours are linear.
scene::Material unlit(const glm::vec4& color = glm::vec4(1));
scene::Material lambert(const glm::vec3& color = glm::vec3(1));  // Diffuse alone: its specular weight is 0.
scene::Material dielectric(const glm::vec3& color, float roughness);
scene::Material metal(const glm::vec3& color, float roughness);
scene::Material emitter(const glm::vec3& radiance);  // It reflects nothing.

// Positions alone, each used once.
scene::Primitive primitive_of(const std::vector<glm::vec3>& positions,
                              scene::Topology topology = scene::Topology::kTriangles);
// Centred on the origin and facing +Z, with normals, tangents, and UVs from (0, 0) at the top left to (1, 1).
scene::Primitive quad(float width = 1, float height = 1);
scene::Primitive shape(scene::ShapeKind kind);  // One metre across.

scene::Model model_of(scene::Primitive primitive, const scene::Material& material);
// Adds a root node with a mesh of its own, and gives the node's index.
uint32_t add_node(scene::Model& model, scene::Primitive primitive, const scene::Material& material);
// Gives the model's last material a texture, clamped and unfiltered until the caller says otherwise.
scene::TextureRef& add_texture(scene::Model& model, scene::Slot slot, scene::Image image);
scene::Image image_of(uint32_t width, const std::vector<glm::ivec4>& texels);

glm::dvec4 rotation(const glm::dvec3& axis, double degrees);
glm::dmat4 translated(const glm::dvec3& offset);
glm::dmat4 rotated(const glm::dvec3& axis, double degrees);
glm::dmat4 scaled(const glm::dvec3& factors);

scene::Object object_of(scene::Model model, const glm::dmat4& world_from_object = glm::dmat4(1));
scene::Object object_of(scene::Primitive primitive, const scene::Material& material,
                        const glm::dmat4& world_from_object = glm::dmat4(1));

// Radiance as a function of the unit direction.
scene::Panorama panorama_of(uint32_t width, const std::function<glm::vec3(const glm::vec3&)>& radiance);
// Radiance 1 from everywhere, and the built-in studio. Each is prefiltered once.
std::shared_ptr<const scene::Environment> white_environment();
std::shared_ptr<const scene::Environment> studio_environment();

// Both stand at (0, 0, 2) and look along -Z. The orthographic one sees `metres` from top to bottom.
scene::Camera ortho_camera(uint32_t width, uint32_t height, double metres = 1);
scene::Camera pinhole_camera(uint32_t width, uint32_t height, double focal);

}  // namespace offstage::test
