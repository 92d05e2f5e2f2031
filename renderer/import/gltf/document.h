// A glTF file's JSON and the bytes that it points to. Buffers are found, and views decoded, only when first used.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "renderer/import/context.h"
#include "renderer/import/formats.h"
#include "renderer/import/json.h"

namespace offstage::import::gltf {

class Document {
 public:
  Document(Context& context, std::string_view name, const GltfParts& parts);

  Context& context() { return context_; }
  Json operator[](std::string_view key) const { return json_.root()[key]; }
  Json extension(std::string_view name) const { return json_.root().extension(name); }

  // The bytes of the buffer view with that index. Like all bytes given here, they last as long as the document.
  std::string_view view(const Json& index);

  // What a URI holds or names; nothing if that is a file that is missing.
  std::optional<std::string_view> load(const Json& uri);
  std::string file_name(const Json& uri) const;

  // Both name `where` in their message.
  void spend(Resource resource, uint64_t amount, const Json& where);
  void warn(const Json& where, std::string_view problem);

 private:
  std::string_view buffer(const Json& index);
  std::string_view slice(const Json& range);
  std::string_view decode_meshopt(const Json& view, const Json& packed);

  Context& context_;
  std::string name_;
  JsonDocument json_;
  std::optional<std::string_view> binary_chunk_;
  std::vector<std::optional<std::string_view>> buffers_;
  std::vector<std::optional<std::string_view>> views_;
  std::deque<std::string> decoded_;
};

}  // namespace offstage::import::gltf
