#include "proto/job_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace offstage {
namespace {

using Visit = std::function<void(AssetKind, const std::string&, std::string&)>;

// These ask for a mutable field only where it is set, so they change nothing.

void visit_material(v1::Material& material, const std::string& at, const Visit& visit) {
  constexpr AssetKind kPicture = AssetKind::kPicture;
  if (!material.base_color_texture().empty())
    visit(kPicture, at + ".base_color_texture", *material.mutable_base_color_texture());
  if (!material.metallic_roughness_texture().empty()) {
    visit(kPicture, at + ".metallic_roughness_texture", *material.mutable_metallic_roughness_texture());
  }
  if (!material.emissive_texture().empty())
    visit(kPicture, at + ".emissive_texture", *material.mutable_emissive_texture());
}

// Of a job or a view.
template <typename Owner>
void visit_scene(const v1::RenderJob& job, Owner& owner, const std::string& at, const Visit& visit) {
  for (int i = 0; i < owner.objects_size(); ++i) {
    auto& object = *owner.mutable_objects(i);
    if (object.has_material())
      visit_material(*object.mutable_material(), fmt::format("{}objects[{}].material", at, i), visit);
    for (int m = 0; m < object.materials_size(); ++m) {
      visit_material(*object.mutable_materials(m), fmt::format("{}objects[{}].materials[{}]", at, i, m), visit);
    }
  }
  if (const std::string& image = owner.environment().image(); !image.empty() && !is_built_in(job, image)) {
    visit(AssetKind::kEnvironment, at + "environment.image", *owner.mutable_environment()->mutable_image());
  }
  if (!owner.look().background_image().empty()) {
    visit(AssetKind::kPicture, at + "look.background_image", *owner.mutable_look()->mutable_background_image());
  }
}

}  // namespace

bool is_built_in(const v1::RenderJob& job, const std::string& environment) {
  if (std::ranges::find(kBuiltInEnvironments, environment) == kBuiltInEnvironments.end()) return false;
  return environment == kBuiltInEnvironments.front() || !job.assets().contains(environment) ||
         std::ranges::find(job.objects(), environment, &v1::Object::model) != job.objects().end();
}

void for_each_name(v1::RenderJob& job, const Visit& visit) {
  for (int i = 0; i < job.objects_size(); ++i) {
    if (job.objects(i).model().empty()) continue;
    visit(AssetKind::kModel, fmt::format("objects[{}].model", i), *job.mutable_objects(i)->mutable_model());
  }
  for (int i = 0; i < job.objects_size(); ++i) {
    if (job.objects(i).mesh().texture().empty()) continue;
    visit(AssetKind::kPicture, fmt::format("objects[{}].mesh.texture", i),
          *job.mutable_objects(i)->mutable_mesh()->mutable_texture());
  }
  visit_scene(job, job, "", visit);
  for (int i = 0; i < job.views_size(); ++i)
    visit_scene(job, *job.mutable_views(i), fmt::format("views[{}].", i), visit);
  for (int i = 0; i < job.pictures_size(); ++i) {
    if (!job.pictures(i).empty()) visit(AssetKind::kPicture, fmt::format("pictures[{}]", i), *job.mutable_pictures(i));
  }
}

void for_each_name(const v1::RenderJob& job,
                   const std::function<void(AssetKind, const std::string&, const std::string&)>& visit) {
  for_each_name(const_cast<v1::RenderJob&>(job), Visit(visit));
}

}  // namespace offstage
