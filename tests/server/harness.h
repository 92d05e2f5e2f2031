// One real server for all the tests, in checked mode, and small jobs for it. OFFSTAGE_TEST_ADAPTER,
// OFFSTAGE_TEST_RENDER_PASSES and OFFSTAGE_TEST_D3D12_LIBRARY steer it as they do the renderer's tests.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "client/lib/client.h"

namespace offstage::test {

// It keeps gRPC's default limit of 4 MiB on what it receives.
const client::Client& connection();

// From the members of a job's JSON object, without its braces.
v1::RenderJob job_of(const std::string& members);
v1::View view_of(const std::string& members);

// The same, seen along -Z from (0, 0, 5) at 16 pixels a metre: 64x64 pixels, with the origin at the middle.
v1::RenderJob front_job(const std::string& members);

// A glTF file whose buffer is "quads.bin". Its nodes "left" and "right" are white squares of 1 m that face +Z, at
// x = -1 and 1. The animation "rise" lifts the left one by 1 m in 1 s, and the camera "front" stands at (0, 0, 4) with
// a field of view of 90 degrees. `members` are more of its root object's, each followed by a comma.
std::string quads_gltf(const std::string& members = "");
std::string quads_bin();

// Puts that model in the job's assets as "quads.gltf".
v1::RenderJob with_quads(v1::RenderJob job, const std::string& members = "");

std::vector<v1::Frame> render_all(const v1::RenderJob& job);
v1::Frame render_one(const v1::RenderJob& job);

// The files of a frame's outputs, joined.
std::string files_of(const v1::Frame& frame);

// The values of an NPY output.
template <typename Value>
std::vector<Value> values_of(const v1::Frame& frame, int output) {
  const std::string& file = frame.outputs(output).data();
  const std::size_t start = file.find('\n', 10) + 1;
  std::vector<Value> values((file.size() - start) / sizeof(Value));
  std::memcpy(values.data(), file.data() + start, values.size() * sizeof(Value));
  return values;
}

}  // namespace offstage::test
