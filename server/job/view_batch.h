// Views that come as arrays.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "offstage/v1/service.pb.h"
#include "server/job/job.h"

namespace offstage::server {

class ViewBatch {
 public:
  // Throws if the arrays do not fit the job. Their values are checked with each view.
  ViewBatch(v1::ViewBatch batch, const v1::RenderJob& spec, const Job& job);

  uint32_t count() const { return batch_.count(); }
  const v1::View& common() const { return batch_.view(); }
  v1::View view(uint32_t index) const;

 private:
  void list_joints(const Job& job, const Field& at);

  v1::ViewBatch batch_;
  v1::Camera::Axes axes_ = v1::Camera::OPENCV;
  std::vector<std::pair<uint32_t, std::string>> joints_;  // With their objects.
};

}  // namespace offstage::server
