#include "renderer/import/gltf/document.h"

#include <fmt/format.h>
#include <meshoptimizer.h>

#include <array>

#include "renderer/import/names.h"

namespace offstage::import::gltf {
namespace {

// First of all, since glTF 1.0 has objects where 2.0 has arrays.
void check_version(const Json& root) {
  const Json asset = root["asset"];
  if (!asset) asset.fail("every glTF 2.0 file has it; if this is glTF 1.0 or older, convert it to 2.0");
  const Json version = asset["version"];
  const std::string number =
      version.is_number() ? fmt::format("{:.1f}", version.number()) : std::string(version.text("1.0"));
  if (number.starts_with("0.") || number.starts_with('1')) {
    throw Error(Reason::kInvalidAsset, fmt::format("the file is glTF {}; convert it to glTF 2.0", number.substr(0, 8)));
  }
  if (!version.text().starts_with("2.")) version.fail("Offstage reads glTF 2");
  if (asset["minVersion"].text("2.0") != "2.0") asset["minVersion"].fail("Offstage reads glTF 2.0");
}

std::string decode_data_uri(const Json& uri) {
  std::string_view text = uri.text();
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) uri.fail("a data URI needs a comma before its data");
  if (!text.substr(0, comma).ends_with(";base64")) return percent_decode(text.substr(comma + 1));
  text.remove_prefix(comma + 1);

  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<uint8_t, 256> values{};
  values.fill(kDigits.size());
  for (std::size_t i = 0; i < kDigits.size(); ++i) values[static_cast<uint8_t>(kDigits[i])] = static_cast<uint8_t>(i);

  std::string bytes;
  bytes.reserve(text.size() / 4 * 3 + 2);
  uint32_t bits = 0;
  uint32_t bit_count = 0;
  for (const char digit : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
    if (digit == '\r' || digit == '\n') continue;
    const uint8_t value = values[static_cast<uint8_t>(digit)];
    if (value == kDigits.size()) uri.fail(fmt::format("base64 cannot hold {}", quote({&digit, 1})));
    bits = bits << 6U | value;
    bit_count += 6;
    if (bit_count >= 8) {
      bit_count -= 8;
      bytes.push_back(static_cast<char>(bits >> bit_count));
    }
  }
  return bytes;
}

// The library asserts what is checked here.
void apply_meshopt_filter(const Json& packed, std::string& bytes, std::size_t count, std::size_t stride) {
  const std::string_view filter = packed["filter"].text("NONE");
  if (filter == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION" && stride == 8) {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL" && stride % 4 == 0) {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter != "NONE") {
    packed["filter"].fail(fmt::format("there is no such filter for a byteStride of {}", stride));
  }
}

}  // namespace

Document::Document(Context& context, std::string_view name, const GltfParts& parts)
    : context_(context), name_(name), json_(parts.json), binary_chunk_(parts.binary) {
  check_version(json_.root());
  buffers_.resize((*this)["buffers"].size());
  views_.resize((*this)["bufferViews"].size());
}

std::string_view Document::view(const Json& index) {
  std::optional<std::string_view>& bytes = views_[index.index_into((*this)["bufferViews"])];
  if (!bytes) {
    const Json view = index.element_of((*this)["bufferViews"]);
    const Json packed = view.extension("EXT_meshopt_compression");
    bytes = packed ? decode_meshopt(view, packed) : slice(view);
  }
  return *bytes;
}

std::optional<std::string_view> Document::load(const Json& uri) {
  if (is_data_uri(uri.text())) return decoded_.emplace_back(decode_data_uri(uri));
  const auto name = resolve_uri(name_, uri.text());
  return name ? context_.find(*name) : std::nullopt;
}

std::string Document::file_name(const Json& uri) const {
  return resolve_uri(name_, uri.text()).value_or(std::string(uri.text()));
}

void Document::spend(Resource resource, uint64_t amount, const Json& where) {
  context_.spend(resource, amount, [&] { return where.path(); });
}

void Document::warn(const Json& where, std::string_view problem) {
  context_.warn([&] { return fmt::format("{} {}", where.path(), problem); });
}

std::string_view Document::buffer(const Json& index) {
  std::optional<std::string_view>& cached = buffers_[index.index_into((*this)["buffers"])];
  if (cached) return *cached;
  const Json buffer = index.element_of((*this)["buffers"]);
  const Json uri = buffer["uri"];
  if (!uri && (!binary_chunk_ || index.whole() != 0)) uri.fail("only a GLB's binary chunk can do without one");
  const std::optional<std::string_view> bytes = uri ? load(uri) : binary_chunk_;
  if (!bytes) {
    throw Error(Reason::kMissingAsset,
                fmt::format("{} names the file {}, which is missing", uri.path(), quote(file_name(uri))));
  }
  const uint64_t length = buffer["byteLength"].whole();
  if (length > bytes->size()) {
    const std::string source = uri && !is_data_uri(uri.text()) ? quote(file_name(uri)) : "its data";
    buffer["byteLength"].fail(fmt::format("{} has only {} bytes: it may be truncated", source, bytes->size()));
  }
  return cached.emplace(bytes->substr(0, length));
}

std::string_view Document::slice(const Json& range) {
  const std::string_view bytes = buffer(range["buffer"]);
  const uint64_t offset = range["byteOffset"].whole(0);
  const uint64_t length = range["byteLength"].whole();
  if (offset + length > bytes.size()) {
    range["byteLength"].fail(fmt::format("from byteOffset {} that passes the end of buffers[{}], which has {} bytes",
                                         offset, range["buffer"].whole(), bytes.size()));
  }
  return bytes.substr(offset, length);
}

std::string_view Document::decode_meshopt(const Json& view, const Json& packed) {
  const std::string_view source = slice(packed);
  const uint64_t count = packed["count"].whole();
  const uint64_t stride = packed["byteStride"].whole();
  const std::string_view mode = packed["mode"].text();
  const bool attributes = mode == "ATTRIBUTES";
  if (!attributes && mode != "TRIANGLES" && mode != "INDICES") {
    packed["mode"].fail("it must be ATTRIBUTES, TRIANGLES or INDICES");
  }
  if (attributes && (stride == 0 || stride > 256 || stride % 4 != 0)) {
    packed["byteStride"].fail("it must be a multiple of 4, from 4 to 256");
  }
  if (!attributes && stride != 2 && stride != 4) packed["byteStride"].fail("it must be 2 or 4");
  if (mode == "TRIANGLES" && count % 3 != 0) packed["count"].fail("it must be a multiple of 3");
  if (count * stride != view["byteLength"].whole()) {
    view["byteLength"].fail(fmt::format("its compressed form holds {} elements of {} bytes", count, stride));
  }

  spend(Resource::kBytes, count * stride, view);
  std::string& bytes = decoded_.emplace_back(count * stride, '\0');
  int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (decode(bytes.data(), count, stride, reinterpret_cast<const unsigned char*>(source.data()), source.size()) != 0) {
    throw Error(Reason::kInvalidAsset, fmt::format("{} points to data that is damaged", packed.path()));
  }
  apply_meshopt_filter(packed, bytes, count, stride);
  return bytes;
}

}  // namespace offstage::import::gltf
