#include "renderer/frame/outputs.h"

#include <algorithm>
#include <glm/gtc/packing.hpp>

namespace offstage::frame {
namespace {

std::vector<float> straight_color(const gpu::Readback& readback, DXGI_FORMAT format) {
  std::vector<float> rgba;
  if (format == DXGI_FORMAT_R32G32B32A32_FLOAT) {
    rgba = readback.read<float>();
  } else {
    const std::vector<uint16_t> halves = readback.read<uint16_t>();
    rgba.resize(halves.size());
    std::ranges::transform(halves, rgba.begin(), glm::unpackHalf1x16);
  }
  for (std::size_t i = 0; i < rgba.size(); i += 4) {
    const float alpha = rgba[i + 3];
    for (std::size_t c = 0; c < 3; ++c) rgba[i + c] = alpha > 0 ? rgba[i + c] / alpha : 0;
  }
  return rgba;
}

std::vector<float> unit_normals(const std::vector<int16_t>& xyzw) {
  std::vector<float> normals(xyzw.size() / 4 * 3);
  for (std::size_t i = 0; i < xyzw.size() / 4; ++i) {
    const glm::vec3 stored(xyzw[4 * i], xyzw[4 * i + 1], xyzw[4 * i + 2]);
    if (stored == glm::vec3(0)) continue;
    const glm::vec3 normal = stored / glm::length(stored);
    std::ranges::copy(std::array{normal.x, normal.y, normal.z}, &normals[3 * i]);
  }
  return normals;
}

}  // namespace

void OutputReader::start_frame(const scene::Look& look) {
  const glm::u8vec4 background = passes::background_pixel(look);
  background_ = {background.r, background.g, background.b, background.a};
  formats_ = {};
}

void OutputReader::add_copies(gpu::Graph& graph, const Products& products, plan::Queue queue) {
  const std::array textures{products.color, products.linear_color, products.depth, products.normal, products.id};
  plan::Pass pass{.name = "readback", .queue = queue};
  std::vector<std::pair<gpu::Readback*, gpu::TextureId>> copies;
  for (std::size_t output = 0; output < kCount; ++output) {
    if (const auto texture = textures[output]) {
      formats_[output] = graph.desc(*texture).format;
      pass.reads_back.push_back(*texture);
      copies.emplace_back(&readbacks_[output], *texture);
    }
  }
  graph.add(std::move(pass), [&graph, copies](gpu::CommandList& list) {
    for (const auto& [readback, texture] : copies) readback->record(list, graph.texture(texture), graph.area(texture));
  });
}

void OutputReader::collect(Result& result) const {
  const auto has = [&](Output output) { return formats_[output] != DXGI_FORMAT_UNKNOWN; };
  if (has(kColor)) result.color = readbacks_[kColor].read(background_);
  if (has(kLinearColor)) result.linear_color = straight_color(readbacks_[kLinearColor], formats_[kLinearColor]);
  if (has(kDepth)) result.depth = readbacks_[kDepth].read<float>();
  if (has(kNormal)) result.normal = unit_normals(readbacks_[kNormal].read<int16_t>());
  if (has(kId)) result.id = readbacks_[kId].read<uint32_t>();
}

}  // namespace offstage::frame
