// The files that a job wants of each frame: which are allowed, and how each is made.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "offstage/v1/job.pb.h"
#include "renderer/outputs/table.h"

namespace offstage::server {

// An output with its defaults filled in.
struct OutputSpec {
  v1::Output::Kind kind = v1::Output::COLOR;
  v1::Output::Format format = v1::Output::PNG;
  int quality = 90;
  double depth_scale = 1000;
  bool scale_given = false;
  bool opaque = false;  // A colour PNG is then RGB, over white, as a dataset's readers expect.

  const outputs::Row& row() const;
};

std::vector<OutputSpec> read_outputs(const v1::RenderJob& job);
outputs::Wanted wanted_outputs(std::span<const OutputSpec> specs, const v1::RenderJob& job);

// Throws if an output cannot hold that id.
void check_highest_id(std::span<const OutputSpec> specs, uint32_t id);

struct OutputFile {
  std::string bytes;
  std::string warning;
};

// `far_given` is whether the job chose the frame's far plane.
OutputFile encode_output(const OutputSpec& spec, const outputs::Planes& planes, bool far_given);

}  // namespace offstage::server
