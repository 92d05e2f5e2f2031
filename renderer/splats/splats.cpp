#include "renderer/splats/splats.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "renderer/draw/split_pass.h"
#include "renderer/splats/colors.hlsl.h"
#include "renderer/splats/lay_over.hlsl.h"
#include "renderer/splats/outputs.hlsl.h"
#include "renderer/splats/solid.hlsl.h"
#include "renderer/splats/sprites.h"

namespace offstage::splats {
namespace {

using passes::Batch;
using passes::PassContext;

constexpr float kFaintest = 1.0F / 255;
constexpr double kWork = 0.05;                  // For each sample that a sprite covers.
constexpr double kIndicesWorth = 30;            // What a sprite costs before it covers any.
constexpr std::size_t kMostAtOnce = 1U << 20U;  // That one pass uploads.

struct Style {
  gpu::Shader shader;
  std::string defines;
  Value value = Value::kColor;
  float cutoff = kFaintest;
  gpu::Depth depth = gpu::Depth::kTest;
  gpu::Blend blend = gpu::Blend::kPremultiplied;
};

bool any_in_view(const PassContext& context) {
  return std::ranges::any_of(context.draws.translucent(),
                             [](const Batch& batch) { return batch.splats() && batch.in_view > 0; });
}

void draw(const PassContext& context, const Style& style, std::span<const Sprite> sprites, gpu::CommandList& list) {
  const gpu::Bindings bindings{.constants = {context.view.upload(list)}};
  const gpu::Pipeline* pipeline = list.pipeline(
      {.program = {style.shader, style.defines + fmt::format("#define CUTOFF {}\n", style.cutoff), bindings.layout()},
       .inputs = {{"PLACE", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                  {"AXES", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, true},
                  {"VALUE", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, true},
                  {"ID", 0, DXGI_FORMAT_R32G32B32_UINT, 0, true}},
       .depth = style.depth,
       .blend = style.blend});
  if (pipeline == nullptr || sprites.empty()) return;
  list.bind(*pipeline, bindings);
  list.draw_vertices(std::array{gpu::VertexStream{list.upload(std::as_bytes(sprites)), sizeof(Sprite), true}}, 6,
                     static_cast<uint32_t>(sprites.size()));
}

// In as many passes as their time calls for.
void add_sprites(const PassContext& context, plan::Pass pass, const Style& style) {
  const auto sprites = std::make_shared<const std::vector<Sprite>>(sprites_of(context, style.value, style.cutoff));
  const double samples = context.graph.desc(pass.colors.front().id).samples;
  const double most_pixels = passes::pixels_of(context.view.area());
  std::size_t first = 0;
  do {
    std::size_t end = first;
    for (pass.seconds = 0;
         end < std::min(sprites->size(), first + kMostAtOnce) && pass.seconds < context.pace.part_seconds; ++end) {
      const Sprite& sprite = (*sprites)[end];
      const double pixels = std::min(25.0 * glm::length(sprite.major) * glm::length(sprite.minor), most_pixels);
      pass.seconds +=
          (pixels * samples * kWork * context.pace.pixel_seconds) + (kIndicesWorth * context.pace.index_seconds);
    }
    context.graph.add(pass, [&context, style, sprites, first, end](gpu::CommandList& list) {
      draw(context, style, std::span(*sprites).subspan(first, end - first), list);
    });
    pass = passes::sequel(std::move(pass));
    first = end;
  } while (first < sprites->size());
}

}  // namespace

void add_colors(const PassContext& context, const passes::Canvas& canvas, bool glass_follows) {
  if (!any_in_view(context)) return;
  // They have no edges of their own, so they need samples only where something may hide them.
  const bool hidden = std::ranges::any_of(context.draws.opaque(), [](const Batch& batch) { return batch.in_view > 0; });
  const uint32_t samples = hidden ? context.look.samples : 1;
  const gpu::TextureId levels =
      context.create("splats", DXGI_FORMAT_R16G16B16A16_FLOAT, gpu::Usage::kRenderTarget, samples);
  plan::Pass pass{.name = "splats", .colors = {{levels, plan::Load::kClear}}};
  if (hidden) pass.depth = {canvas.depth};
  add_sprites(context, pass, {.shader = shaders::kColors, .depth = hidden ? gpu::Depth::kTest : gpu::Depth::kIgnore});

  pass = canvas.pass("lay splats over");
  pass.reads = {levels};
  add_screen_pass(context, pass, 0.1 * samples, [&context, canvas, levels, samples](gpu::CommandList& list) {
    gpu::Variant variant = canvas.variant(shaders::kLayOver);
    variant.defines += gpu::define("SAMPLES", static_cast<int>(samples));
    variant.bindings.constants[0] = context.view.upload(list);
    variant.texture("LEVELS", context.read(levels));
    variant.draw_screen(list, gpu::Depth::kIgnore, gpu::Blend::kPremultiplied);
  });
  if (!glass_follows) return;
  add_sprites(context,
              {.name = "splat depth", .colors = {{canvas.color}}, .depth = plan::DepthAttachment{canvas.depth}},
              {.shader = shaders::kSolid,
               .defines = gpu::define("MARK", 0),
               .cutoff = 0.5F,
               .depth = gpu::Depth::kTestAndWrite});
}

void add_outputs(const PassContext& context, const plan::Pass& geometry, const std::string& defines, float cutoff) {
  if (!any_in_view(context)) return;
  add_sprites(context, passes::sequel(geometry),
              {.shader = shaders::kOutputs,
               .defines = defines,
               .value = Value::kNormal,
               .cutoff = std::max(cutoff, kFaintest),
               .depth = gpu::Depth::kTestAndWrite,
               .blend = gpu::Blend::kNone});
}

void add_coverage(const PassContext& context, const plan::Pass& coverage) {
  if (!any_in_view(context)) return;
  add_sprites(context, passes::sequel(coverage),
              {.shader = shaders::kSolid,
               .defines = gpu::define("MARK", 1),
               .cutoff = 0.5F,
               .depth = gpu::Depth::kTestLeniently});
}

}  // namespace offstage::splats
