#include "renderer/passes/geometry.h"

#include "renderer/passes/geometry.hlsl.h"

namespace offstage::passes {

GeometryTargets add_geometry(const PassContext& context, const scene::Outputs& wanted) {
  plan::Pass pass{.name = "geometry"};
  std::string defines;
  const auto target = [&](bool is_wanted, const char* name, const char* flag,
                          DXGI_FORMAT format) -> std::optional<gpu::TextureId> {
    if (!is_wanted) return std::nullopt;
    defines += std::string("#define ") + flag + " SV_Target" + std::to_string(pass.colors.size()) + "\n";
    pass.colors.push_back({context.create(name, format, gpu::Usage::kRenderTarget)});
    return pass.colors.back().id;
  };
  const GeometryTargets targets{
      .depth = target(wanted.depth, "linear depth", "WRITES_DEPTH", DXGI_FORMAT_R32_FLOAT),
      .normal = target(wanted.normal, "normal", "WRITES_NORMAL", DXGI_FORMAT_R16G16B16A16_SNORM),
      .id = target(wanted.id, "id", "WRITES_ID", DXGI_FORMAT_R32_UINT)};
  pass.depth = {context.create("geometry depth", DXGI_FORMAT_D32_FLOAT, gpu::Usage::kDepth)};

  context.graph.add(std::move(pass), [&context, wanted, defines](gpu::CommandList& list) {
    constexpr float kAnyAlpha = 1e-6F;
    const float cutoff = wanted.translucency == scene::Translucency::kSolid ? kAnyAlpha : 0.5F;
    std::vector<Draw> draws;
    for (const Batch& batch :
         wanted.translucency == scene::Translucency::kIgnored ? context.draws.opaque() : context.draws.all()) {
      DrawStyle style = DrawStyle::coverage(batch, cutoff);
      style.normals = wanted.normal;
      context.draws.prepare(list, {shaders::kGeometry, defines}, batch, std::move(style), draws);
    }
    record(list, draws, context.view.upload(list));
  });
  return targets;
}

}  // namespace offstage::passes
