#include "renderer/post/bloom.h"

#include <algorithm>

#include "renderer/post/bloom.hlsl.h"

namespace offstage::post {
namespace {

// The last level is about this wide, so the glow keeps its share of the picture at any size.
constexpr uint32_t kSmallestLevel = 16;

// `finer` is mixed into the result, which is then of its size; without it, the result is half the size of `source`.
gpu::TextureId add_level(const passes::Stage& stage, const char* step, gpu::TextureId source,
                         std::optional<gpu::TextureId> finer, float finer_share) {
  const gpu::TextureDesc from = stage.graph.desc(finer.value_or(source));
  const gpu::TextureDesc desc{.width = finer ? from.width : (from.width + 1) / 2,
                              .height = finer ? from.height : (from.height + 1) / 2,
                              .format = DXGI_FORMAT_R16G16B16A16_FLOAT,
                              .usage = gpu::Usage::kStorage};
  const gpu::TextureId result = stage.graph.create("bloom", desc);
  plan::Pass pass{.name = "bloom", .queue = plan::Queue::kCompute, .reads = {source}, .writes = {result}};
  if (finer) pass.reads.push_back(*finer);
  stage.graph.add(std::move(pass), [=, &stage](gpu::CommandList& list) {
    gpu::Variant variant = stage.variant(shaders::kBloom, list);
    variant.bindings.constants[1] = list.constants(glm::vec4(desc.width, desc.height, finer_share, 0));
    variant.flag(step);
    variant.texture("SOURCE", stage.read(source));
    if (finer) variant.texture("FINER", stage.read(*finer));
    variant.sampler("SMOOTH_FILTER", {});
    variant.storage("RESULT", stage.write(result));
    variant.dispatch(list, stage.graph.area(result));
  });
  return result;
}

}  // namespace

gpu::TextureId add_bloom(const passes::Stage& stage, gpu::TextureId linear) {
  std::vector levels{add_level(stage, "EXTRACTS", linear, std::nullopt, 0)};
  const auto width = [&](gpu::TextureId id) {
    return std::max(stage.graph.desc(id).width, stage.graph.desc(id).height);
  };
  do {
    levels.push_back(add_level(stage, "HALVES", levels.back(), std::nullopt, 0));
  } while (width(levels.back()) > kSmallestLevel);

  // Every level ends up with the same weight.
  gpu::TextureId glow = levels.back();
  for (std::size_t mixed = 2; mixed <= levels.size(); ++mixed) {
    glow = add_level(stage, "DOUBLES", glow, levels[levels.size() - mixed], 1 / static_cast<float>(mixed));
  }
  return glow;
}

}  // namespace offstage::post
