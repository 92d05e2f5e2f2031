// A dataset's layout, as the files and the members of JSON files that each frame adds. Clients only write those down.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "offstage/v1/frame.pb.h"
#include "renderer/sensor/capture.h"
#include "server/job/job.h"

namespace offstage::server {

class Dataset {
 public:
  // Null for a job that is no dataset. Throws if the layout cannot hold the job.
  static std::shared_ptr<const Dataset> of(const v1::RenderJob& spec, std::shared_ptr<const Job> job);

  Dataset(const v1::RenderJob& spec, std::shared_ptr<const Job> job);
  virtual ~Dataset() = default;
  Dataset(const Dataset&) = delete;
  Dataset& operator=(const Dataset&) = delete;

  // What it needs of each sensor::Shot.
  virtual std::vector<uint32_t> masked_ids() const { return {}; }
  virtual bool looks_beyond() const { return false; }
  virtual void check(const PlannedFrame& /*planned*/) const {}

  // The frame is otherwise complete. The first of a call also gets the files that all frames share.
  virtual void add_files(v1::Frame& frame, const PlannedFrame& planned, const sensor::Developed& pixels,
                         bool first) const = 0;

 protected:
  // Gives each of the job's outputs its path below `folder`, in one named for its kind. Returns the picture's.
  static std::string name_outputs(v1::Frame& frame, const std::string& folder, const std::string& pictures);

  const Job& job() const { return *job_; }
  const std::vector<uint32_t>& annotated() const { return annotated_; }  // Into the id table: one for each id.

 private:
  std::shared_ptr<const Job> job_;
  std::vector<uint32_t> annotated_;
};

v1::OutputData& add_file(v1::Frame& frame, const std::string& path, std::string data);
v1::OutputData& add_member(v1::Frame& frame, const std::string& path, const std::string& member, std::string json);

std::shared_ptr<const Dataset> make_coco(const v1::RenderJob& spec, std::shared_ptr<const Job> job);
std::shared_ptr<const Dataset> make_bop(const v1::RenderJob& spec, std::shared_ptr<const Job> job);

}  // namespace offstage::server
