#include "renderer/frame/output_reader.h"

#include <algorithm>
#include <glm/gtc/packing.hpp>

namespace offstage::frame {
namespace {

std::vector<float> unit_vectors(const std::vector<int16_t>& xyzw) {
  std::vector<float> vectors(xyzw.size() / 4 * 3);
  for (std::size_t i = 0; i < xyzw.size() / 4; ++i) {
    const glm::vec3 stored(xyzw[4 * i], xyzw[4 * i + 1], xyzw[4 * i + 2]);
    if (stored == glm::vec3(0)) continue;
    const glm::vec3 unit = stored / glm::length(stored);
    std::ranges::copy(std::array{unit.x, unit.y, unit.z}, &vectors[3 * i]);
  }
  return vectors;
}

std::vector<float> read_floats(const gpu::Readback& readback, DXGI_FORMAT format, uint32_t channels) {
  if (format == DXGI_FORMAT_R16G16B16A16_SNORM) return unit_vectors(readback.read<int16_t>());
  std::vector<float> values;
  if (format == DXGI_FORMAT_R16G16B16A16_FLOAT) {
    const std::vector<uint16_t> halves = readback.read<uint16_t>();
    values.resize(halves.size());
    std::ranges::transform(halves, values.begin(), glm::unpackHalf1x16);
  } else {
    values = readback.read<float>();
  }
  if (format == DXGI_FORMAT_R32_FLOAT || channels == 4) return values;
  const std::size_t kept = values.size() / 4 * channels;
  for (std::size_t i = 0; i < kept; ++i) values[i] = values[i / channels * 4 + i % channels];
  values.resize(kept);
  return values;
}

}  // namespace

void OutputReader::start_frame(const scene::Look& look) {
  const glm::u8vec4 background = passes::background_pixel(look);
  background_ = {background.r, background.g, background.b, background.a};
  for (Copy& copy : copies_) copy.format = DXGI_FORMAT_UNKNOWN;
}

void OutputReader::record(gpu::CommandList& list, const gpu::Graph& graph, const passes::Product& product) {
  const auto row = std::ranges::find(outputs::kRows, product.kind, [](const outputs::Row& each) { return &each.kind; });
  Copy& copy = copies_[row - outputs::kRows.begin()];
  copy.format = graph.desc(product.texture).format;
  copy.readback.record(list, graph.texture(product.texture), graph.area(product.texture));
}

void OutputReader::collect(outputs::Planes& planes) const {
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const Copy& copy = copies_[i];
    if (copy.format == DXGI_FORMAT_UNKNOWN) continue;
    const outputs::Kind& kind = outputs::kRows[i].kind;
    const auto read = [&]<typename Value>(std::vector<Value> outputs::Planes::* values) {
      if constexpr (std::is_same_v<Value, uint8_t>) {
        planes.*values = copy.readback.read(background_);
      } else if constexpr (std::is_same_v<Value, float>) {
        planes.*values = read_floats(copy.readback, copy.format, kind.channels);
        if (kind.finish != nullptr) kind.finish(planes.*values);
      } else {
        planes.*values = copy.readback.read<Value>();
      }
    };
    std::visit(read, outputs::kRows[i].values);
  }
}

}  // namespace offstage::frame
