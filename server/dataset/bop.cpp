// The format of the Benchmark for 6D Object Pose Estimation, with all frames as one scene of the split "train".
#include <fmt/format.h>

#include <algorithm>
#include <glm/matrix.hpp>

#include "common/thread_pool.h"
#include "renderer/sensor/silhouettes.h"
#include "server/dataset/coco.h"
#include "server/dataset/rigid_model.h"

namespace offstage::server {
namespace {

using coco::Json;

constexpr const char* kScene = "train/000000/";
constexpr double kMillimetres = 1000;
constexpr double kLeastShare = 0.1;  // Below it, BOP's scores ignore an object.

std::string in_scene(const std::string& name) { return kScene + name; }

Json rotation_of(const glm::dmat4& m) {
  Json rows = Json::array();
  for (int i = 0; i < 9; ++i) rows.push_back(m[i % 3][i / 3] + 0.0);
  return rows;
}

Json translation_of(const glm::dmat4& m) {
  return {kMillimetres * m[3].x, kMillimetres * m[3].y, kMillimetres * m[3].z};
}

Json box_of(const google::protobuf::RepeatedField<uint32_t>& box) {
  return box.empty() ? Json{-1, -1, -1, -1} : Json(box);
}

template <typename Inside>
std::string mask_png(const sensor::Developed& pixels, const Inside& inside) {
  std::vector<uint8_t> mask(pixels.id.size());
  for (std::size_t i = 0; i < mask.size(); ++i) mask[i] = inside(i) ? 255 : 0;
  return encode::grey_png({pixels.width, pixels.height, 1, mask});
}

class Bop final : public Dataset {
 public:
  Bop(const v1::RenderJob& spec, std::shared_ptr<const Job> owner) : Dataset(spec, std::move(owner)) {
    const Field root;
    const Field at = root / "dataset";
    at.count(annotated().size(), sensor::kMaxMasks, "objects to annotate");
    if (spec.id_mode() == v1::RenderJob::PER_NODE)
      at.fail("is BOP, which holds whole objects, so id_mode cannot be PER_NODE");
    for (const uint32_t index : annotated()) {
      if (std::ranges::count(job().ids(), job().ids()[index].id, &scene::IdEntry::id) > 1)
        at.fail(fmt::format("is BOP, which needs an id for each object, but several have {}", job().ids()[index].id));
      RigidModel model(job().objects()[index], job().time());
      std::size_t number = 0;
      while (number < models_.size() && !(names_[number] == job().label(index) && models_[number] == model)) ++number;
      numbers_.push_back(static_cast<uint32_t>(number));
      if (number < models_.size()) continue;
      models_.push_back(std::move(model));
      names_.push_back(job().label(index));
    }
  }

  std::vector<uint32_t> masked_ids() const override {
    std::vector<uint32_t> ids(annotated().size());
    std::ranges::transform(annotated(), ids.begin(), [this](uint32_t index) { return job().ids()[index].id; });
    return ids;
  }

  bool looks_beyond() const override { return true; }

  void check(const PlannedFrame& planned) const override {
    if (planned.request.camera.orthographic || planned.request.camera.distortion)
      throw Error(Reason::kInvalidJob, "dataset is BOP, whose cameras have perspective and no distortion");
    for (std::size_t i = 0; i < annotated().size(); ++i) pose_of(i, planned);
  }

  void add_files(v1::Frame& frame, const PlannedFrame& planned, const sensor::Developed& pixels,
                 bool first) const override {
    const std::string picture = name_outputs(frame, kScene, "rgb");
    const glm::dmat4 camera_from_world =
        glm::inverse(scene::flip_camera_axes(planned.request.camera.world_from_camera));
    Json poses = Json::array();
    Json facts = Json::array();
    Json annotations = Json::array();
    for (std::size_t i = 0; i < annotated().size(); ++i) {
      const std::optional<glm::dmat4> pose = pose_of(i, planned);
      const v1::IdEntry& entry = frame.ids(static_cast<int>(annotated()[i]));
      if (!pose || entry.amodal_pixels() == 0) continue;
      add_masks(frame, pixels, poses.size(), entry.id(), job().wanted().amodal ? annotated()[i] : i);
      const glm::dmat4 seen = camera_from_world * *pose;
      poses.push_back(
          {{"obj_id", numbers_[i] + 1}, {"cam_R_m2c", rotation_of(seen)}, {"cam_t_m2c", translation_of(seen)}});
      facts.push_back(facts_of(entry, pixels));
      if (entry.pixels() == 0) continue;
      annotations.push_back(coco::annotation_of(entry, pixels, frame.index(), numbers_[i] + 1));
      annotations.back()["bbox"] = entry.amodal_box();
      annotations.back()["ignore"] = facts.back()["visib_fract"] < kLeastShare;
    }
    const std::string key = std::to_string(frame.index());
    add_member(frame, in_scene("scene_gt.json"), key, poses.dump());
    add_member(frame, in_scene("scene_gt_info.json"), key, facts.dump());
    coco::add_image(frame, in_scene("scene_gt_coco.json"), frame.index(), picture, std::move(annotations),
                    annotated().size());
    add_camera(frame, camera_from_world * job().world().in(glm::dmat4(1)), first);
    if (first) add_models(frame);
  }

