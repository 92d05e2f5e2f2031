#include "tests/server/harness.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "client/lib/json.h"

namespace offstage::test {
namespace {

class Server : public testing::Environment {
 public:
  const client::Client& client() {
    if (client_) return *client_;
    const auto variable = [](const char* name, const char* otherwise) {
      const char* value = std::getenv(name);
      return std::string(value != nullptr && *value != 0 ? value : otherwise);
    };
    std::vector<std::string> arguments{"--checked", "--no-disk-cache",
                                       "--adapter=" + variable("OFFSTAGE_TEST_ADAPTER", "software"),
                                       "--render-passes=" + variable("OFFSTAGE_TEST_RENDER_PASSES", "auto")};
    const std::string library = variable("OFFSTAGE_TEST_D3D12_LIBRARY", "");
    if (!library.empty()) arguments.push_back("--d3d12-library=" + library);
    return client_.emplace(client::Client::local({.arguments = arguments}));
  }

  void TearDown() override { client_.reset(); }

 private:
  std::optional<client::Client> client_;
};

auto* const kServer = static_cast<Server*>(testing::AddGlobalTestEnvironment(new Server));

template <typename Message>
Message parsed(const std::string& members) {
  Message message;
  client::parse_json("{" + members + "}", message);
  return message;
}

}  // namespace

const client::Client& connection() { return kServer->client(); }

v1::RenderJob job_of(const std::string& members) { return parsed<v1::RenderJob>(members); }

v1::View view_of(const std::string& members) { return parsed<v1::View>(members); }

v1::RenderJob front_job(const std::string& members) {
  return job_of(R"("camera": {"width": 64, "height": 64, "eye": [0, 0, 5], "target": [0, 0, 0], "ortho_height": 4},)" +
                members);
}

std::string quads_gltf(const std::string& members) {
  return "{" + members + R"(
    "asset": {"version": "2.0"},
    "scenes": [{"nodes": [0, 1, 2]}],
    "nodes": [{"name": "left", "mesh": 0, "translation": [-1, 0, 0]},
              {"name": "right", "mesh": 0, "translation": [1, 0, 0]},
              {"camera": 0, "translation": [0, 0, 4]}],
    "cameras": [{"name": "front", "type": "perspective", "perspective": {"yfov": 1.5707963267948966, "znear": 0.1}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
    "animations": [{"name": "rise", "samplers": [{"input": 1, "output": 2}],
                    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-0.5, -0.5, 0], "max": [0.5, 0.5, 0]},
      {"bufferView": 1, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]},
      {"bufferView": 2, "componentType": 5126, "count": 2, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 8},
                    {"buffer": 0, "byteOffset": 56, "byteLength": 24}],
    "buffers": [{"uri": "quads.bin", "byteLength": 80}]})";
}

std::string quads_bin() {
  constexpr std::array<float, 20> kValues{-0.5, -0.5, 0, 0.5, -0.5, 0, -0.5, 0.5, 0, 0.5,
                                          0.5,  0,    0, 1,   -1,   0, 0,    -1,  1, 0};
  return {reinterpret_cast<const char*>(kValues.data()), sizeof(kValues)};
}

v1::RenderJob with_quads(v1::RenderJob job, const std::string& members) {
  v1::Asset& asset = (*job.mutable_assets())["quads.gltf"];
  asset.set_data(quads_gltf(members));
  (*asset.mutable_files())["quads.bin"].set_data(quads_bin());
  return job;
}

std::vector<v1::Frame> render_all(const v1::RenderJob& job) {
  std::vector<v1::Frame> frames;
  client::FrameStream stream = connection().render(job);
  while (std::optional<v1::Frame> frame = stream.next()) frames.push_back(std::move(*frame));
  return frames;
}

v1::Frame render_one(const v1::RenderJob& job) {
  const std::vector<v1::Frame> frames = render_all(job);
  EXPECT_EQ(frames.size(), 1U);
  return frames.at(0);
}

std::string files_of(const v1::Frame& frame) {
  std::string files;
  for (const v1::OutputData& output : frame.outputs()) files += output.data();
  return files;
}

}  // namespace offstage::test
