#include "server/job/objects.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <tuple>

#include "renderer/scene/extent.h"
#include "renderer/scene/shapes.h"
#include "server/job/materials.h"
#include "server/job/meshes.h"
#include "server/job/postures.h"
#include "server/job/transforms.h"

namespace offstage::server {
namespace {

constexpr glm::dvec4 kNoRotation{0, 0, 0, 1};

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

void look_up(std::optional<uint32_t>& out, const scene::Model* model, const std::string& name, const Field& at,
             uint32_t (*find)(const scene::Model&, std::string_view)) {
  at.text(name);
  if (model != nullptr && !name.empty()) out = at.within([&] { return find(*model, name); });
}

// An object and a change to one have these fields in common.
template <typename Message>
void apply(scene::Object& out, const Message& message, const JobAssets* assets, scene::WorldAxes axes,
           const Field& at) {
  if (message.has_transform())
    out.world_from_object = axes.in_both(read_transform(message.transform(), at / "transform"));
  if (message.has_visible()) out.visible = message.visible();
  if (message.has_material()) apply_material(out, message.material(), assets, at / "material");
  (at / "materials").count(message.materials_size(), kMaxOverrides, "overrides");
  for (int i = 0; i < message.materials_size(); ++i)
    apply_material(out, message.materials(i), assets, at.item("materials", i));
  if (message.has_time()) out.time = (at / "time").number(message.time());
  look_up(out.animation, out.model.get(), message.animation(), at / "animation", scene::find_animation);
  look_up(out.variant, out.model.get(), message.variant(), at / "variant", scene::find_variant);
  apply_posture(out, message.nodes(), message.joints(), at);
}

glm::dmat4 read_object_from_model(const v1::Object& object, const scene::Model* model, scene::WorldAxes axes,
                                  const Field& at) {
  (at / "units").choice(object.units(), v1::Object::Units_MAX);
  (at / "up").choice(object.up(), v1::Object::UpAxis_MAX);
  const bool own_units = model != nullptr && object.units() == v1::Object::UNITS_UNSPECIFIED;
  glm::dvec3 scale(own_units ? model->metres : kMetres[object.units()]);
  if (!object.size().empty()) {
    if (!object.has_shape()) (at / "size").fail("is only for shapes: a model takes units, or a scale in its transform");
    scale *= axes.size((at / "size").numbers(object.size(), {1, 3}, kPerAxis, kNotNegative));
    // People write 0 for a plane's thickness, but a transform with no volume has no normals.
    if (object.shape() == v1::Object::PLANE && scale.y == 0) scale.y = 1;
    if (scale.x == 0 || scale.y == 0 || scale.z == 0) (at / "size").fail("has a 0, but each extent must be above 0");
  }
  glm::dmat3 upright = object.up() == v1::Object::Z ? scene::kYUpFromZUp : glm::dmat3(1);
  if (model != nullptr && object.up() == v1::Object::UP_AXIS_UNSPECIFIED)
    upright = model->states_axes ? model->upright : axes.inward();
  if (object.has_shape() && axes.z_up) upright = glm::dmat3(1);
  return glm::dmat4(upright) * scaling(scale);
}

}  // namespace

scene::Object read_object(const v1::Object& object, const JobAssets* assets, scene::WorldAxes axes, const Field& at) {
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
    out.z_up_shape = axes.z_up;
  } else if (object.has_mesh()) {
    read_mesh(out, object.mesh(), assets, at / "mesh");
    out.label = "mesh";
  } else if (!object.model().empty()) {
    out.label = file_name(object.model());
  } else {
    at.fail("needs a model, a mesh, or a shape: BOX, SPHERE, PLANE or CYLINDER");
  }
  if (!object.label().empty()) out.label = object.label();
  out.object_from_model = read_object_from_model(object, out.model.get(), axes, at);
  apply(out, object, assets, axes, at);
  look_up(out.scene, out.model.get(), object.scene(), at / "scene", scene::find_scene);
  return out;
}

void apply_change(scene::Object& object, const v1::ObjectChange& change, const JobAssets* assets, scene::WorldAxes axes,
                  const Field& at) {
  apply(object, change, assets, axes, at);
  if (change.has_mesh()) change_mesh(object, change.mesh(), at / "mesh");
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
  if (found->second.size() > 1 && (change.has_transform() || change.has_mesh())) {
    (at / "label")
        .fail(fmt::format("is {:?}, which {} objects share, but a transform or a mesh is for one: give its index",
                          change.label(), found->second.size()));
  }
  return found->second;
}

}  // namespace offstage::server