 private:
  // Nothing if it is hidden.
  std::optional<glm::dmat4> pose_of(std::size_t which, const PlannedFrame& planned) const {
    const uint32_t object = annotated()[which];
    const std::span<const scene::Piece> pieces = std::ranges::equal_range(
        planned.request.scene->pieces, object, {}, [](const scene::Piece& piece) { return piece.origin[0]; });
    if (pieces.empty()) return std::nullopt;
    if (const auto pose = models_[numbers_[which]].world_from_model(planned.posed->ids[object], pieces)) return pose;
    throw Error(
        Reason::kInvalidJob,
        fmt::format(
            "dataset is BOP, whose objects are rigid, but a frame changes the size or shape of objects[{}] ({}): give "
            "the object itself that scale or pose, or label only the others",
            object, job().label(object)));
  }

  static void add_masks(v1::Frame& frame, const sensor::Developed& pixels, std::size_t number, uint32_t id,
                        std::size_t channel) {
    const std::size_t channels = pixels.amodal.size() / pixels.id.size();
    const std::string name = fmt::format("/{:06}_{:06}.png", frame.index(), number);
    add_file(frame, in_scene("mask" + name),
             mask_png(pixels, [&](std::size_t i) { return pixels.amodal[(i * channels) + channel] != 0; }));
    add_file(frame, in_scene("mask_visib" + name), mask_png(pixels, [&](std::size_t i) { return pixels.id[i] == id; }));
  }

  // BOP counts a silhouette beyond the picture too.
  static Json facts_of(const v1::IdEntry& entry, const sensor::Developed& pixels) {
    uint64_t all = entry.amodal_pixels();
    Json box = box_of(entry.amodal_box());
    if (const auto wide = pixels.extents.find(entry.id()); wide != pixels.extents.end() && wide->second.pixels > all) {
      all = wide->second.pixels;
      box = {wide->second.box.x, wide->second.box.y, wide->second.box.z, wide->second.box.w};
    }
    return {{"bbox_obj", box},
            {"bbox_visib", box_of(entry.box())},
            {"px_count_all", all},
            {"px_count_valid", entry.amodal_pixels()},
            {"px_count_visib", entry.pixels()},
            {"visib_fract", entry.pixels() / static_cast<double>(all)}};
  }

  static void add_camera(v1::Frame& frame, const glm::dmat4& camera_from_world, bool first) {
    const v1::Intrinsics k = frame.camera().intrinsics();
    const double depth_scale =
        kMillimetres / std::ranges::find_if(frame.outputs(), &v1::OutputData::has_depth_scale)->depth_scale();
    const Json camera{{"cam_K", {k.fx(), 0.0, k.cx(), 0.0, k.fy(), k.cy(), 0.0, 0.0, 1.0}},
                      {"depth_scale", depth_scale},
                      {"cam_R_w2c", rotation_of(camera_from_world)},
                      {"cam_t_w2c", translation_of(camera_from_world)}};
    add_member(frame, in_scene("scene_camera.json"), std::to_string(frame.index()), camera.dump());
    if (!first) return;
    const Json sensor{{"cx", k.cx()},
                      {"cy", k.cy()},
                      {"fx", k.fx()},
                      {"fy", k.fy()},
                      {"depth_scale", depth_scale},
                      {"width", frame.camera().width()},
                      {"height", frame.camera().height()}};
    add_file(frame, "camera.json", sensor.dump(2) + "\n");
  }

  void add_models(v1::Frame& frame) const {
    std::vector<RigidModel::Files> files(models_.size());
    parallel_for(files.size(), [&](std::size_t i) { files[i] = models_[i].files(); });
    Json infos = Json::object();
    Json names = Json::object();
    for (std::size_t i = 0; i < files.size(); ++i) {
      const scene::Bounds box = files[i].bounds.empty() ? scene::Bounds{glm::dvec3(0), glm::dvec3(0)} : files[i].bounds;
      const glm::dvec3 size = box.max - box.min;
      infos[std::to_string(i + 1)] = {{"diameter", files[i].diameter},
                                      {"min_x", box.min.x},
                                      {"min_y", box.min.y},
                                      {"min_z", box.min.z},
                                      {"size_x", size.x},
                                      {"size_y", size.y},
                                      {"size_z", size.z}};
      names[std::to_string(i + 1)] = names_[i];
      add_file(frame, fmt::format("models/obj_{:06}.ply", i + 1), std::move(files[i].ply));
    }
    add_file(frame, "models/models_info.json", infos.dump(2) + "\n");
    const Json about{{"description", "Rendered by Offstage"}, {"splits", {"train"}}, {"objects", names}};
    add_file(frame, "dataset_info.json", about.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    coco::add_categories(frame, in_scene("scene_gt_coco.json"), names_);
  }

  std::vector<RigidModel> models_;
  std::vector<std::string> names_;
  std::vector<uint32_t> numbers_;  // Of each annotated object's model.
};

}  // namespace

std::shared_ptr<const Dataset> make_bop(const v1::RenderJob& spec, std::shared_ptr<const Job> job) {
  return std::make_shared<Bop>(spec, std::move(job));
}

}  // namespace offstage::server
