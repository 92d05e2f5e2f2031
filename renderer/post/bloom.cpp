#include "renderer/post/bloom.h"

#include <algorithm>

#include "renderer/draw/split_pass.h"
#include "renderer/post/bloom.hlsl.h"

namespace offstage::post {
namespace {

// The last level is about this wide, so the glow keeps its share of the picture at any size.
constexpr uint32_t kSmallestLevel = 16;

// `finer` is mixed into the result, which is then of its size; without it, the result is half the size of `source`.
gpu::TextureId add_level(const passes::PassContext& context, const char* step, gpu::TextureId source,
                         std::optional<gpu::TextureId> finer, float finer_share) {
  const gpu::TextureDesc from = context.graph.desc(finer.value_or(source));
  const gpu::TextureDesc desc{.width = finer ? from.width : (from.width + 1) / 2,
                              .height = finer ? from.height : (from.height + 1) / 2,
                              .format = DXGI_FORMAT_R16G16B16A16_FLOAT,
                              .usage = gpu::Usage::kStorage};
  const gpu::TextureId result = context.graph.create("bloom", desc);
  plan::Pass pass{.name = "bloom", .queue = plan::Queue::kCompute, .reads = {source}, .writes = {result}};
  if (finer) pass.reads.push_back(*finer);
  add_compute_pass(context, pass, context.view, 0.15, [=, &context](gpu::CommandList& list) {
    gpu::Variant variant{shaders::kBloom};
    variant.bindings.constants[1] = list.constants(glm::vec4(desc.width, desc.height, finer_share, 0));
    variant.flag(step);
    variant.texture("SOURCE", context.read(source));
    if (finer) variant.texture("FINER", context.read(*finer));
    variant.sampler("SMOOTH_FILTER", {});
    variant.storage("RESULT", context.write(result));
    return variant;
  });
  return result;
}

}  // namespace

gpu::TextureId add_bloom(const passes::PassContext& context, gpu::TextureId linear) {
  std::vector levels{add_level(context, "EXTRACTS", linear, std::nullopt, 0)};
  const auto width = [&](gpu::TextureId id) {
    return std::max(context.graph.desc(id).width, context.graph.desc(id).height);
  };
  do {
    levels.push_back(add_level(context, "HALVES", levels.back(), std::nullopt, 0));
  } while (width(levels.back()) > kSmallestLevel);

  // Every level ends up with the same weight.
  gpu::TextureId glow = levels.back();
  for (std::size_t mixed = 2; mixed <= levels.size(); ++mixed) {
    glow = add_level(context, "DOUBLES", glow, levels[levels.size() - mixed], 1 / static_cast<float>(mixed));
  }
  return glow;
}

}  // namespace offstage::post
