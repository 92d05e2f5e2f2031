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

// The first tile to arrive makes the plane, with `blank` over and over for the tiles that are never drawn.
template <typename Value>
void place(std::vector<Value> values, const std::optional<gpu::Rect>& tile, const outputs::Planes& planes,
           std::vector<Value>& plane, const std::array<Value, 4>& blank = {}) {
  if (!tile) {
    plane = std::move(values);
    return;
  }
  const std::size_t row = values.size() / tile->height;
  const std::size_t channels = row / tile->width;
  if (plane.empty()) {
    std::vector<Value> blank_row(channels * planes.width);
    for (std::size_t i = 0; i < blank_row.size(); ++i) blank_row[i] = blank[i % blank.size()];
    plane.reserve(blank_row.size() * planes.height);
    for (uint32_t y = 0; y < planes.height; ++y) plane.insert(plane.end(), blank_row.begin(), blank_row.end());
  }
  for (std::size_t y = 0; y < tile->height; ++y) {
    std::copy_n(&values[y * row], row, &plane[channels * (((tile->y + y) * planes.width) + tile->x)]);
  }
}

}  // namespace

uint64_t OutputReader::room_for(const gpu::TextureDesc& desc) {
  constexpr uint64_t kAlignment = D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT;
  return (gpu::footprint(desc).size() + kAlignment - 1) / kAlignment * kAlignment;
}

void OutputReader::start_part(const scene::Look& look, std::shared_ptr<const gpu::Buffer> buffer, uint64_t offset) {
  buffer_ = std::move(buffer);
  offset_ = offset;
  const glm::u8vec4 background = passes::background_pixel(look);
  background_ = {background.r, background.g, background.b, background.a};
  for (Copy& copy : copies_) copy.format = DXGI_FORMAT_UNKNOWN;
}

void OutputReader::record(gpu::CommandList& list, const gpu::Graph& graph, const passes::Product& product,
                          const std::optional<gpu::Rect>& tile) {
  const auto row = std::ranges::find(outputs::kRows, product.kind, [](const outputs::Row& each) { return &each.kind; });
  Copy& copy = copies_[row - outputs::kRows.begin()];
  copy.format = graph.desc(product.texture).format;
  copy.tile = tile;
  const gpu::Texture& texture = graph.texture(product.texture);
  if (!buffer_) return copy.readback.record(list, texture, graph.area(product.texture));
  copy.readback.record(list, texture, graph.area(product.texture), buffer_, offset_);
  offset_ += room_for(texture.desc());
}

void OutputReader::collect(outputs::Planes& planes) const {
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    const Copy& copy = copies_[i];
    if (copy.format == DXGI_FORMAT_UNKNOWN) continue;
    const outputs::Kind& kind = outputs::kRows[i].kind;
    const auto read = [&]<typename Value>(std::vector<Value> outputs::Planes::* values) {
      if constexpr (std::is_same_v<Value, uint8_t>) {
        place(copy.readback.read(background_), copy.tile, planes, planes.*values, background_);
      } else if constexpr (std::is_same_v<Value, float>) {
        std::vector<float> floats = read_floats(copy.readback, copy.format, kind.channels);
        if (kind.finish != nullptr) kind.finish(floats);
        place(std::move(floats), copy.tile, planes, planes.*values);
      } else {
        place(copy.readback.read<Value>(), copy.tile, planes, planes.*values);
      }
    };
    std::visit(read, outputs::kRows[i].values);
  }
}

}  // namespace offstage::frame
