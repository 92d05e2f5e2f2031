#include "renderer/import/usd/resolver.h"

#include <pxr/base/plug/registry.h>
#include <pxr/usd/ar/defaultResolver.h>
#include <pxr/usd/ar/defineResolver.h>
#include <pxr/usd/ar/inMemoryAsset.h>
#include <pxr/usd/ar/resolver.h>

#include <memory>
#include <span>

#include "common/files.h"
#include "renderer/import/formats.h"

namespace offstage::import::usd {
namespace {

// OpenUSD has one resolver for the process, which it makes itself.
const Sight* in_sight = nullptr;

}  // namespace

// Until a file is in sight it is the default resolver, through which OpenUSD reads its schemas at start-up.
class Resolver final : public pxr::ArDefaultResolver {
 protected:
  std::string _CreateIdentifier(const std::string& path, const pxr::ArResolvedPath& anchor) const override {
    if (in_sight == nullptr) return ArDefaultResolver::_CreateIdentifier(path, anchor);
    if (anchor.empty()) return path;
    return in_sight->context().locate(anchor.GetPathString(), path);
  }

  pxr::ArResolvedPath _Resolve(const std::string& path) const override {
    if (in_sight == nullptr) return ArDefaultResolver::_Resolve(path);
    return pxr::ArResolvedPath(in_sight->find(path) ? path : "");
  }

  std::shared_ptr<pxr::ArAsset> _OpenAsset(const pxr::ArResolvedPath& path) const override {
    if (in_sight == nullptr) return ArDefaultResolver::_OpenAsset(path);
    const std::optional<std::string_view> bytes = in_sight->find(path);
    if (!bytes) return nullptr;
    const std::span<const char> content = bytes->starts_with("\xEF\xBB\xBF#usda") ? bytes->substr(3) : *bytes;
    return pxr::ArInMemoryAsset::FromBuffer(std::shared_ptr<const char>(content.data(), [](const char*) {}),
                                            content.size());
  }

  pxr::ArResolverContext _CreateDefaultContextForAsset(const std::string& /*path*/) const override { return {}; }
  pxr::ArTimestamp _GetModificationTimestamp(const std::string& /*path*/,
                                             const pxr::ArResolvedPath& /*resolved*/) const override {
    return pxr::ArTimestamp(0);
  }
};

void install_resolver(const std::filesystem::path& folder) {
  pxr::PlugRegistry::GetInstance().RegisterPlugins(to_utf8(folder / "plugInfo.json"));
  pxr::Ar_DefineResolver<Resolver, pxr::ArResolver>();
  pxr::ArSetPreferredResolver("offstage::import::usd::Resolver");
}

Sight::Sight(Context& context, std::string_view name, std::string_view bytes)
    : context_(context),
      root_(std::string(name) + (is_zip(bytes)                   ? ".usdz"
                                 : bytes.starts_with("PXR-USDC") ? ".usdc"
                                                                 : ".usda")),
      bytes_(bytes) {
  in_sight = this;
}

Sight::~Sight() { in_sight = nullptr; }

std::optional<std::string_view> Sight::find(const std::string& name) const {
  return name == root_ ? bytes_ : context_.find(name);
}

std::optional<std::string> read_asset(const std::string& path) {
  const std::shared_ptr<pxr::ArAsset> asset =
      path.empty() ? nullptr : pxr::ArGetResolver().OpenAsset(pxr::ArResolvedPath(path));
  if (!asset) return std::nullopt;
  std::string bytes(asset->GetSize(), '\0');
  bytes.resize(asset->Read(bytes.data(), bytes.size(), 0));
  return bytes;
}

}  // namespace offstage::import::usd
