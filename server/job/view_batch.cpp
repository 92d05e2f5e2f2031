#include "server/job/view_batch.h"

#include <fmt/format.h>

#include <cstring>

#include "proto/merge.h"

namespace offstage::server {
namespace {

constexpr int kMatrix = 16;

double number_at(const std::string& array, std::size_t index) {
  double number = 0;
  std::memcpy(&number, &array[index * sizeof number], sizeof number);
  return number;
}

void copy_matrix(const std::string& array, std::size_t index, google::protobuf::RepeatedField<double>& out) {
  out.Resize(kMatrix, 0);
  std::memcpy(out.mutable_data(), &array[index * kMatrix * sizeof(double)], kMatrix * sizeof(double));
}

}  // namespace

ViewBatch::ViewBatch(v1::ViewBatch batch, const v1::RenderJob& spec, const Job& job) : batch_(std::move(batch)) {
  const Field root;
  const Field at = root / "batch";
  if (job.frames_per_view() != 1 || spec.dataset() != v1::RenderJob::DATASET_UNSPECIFIED)
    at.fail("cannot go with a turntable, a frame rate, all variants or a dataset");
  if (count() == 0) (at / "count").fail("is 0, but must be at least 1");
  for (const v1::Camera* camera : {&spec.camera(), &common().camera()}) {
    if (camera->axes() != v1::Camera::AXES_UNSPECIFIED) axes_ = camera->axes();
  }
  if (batch_.objects().empty() && !batch_.transforms().empty()) {
    for (uint32_t i = 0; i < job.objects().size(); ++i) batch_.add_objects(i);
  }
  if (!batch_.joints().empty()) list_joints(job, at);

  const auto check = [&](const char* name, const std::string& array, uint64_t each, const std::string& what) {
    if (array.empty() ||
        (array.size() % (count() * sizeof(double)) == 0 && array.size() / count() == each * sizeof(double)))
      return;
    (at / name).fail(fmt::format("has {} numbers for each view, but must have {}",
                                 static_cast<double>(array.size()) / sizeof(double) / count(), what));
  };
  check("world_from_camera", batch_.world_from_camera(), kMatrix, "16");
  check("transforms", batch_.transforms(), uint64_t{kMatrix} * batch_.objects_size(),
        fmt::format("16 for each of {} objects; to move fewer, list them in objects", batch_.objects_size()));
  check("joints", batch_.joints(), joints_.size(), fmt::format("one for each of {} joints", joints_.size()));
}

void ViewBatch::list_joints(const Job& job, const Field& at) {
  const std::vector<scene::Object>& objects = job.objects();
  std::vector<uint32_t> robots;
  for (uint32_t i = 0; i < objects.size(); ++i) {
    if (!objects[i].model->joints.empty() && (!batch_.has_robot() || batch_.robot() == i)) robots.push_back(i);
  }
  if (robots.empty())
    (at / "joints")
        .fail(batch_.has_robot() ? "is given, but that robot is no object with joints"
                                 : "is given, but no object has any");
  if (robots.size() > 1 && !batch_.joint_names().empty())
    (at / "robot").fail(fmt::format("is missing, but {} objects have joints, and the names are of one", robots.size()));
  for (const std::string& name : batch_.joint_names()) joints_.emplace_back(robots.front(), name);
  if (!joints_.empty()) return;
  for (const uint32_t robot : robots) {
    for (const scene::Joint& joint : objects[robot].model->joints) {
      if (joint.driven()) joints_.emplace_back(robot, joint.name);
    }
    (at / "joints").count(joints_.size(), job.limits().frame_items, "joints");
  }
}

v1::View ViewBatch::view(uint32_t index) const {
  v1::View view = common();
  if (!batch_.world_from_camera().empty()) {
    v1::Camera& camera = *view.mutable_camera();
    clear_placement(camera);
    camera.set_axes(axes_);
    copy_matrix(batch_.world_from_camera(), index, *camera.mutable_world_from_camera());
  }
  for (int i = 0; !batch_.transforms().empty() && i < batch_.objects_size(); ++i) {
    v1::ObjectChange& change = *view.add_objects();
    change.set_index(batch_.objects(i));
    copy_matrix(batch_.transforms(), (std::size_t{index} * batch_.objects_size()) + i,
                *change.mutable_transform()->mutable_matrix());
  }
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    if (i == 0 || joints_[i].first != joints_[i - 1].first) view.add_objects()->set_index(joints_[i].first);
    (*view.mutable_objects()->rbegin()->mutable_joints())[joints_[i].second] =
        number_at(batch_.joints(), (index * joints_.size()) + i);
  }
  return view;
}

}  // namespace offstage::server
