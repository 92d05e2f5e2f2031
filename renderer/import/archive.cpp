// A ZIP that holds a model and its files.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "common/error.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"
#include "renderer/import/named_files.h"
#include "renderer/import/zip_file.h"

namespace offstage::import {
namespace {

// Its entries, without the layers of USD that another layer uses.
std::vector<std::string> candidates(ZipFile& zip) {
  std::vector<std::string> names;
  std::vector<std::string> layers;
  for (const auto& [name, index] : zip.entries())
    (detect_format(name, "") == Format::kUsd ? layers : names).push_back(name);
  std::vector<std::string> used;
  for (const std::string& layer : layers) {
    if (layers.size() > 1) std::ranges::copy(named_files(layer, zip.find(layer).value()), std::back_inserter(used));
  }
  std::ranges::copy_if(layers, std::back_inserter(names),
                       [&](const std::string& layer) { return std::ranges::find(used, layer) == used.end(); });
  return names;
}

std::string choose_model(ZipFile& zip) {
  if (zip.entries().contains("manifest.xml")) {  // That of a .zae.
    const std::string_view manifest = zip.find("manifest.xml").value();
    for (const std::string& name : named_files("manifest.dae", manifest)) {
      if (has_xml_root(manifest, "dae_root") && zip.entries().contains(name)) return name;
    }
  }
  const std::vector<std::string> all = candidates(zip);
  std::vector<std::string_view> endings(model_endings().begin(), model_endings().end());
  std::erase(endings, ".zip");
  std::vector<std::string_view> order{".urdf"};  // A robot comes with its meshes.
  order.insert(order.end(), endings.begin(), endings.end());
  for (const std::string_view ending : order) {
    std::vector<std::string> names;
    std::ranges::copy_if(all, std::back_inserter(names),
                         [&](const std::string& name) { return folded_name(name).ends_with(ending); });
    if (names.size() == 1) return names.front();
    if (!names.empty()) {
      throw Error(Reason::kInvalidAsset,
                  fmt::format("the ZIP holds {} {} models, among them {} and {}: it must hold one", names.size(),
                              ending, quote(names[0]), quote(names[1])));
    }
  }
  for (const std::string& name : all) within(name, [&] { refuse_known_format(name, ""); });
  throw Error(Reason::kInvalidAsset, fmt::format("the ZIP holds no {} file", fmt::join(endings, ", ")));
}

}  // namespace

scene::Model read_zip(Context& context, std::string_view name, std::string_view bytes) {
  if (context.in_archive() && !folded_name(name).ends_with(".zae")) {
    throw Error(Reason::kInvalidAsset, "an archive within an archive is not opened");
  }
  ZipFile zip(context, bytes);
  if (zip.entries().contains("3D/3dmodel.model")) return read_3mf(context, name, bytes);
  const std::string model = choose_model(zip);
  if (context.in_archive() && folded_name(model).ends_with(".zae")) {
    throw Error(Reason::kInvalidAsset, "an archive within an archive is not opened");
  }
  return context.inside(
      [&](const std::string& file) { return zip.find(file); },
      [&] { return within(model, [&] { return read_model(context, model, zip.find(model).value()); }); });
}

}  // namespace offstage::import
