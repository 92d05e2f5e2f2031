// A model as import leaves it: flat, validated, immutable, and free of pointers so that it can cross processes.
// Every index is in range, every number finite, and the nodes form a forest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "renderer/scene/camera.h"
#include "renderer/scene/image.h"
#include "renderer/scene/material.h"
#include "renderer/scene/math.h"

namespace offstage::scene {

// Strips, fans and loops become lists on import.
enum class Topology : uint8_t { kTriangles, kLines, kPoints };

// The attributes that skins and morphs move. Each is empty, or has one entry a vertex.
struct Shape {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;   // Empty: triangles are shaded flat, and points and lines are unlit.
  std::vector<glm::vec4> tangents;  // Present on triangles whenever a material has a normal map or anisotropy.
};

using UvSets = std::array<std::vector<glm::vec2>, kUvSets>;

struct MorphTarget {
  Shape offsets;  // The w of a tangent is 0.
  std::vector<glm::vec4> colors;
  UvSets uvs;
};

struct Influence {
  uint32_t joint = 0;  // Into Skin::joints.
  float weight = 0;
};

// The Gaussians of 3D Gaussian Splatting (Kerbl and others, 2023), one at each point of a primitive.
struct Splats {
  static constexpr double kReach = 3.33;  // Standard deviations, beyond which one adds less than a level.

  std::vector<glm::vec3> scales;     // Standard deviations along a splat's own axes.
  std::vector<glm::vec4> rotations;  // Unit quaternions, xyzw.
  std::vector<float> opacities;
  std::vector<glm::vec3> harmonics;  // 1, 4, 9 or 16 coefficients for each splat. They give sRGB levels, less 0.5.
  std::vector<glm::vec3> outline;    // Points on the hull of them all, which framing takes for their vertices.

  bool empty() const { return scales.empty(); }
};

struct Primitive {
  Topology topology = Topology::kTriangles;
  Shape shape;                    // Never without positions.
  UvSets uvs;                     // A texture whose set is empty is sampled at (0, 0).
  std::vector<glm::vec4> colors;  // Linear.
  std::vector<uint32_t> indices;  // Never empty; whole triangles or lines.
  uint32_t influences_per_vertex = 0;
  std::vector<Influence> influences;  // A vertex's weights sum to 1.
  std::vector<MorphTarget> targets;
  uint32_t material = 0;                    // Import appends glTF's default material where one is needed.
  std::vector<uint32_t> variant_materials;  // Empty, or one for each of Model::variants.
  Bounds bounds;                            // Of shape.positions.
  // For each set, the least that its coordinates change over a unit of length, on nearly all of the surface. 0 is
  // unknown.
  std::array<float, kUvSets> uv_density{};
  // Of points other than splats, unless it is empty: for each vertex, a radius at which the points close up.
  std::vector<float> radii;
  float largest_radius = 0;  // Of those, or of the splats.
  Splats splats;
};

struct Mesh {
  std::vector<uint32_t> primitives;
};

struct Node {
  std::string name;
  std::vector<uint32_t> children;
  std::optional<glm::dmat4> matrix;  // In place of the next three.
  glm::dvec3 translation{0};
  glm::dvec4 rotation{0, 0, 0, 1};  // A unit quaternion, xyzw.
  glm::dvec3 scale{1};
  bool visible = true;
  std::optional<uint32_t> mesh;
  std::optional<uint32_t> skin;
  std::optional<uint32_t> camera;
  std::optional<uint32_t> light;
  std::vector<float> weights;        // One for each morph target: the node's own, else the mesh's, else zeros.
  std::vector<glm::mat4> instances;  // EXT_mesh_gpu_instancing: node_from_instance.
};

struct Skin {
  std::vector<uint32_t> joints;
  std::vector<glm::mat4> inverse_binds;  // One a joint.
};

struct ModelCamera {
  std::string name;
  bool orthographic = false;
  double vertical_fov = 0;  // Radians.
  std::optional<double> aspect;
  glm::dvec2 half_extent{0};  // Orthographic: xmag and ymag.
  double clip_near = 0;
  std::optional<double> clip_far;
};

enum class Interpolation : uint8_t { kLinear, kStep, kCubicSpline };
enum class Animated : uint8_t { kTranslation, kRotation, kScale, kWeights, kVisibility, kMaterial, kLight };

struct Channel {
  Animated property = Animated::kTranslation;
  uint32_t target = 0;  // A node; for kMaterial a material; for kLight a light.
  uint32_t offset = 0;  // kMaterial and kLight: offsetof the first of `width` floats within Material or Light.
                        // kWeights: the index of the first weight.
  uint32_t width = 0;   // Floats in one value.
  Interpolation interpolation = Interpolation::kLinear;
  std::vector<float> times;   // Not empty, and never falling.
  std::vector<float> values;  // One value a time; for a cubic spline, in-tangent, value and out-tangent.
};

struct Animation {
  std::string name;
  std::vector<Channel> channels;
  double duration = 0;  // The last time of any channel.
};

struct ModelScene {
  std::string name;
  std::vector<uint32_t> roots;
};

enum class JointKind : uint8_t { kFixed, kRevolute, kPrismatic, kFree };

// A robot's. It moves its node after the node's own transform.
struct Joint {
  std::string name;
  uint32_t node = 0;
  JointKind kind = JointKind::kFixed;
  glm::dvec3 axis{1, 0, 0};  // Unit length.
  std::optional<glm::dvec2> limits;
  std::optional<uint32_t> follows;  // Another joint, which itself follows none.
  double multiplier = 1;
  double offset = 0;

  bool moves() const { return kind == JointKind::kRevolute || kind == JointKind::kPrismatic; }
  bool driven() const { return moves() && !follows; }
};

struct Model {
  std::vector<Image> images;  // One that no material uses is left empty.
  std::vector<Material> materials;
  // For each material, or for only the first so many. A material that the file does not have has none.
  std::vector<std::optional<std::string>> material_names;
  std::vector<Primitive> primitives;
  std::vector<Mesh> meshes;
  std::vector<Node> nodes;
  std::vector<Skin> skins;
  std::vector<ModelCamera> cameras;
  std::vector<Light> lights;
  std::vector<std::string> light_names;  // Likewise.
  std::vector<Animation> animations;
  std::vector<std::string> variants;
  std::vector<ModelScene> scenes;  // Never empty.
  uint32_t default_scene = 0;
  // What the file says of itself, which a job may overrule. Nothing above has been converted by these.
  double metres = 1;      // In each of its units.
  glm::dmat3 upright{1};  // Turns its axes to glTF's. It is orthonormal.
  bool states_axes = true;
  std::vector<Joint> joints;
  std::vector<std::string> warnings;

  std::optional<std::string> material_name(std::size_t index) const {
    return index < material_names.size() ? material_names[index] : std::nullopt;
  }
};

}  // namespace offstage::scene
