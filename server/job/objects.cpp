#include "server/job/objects.h"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <map>
#include <tuple>

#include "renderer/scene/extent.h"
#include "renderer/scene/shapes.h"
#include "server/job/materials.h"

namespace offstage::server {
namespace {

constexpr glm::dvec4 kNoRotation{0, 0, 0, 1};
constexpr std::string_view kPerAxis = "one for every axis, or x, y and z";

struct ShapeEntry {
  scene::ShapeKind kind;
  const char* label;
};
// In the order of Object.Shape, from 1.
constexpr std::array<ShapeEntry, v1::Object::Shape_MAX> kShapes{{{scene::ShapeKind::kBox, "box"},
                                                                 {scene::ShapeKind::kSphere, "sphere"},
                                                                 {scene::ShapeKind::kPlane, "plane"},
                                                                 {scene::ShapeKind::kCylinder, "cylinder"}}};
// In the order of Object.Units.
constexpr std::array<double, v1::Object::Units_ARRAYSIZE> kMetres{1, 1, 0.01, 0.001, 0.0254};

glm::dmat4 scaling(const glm::dvec3& scale) { return scene::compose(glm::dvec3(0), kNoRotation, scale); }

glm::dmat4 turning(int axis, double degrees) {
  glm::dvec4 quaternion(0, 0, 0, std::cos(glm::radians(degrees) / 2));
  quaternion[axis] = std::sin(glm::radians(degrees) / 2);
  return scene::compose(glm::dvec3(0), quaternion, glm::dvec3(1));
}

glm::dmat4 read_rotation(const v1::Transform& transform, const Field& at) {
  if (!transform.euler().empty()) {
    if (!transform.rotation().empty()) at.fail("has rotation and euler, but only one can turn it");
    const glm::dvec3 degrees = (at / "euler").numbers(transform.euler(), {3}, "degrees about X, Y and Z");
    return turning(2, degrees.z) * turning(1, degrees.y) * turning(0, degrees.x);
  }
  if (transform.rotation().empty()) return glm::dmat4(1);
  const Field field = at / "rotation";
  const glm::dvec4 quaternion =
      field.numbers(transform.rotation(), {4}, "a quaternion x, y, z, w (for angles, use euler)");
  if (!(glm::length(quaternion) > 0)) field.fail("is 0, 0, 0, 0, but must be a quaternion such as 0, 0, 0, 1");
  return scene::compose(glm::dvec3(0), quaternion, glm::dvec3(1));
}

glm::dmat4 read_transform(const v1::Transform& transform, const Field& at) {
  if (!transform.matrix().empty()) {
    if (transform.translation_size() + transform.rotation_size() + transform.euler_size() + transform.scale_size() >
        0) {
      at.fail("has a matrix, so it cannot also have translation, rotation, euler or scale");
    }
    return (at / "matrix").matrix(transform.matrix());
  }
  glm::dmat4 matrix = read_rotation(transform, at);
  if (!transform.scale().empty()) matrix *= scaling((at / "scale").numbers(transform.scale(), {1, 3}, kPerAxis));
  if (!transform.translation().empty()) matrix[3] = {(at / "translation").vector(transform.translation()), 1};
  return matrix;
}

void look_up(std::optional<uint32_t>& out, const scene::Model* model, const std::string& name, const Field& at,
             uint32_t (*find)(const scene::Model&, std::string_view)) {
  at.text(name);
  if (model != nullptr && !name.empty()) out = at.within([&] { return find(*model, name); });
}

// An object and a change to one have these fields in common.
template <typename Message>
void apply(scene::Object& out, const Message& message, const JobAssets* assets, const Field& at) {
  if (message.has_transform()) out.world_from_object = read_transform(message.transform(), at / "transform");
  if (message.has_visible()) out.visible = message.visible();
  if (message.has_material()) apply_material(out, message.material(), assets, at / "material");
  (at / "materials").count(message.materials_size(), kMaxOverrides, "overrides");
  for (int i = 0; i < message.materials_size(); ++i)
    apply_material(out, message.materials(i), assets, at.item("materials", i));
  if (message.has_time()) out.time = (at / "time").number(message.time());
  look_up(out.animation, out.model.get(), message.animation(), at / "animation", scene::find_animation);
  look_up(out.variant, out.model.get(), message.variant(), at / "variant", scene::find_variant);
}

glm::dmat4 read_object_from_model(const v1::Object& object, const scene::Model* model, const Field& at) {
  (at / "units").choice(object.units(), v1::Object::Units_MAX);
  (at / "up").choice(object.up(), v1::Object::UpAxis_MAX);
  const bool own_units = model != nullptr && object.units() == v1::Object::UNITS_UNSPECIFIED;
  glm::dvec3 scale(own_units ? model->metres : kMetres[object.units()]);
  if (!object.size().empty()) {
    if (!object.has_shape()) (at / "size").fail("is only for shapes: a model takes units, or a scale in its transform");
    scale *= glm::dvec3((at / "size").numbers(object.size(), {1, 3}, kPerAxis, kNotNegative));
    // People write 0 for a plane's thickness, but a transform with no volume has no normals.
    if (object.shape() == v1::Object::PLANE && scale.y == 0) scale.y = 1;
    if (scale.x == 0 || scale.y == 0 || scale.z == 0) (at / "size").fail("has a 0, but each extent must be above 0");
  }
  glm::dmat3 upright = object.up() == v1::Object::Z ? scene::kYUpFromZUp : glm::dmat3(1);
  if (model != nullptr && object.up() == v1::Object::UP_AXIS_UNSPECIFIED) upright = model->upright;
  return glm::dmat4(upright) * scaling(scale);
}

}  // namespace

scene::Object read_object(const v1::Object& object, const JobAssets* assets, const Field& at) {
  (at / "model").text(object.model());
  (at / "label").text(object.label());
  (at / "shape").choice(object.shape(), v1::Object::Shape_MAX);
  scene::Object out{.model = assets != nullptr && object.has_model() ? assets->models.at(object.model()) : nullptr,
                    .id = object.id()};
  if (object.has_normalize()) (at / "normalize").number(object.normalize(), kPositive);
  if (object.shape() != v1::Object::SHAPE_UNSPECIFIED) {
    const ShapeEntry& shape = kShapes[object.shape() - 1];
    out.model = scene::shape_model(shape.kind);
    out.label = shape.label;
  } else if (!object.model().empty()) {
    out.label = file_name(object.model());
  } else {
    at.fail("needs a model, or a shape: BOX, SPHERE, PLANE or CYLINDER");
  }
  if (!object.label().empty()) out.label = object.label();
  out.object_from_model = read_object_from_model(object, out.model.get(), at);
  apply(out, object, assets, at);
  look_up(out.scene, out.model.get(), object.scene(), at / "scene", scene::find_scene);
  return out;
}

void apply_change(scene::Object& object, const v1::ObjectChange& change, const JobAssets* assets, const Field& at) {
  apply(object, change, assets, at);
}

void place_objects(std::span<scene::Object> objects, const v1::RenderJob& job) {
  std::map<std::tuple<const scene::Model*, std::optional<uint32_t>, int, int, std::vector<double>>, scene::Bounds>
      known;
  for (int i = 0; i < job.objects_size(); ++i) {
    const v1::Object& given = job.objects(i);
    scene::Object& object = objects[i];
    if (!given.has_normalize() && !given.rest()) continue;
    const auto [entry, added] = known.try_emplace(
        {object.model.get(), object.scene, given.units(), given.up(), {given.size().begin(), given.size().end()}});
    scene::Bounds& bounds = entry->second;
    const std::array plain{
        scene::Object{.model = object.model, .object_from_model = object.object_from_model, .scene = object.scene}};
    if (added) bounds = scene::tight_bounds(*scene::pose(plain).scene);
    if (bounds.empty()) continue;

    const glm::dvec3 size = bounds.max - bounds.min;
    const double longest = std::max({size.x, size.y, size.z});
    const double scale = given.has_normalize() && longest > 0 ? given.normalize() / longest : 1;
    glm::dvec3 origin = given.has_normalize() ? bounds.center() : glm::dvec3(0);
    if (given.rest()) origin.y = bounds.min.y;
    object.placing = scene::compose(-scale * origin, kNoRotation, glm::dvec3(scale));
  }
}

ObjectIndex::ObjectIndex(const v1::RenderJob& job) : all_(job.objects_size()) {
  for (int i = 0; i < job.objects_size(); ++i) {
    all_[i] = i;
    if (!job.objects(i).label().empty()) by_label_[job.objects(i).label()].push_back(i);
  }
}

std::span<const uint32_t> ObjectIndex::find(const v1::ObjectChange& change, const Field& at) const {
  if (change.has_index()) {
    if (change.index() >= all_.size()) {
      (at / "index")
          .fail(fmt::format("is {}, but must be below {}, the number of objects", change.index(), all_.size()));
    }
    return std::span(all_).subspan(change.index(), 1);
  }
  if (!change.has_label()) at.fail("needs an index or a label, to say which object it changes");
  const auto found = by_label_.find(change.label());
  if (found == by_label_.end())
    (at / "label").fail(fmt::format("is {:?}, but no object has that label", change.label()));
  if (found->second.size() > 1 && change.has_transform()) {
    (at / "label")
        .fail(fmt::format("is {:?}, which {} objects share, but a transform is for one: give its index", change.label(),
                          found->second.size()));
  }
  return found->second;
}

}  // namespace offstage::server
