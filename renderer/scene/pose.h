// Models placed in a scene, and the step that flattens them to what is drawn.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/scene/posture.h"

namespace offstage::scene {

// Changes an object's materials. A value that is given replaces both the factor and its texture, with two
// exceptions, where the texture stays and multiplies it: a cut-out's colour, whose texture holds the holes, and
// metallic or roughness given without the other, since they share a texture.
struct MaterialOverride {
  std::optional<glm::vec4> base_color;  // Linear. An alpha below 1 makes the material blended.
  std::optional<float> metallic;
  std::optional<float> roughness;
  std::optional<glm::vec3> emissive;  // Linear; may be above 1.
  std::optional<float> transmission;
  std::optional<bool> unlit;
  std::optional<bool> double_sided;
  std::map<Slot, std::shared_ptr<const Image>>
      textures;  // The factors multiply these, and are 1 unless they are given.

  bool operator==(const MaterialOverride&) const = default;
};

struct Object {
  std::shared_ptr<const Model> model;
  glm::dmat4 world_from_object{1};
  glm::dmat4 object_from_model{1};  // Units, up axis, or a shape's size: not part of the pose that is reported.
  std::string label;
  uint32_t id = 0;                    // 0 for the lowest that is free. Objects may share one.
  std::optional<double> time;         // Seconds, held at the animation's ends. The rest pose if absent.
  std::optional<uint32_t> animation;  // By default the first, if there is one.
  std::optional<uint32_t> variant;
  std::optional<uint32_t> scene;
  MaterialOverride material;
  bool visible = true;
  std::map<uint32_t, MaterialOverride> materials;  // By the model's index. They come after `material`.
  glm::dmat4 placing{1};  // Between the two transforms above: one scale, and a translation. It is part of the pose.
  std::shared_ptr<const Posture> posture;
  bool own_vertices = false;  // The job gave them, so a posture may replace them.
  bool z_up_shape = false;    // Its vertices count as stored with +Z up.
};

// An object, or one of its nodes.
struct Anchor {
  uint32_t object = 0;
  std::optional<uint32_t> node;

  bool operator==(const Anchor&) const = default;
};

// Whether each object has an id, or each node that has a mesh. An object with an id of its own is always one whole.
// Ids depend only on the list of objects and their models: not on time, poses or visibility.
enum class IdMode : uint8_t { kObject, kNode };

enum class ModelLights : uint8_t { kOn, kOff, kStill };  // The last leaves them out of the turn.

struct PoseOptions {
  std::span<const Light> lights;  // In world space.
  IdMode ids = IdMode::kObject;
  glm::dmat4 turn{1};  // Applied to every object, and not to `lights`: see turntable().
  ModelLights model_lights = ModelLights::kOn;
  std::optional<Anchor> anchor;
};

struct IdEntry {
  uint32_t id = 0;
  uint32_t object = 0;           // Into the objects given.
  std::optional<uint32_t> node;  // Into that object's model, when ids are per node.
  glm::dmat4 world_from_local{1};
};

struct PosedCamera {
  uint32_t object = 0;
  uint32_t index = 0;  // Into that object's Model::cameras.
  ModelCamera lens;
  glm::dmat4 world_from_camera{1};  // Rigid.
};

struct Posed {
  std::shared_ptr<const PosedScene> scene;
  std::vector<IdEntry> ids;          // By object, then node. Hidden ones are listed too.
  std::vector<PosedCamera> cameras;  // By object, then index.
  glm::dmat4 world_from_anchor{1};   // Rigid.
};

// Takes time in proportion to the objects. Objects alike but for their placement share vertices and materials.
// Throws kInvalidJob for an animation, variant or scene that the model lacks, or a pose that is not finite.
Posed pose(std::span<const Object> objects, const PoseOptions& options = {});

// Turns by `degrees`, anticlockwise seen from above, about the vertical through `pivot`.
glm::dmat4 turntable(const glm::dvec3& pivot, double degrees);

// Translation, a quaternion (xyzw, any length but 0) and scale, composed as in glTF.
glm::dmat4 compose(const glm::dvec3& translation, const glm::dvec4& rotation, const glm::dvec3& scale);

// The file's own, without those that a reader made up or copied.
std::vector<uint32_t> listed_materials(const Model& model);

// Each takes a name or, failing that, an index. They throw kInvalidJob with the choices that there are.
uint32_t find_animation(const Model& model, std::string_view name_or_index);
uint32_t find_variant(const Model& model, std::string_view name_or_index);
uint32_t find_scene(const Model& model, std::string_view name_or_index);
std::vector<uint32_t> find_materials(const Model& model, std::string_view name_or_index);  // All of that name.
uint32_t find_node(const Model& model, std::string_view name_or_index);
uint32_t find_joint(const Model& model, std::string_view name_or_index);
const PosedCamera& find_camera(const Posed& posed, std::string_view name_or_index);

}  // namespace offstage::scene
