// offstage-decoder-usd: offstage-decoder, with OpenUSD to read USD.
#include <fmt/format.h>
#include <pxr/base/plug/plugin.h>
#include <pxr/base/plug/registry.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/work/threadLimits.h>
#include <pxr/usd/pcp/errors.h>
#include <pxr/usd/sdf/fileFormat.h>
#include <pxr/usd/usd/prim.h>
#include <pxr/usd/usd/schemaRegistry.h>
#include <pxr/usd/usdGeom/metrics.h>

#include "renderer/import/json.h"
#include "renderer/import/text.h"
#include "renderer/import/usd/resolver.h"
#include "renderer/import/usd/stage.h"
#include "renderer/sandbox/process.h"
#include "renderer/sandbox/serve.h"

namespace offstage::import {
namespace {

[[noreturn]] void fail_for_missing(const std::string& layer) {
  throw Error(
      Reason::kMissingAsset,
      fmt::format(
          "the layer {} is missing or damaged: it must be in the model's folder, or in one given with --allow-read",
          quote(layer)));
}

scene::Model read_usd(Context& context, std::string_view name, std::string_view bytes) {
  const usd::Sight sight(context, name, bytes);
  const pxr::TfErrorMark errors;
  const pxr::SdfLayerRefPtr layer = pxr::SdfLayer::FindOrOpen(sight.root());
  const pxr::UsdStageRefPtr stage = layer ? pxr::UsdStage::Open(layer, pxr::ArResolverContext()) : nullptr;
  if (!stage) {
    throw Error(Reason::kInvalidAsset,
                fmt::format("the USD file is damaged or truncated: {}",
                            errors.IsClean() ? "it has no layer" : trim(errors.begin()->GetCommentary())));
  }
  for (const pxr::PcpErrorBasePtr& error : stage->GetCompositionErrors()) {
    if (const auto missing = std::dynamic_pointer_cast<pxr::PcpErrorInvalidAssetPath>(error))
      fail_for_missing(missing->assetPath);
    if (const auto missing = std::dynamic_pointer_cast<pxr::PcpErrorInvalidSublayerPath>(error))
      fail_for_missing(missing->sublayerPath);
    context.warn([&] { return error->ToString(); });
  }
  return usd::convert(context, stage);
}

// A confined process can open nothing, and a forked one has no threads. So everything is loaded now, on one thread.
void load_openusd() {
  pxr::WorkSetConcurrencyLimit(1);
  usd::install_resolver(sandbox::Launcher::path_of("").parent_path() / "../lib/offstage/usd/resolver");
  for (const char* name : {"usd", "usdGeom", "usdShade", "usdSkel"}) {
    if (const pxr::PlugPluginPtr plugin = pxr::PlugRegistry::GetInstance().GetPluginWithName(name)) plugin->Load();
  }
  for (const char* format : {"usd", "usda", "usdc", "usdz"}) pxr::SdfFileFormat::FindByExtension(format);
  pxr::UsdSchemaRegistry::GetInstance();  // It has the values of attributes that a file leaves out.
  const pxr::UsdStageRefPtr stage = pxr::UsdStage::CreateInMemory();
  stage->DefinePrim(pxr::SdfPath("/mesh"), pxr::TfToken("Mesh"));
  pxr::UsdGeomGetStageUpAxis(stage);
}

}  // namespace
}  // namespace offstage::import

int main() {
  offstage::import::load_openusd();
  return offstage::sandbox::serve_imports({offstage::import::Format::kUsd, offstage::import::read_usd});
}
