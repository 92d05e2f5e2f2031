#include "renderer/passes/geometry.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "renderer/draw/split_pass.h"
#include "renderer/passes/geometry.hlsl.h"
#include "renderer/splats/splats.h"

namespace offstage::passes {
namespace {

using outputs::Needs;

struct TargetType {
  DXGI_FORMAT format;
  const char* hlsl;
};

// In the order of outputs::Storage.
constexpr std::array<TargetType, 4> kTargetTypes{{{DXGI_FORMAT_R32_FLOAT, "float"},
                                                  {DXGI_FORMAT_R32G32B32A32_FLOAT, "float4"},
                                                  {DXGI_FORMAT_R16G16B16A16_SNORM, "float4"},
                                                  {DXGI_FORMAT_R32_UINT, "uint"}}};

bool needs(const outputs::Wanted& wanted, Needs what) {
  return std::ranges::any_of(outputs::kRows,
                             [&](const outputs::Row& row) { return wanted.*row.wanted && row.kind.needs == what; });
}

}  // namespace

materials::Detail geometry_detail(const outputs::Wanted& wanted) {
  return needs(wanted, Needs::kColor) ? materials::Detail::kColor : materials::Detail::kSolid;
}

std::vector<Product> add_geometry(const PassContext& context, const outputs::Wanted& wanted) {
  plan::Pass pass{.name = "geometry"};
  std::vector<Product> products;
  gpu::Variant variant{shaders::kGeometry, "#define EACH_OUTPUT(DO)"};
  for (const outputs::Row& row : outputs::kRows) {
    if (!(wanted.*row.wanted) || row.kind.value.empty()) continue;
    const TargetType& type = kTargetTypes[static_cast<std::size_t>(row.kind.storage)];
    variant.defines +=
        fmt::format(" DO({}, {}, SV_Target{}, ({}))", type.hlsl, row.name, products.size(), row.kind.value);
    products.push_back(
        {&row.kind, context.create(fmt::format("{} output", row.name), type.format, gpu::Usage::kRenderTarget)});
    pass.colors.push_back({products.back().texture, plan::Load::kClear});
  }
  if (products.empty()) return {};
  const float cutoff = wanted.translucency == scene::Translucency::kSolid ? 1e-6F : 0.5F;
  variant.defines += fmt::format("\n#define BLEND_CUTOFF {}\n", cutoff);
  variant.defines += wanted.z_up ? "#define REPORTED(v) float3(v.x, -v.z, v.y)\n" : "#define REPORTED(v) v\n";
  variant.defines += wanted.element ? "#define DRAWN , uint drawn : SV_PrimitiveID\n" : "#define DRAWN\n";
  variant.flag("TELLS_ID", needs(wanted, Needs::kId));
  pass.depth = {context.create("geometry depth", DXGI_FORMAT_D32_FLOAT, gpu::Usage::kDepth)};

  std::vector<MeshDraw> draws;
  for (const Batch& batch :
       wanted.translucency == scene::Translucency::kIgnored ? context.draws.opaque() : context.draws.all()) {
    DrawStyle style = DrawStyle::coverage(batch);
    style.detail = std::max(style.detail, geometry_detail(wanted));
    style.normals = needs(wanted, Needs::kNormal);
    draws.push_back({&batch, style});
  }
  add_mesh_pass(context, {.pass = pass,
                          .view = context.view,
                          .work = 0.05,
                          .draws = std::move(draws),
                          .variants = [variant](gpu::CommandList&) { return std::vector{variant}; }});
  if (wanted.translucency != scene::Translucency::kIgnored) splats::add_outputs(context, pass, variant.defines, cutoff);
  return products;
}

}  // namespace offstage::passes
