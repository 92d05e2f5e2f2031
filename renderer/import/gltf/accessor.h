// Typed elements in a glTF buffer, in every form: interleaved, normalised, sparse, or all zeros.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "renderer/import/gltf/document.h"

namespace offstage::import::gltf {

enum class Component : uint16_t {
  kInt8 = 5120,
  kUint8 = 5121,
  kInt16 = 5122,
  kUint16 = 5123,
  kUint32 = 5125,
  kFloat = 5126,
};

// `count` elements that are known to lie within `bytes`; with no bytes, all zeros.
struct Elements {
  std::string_view bytes;
  std::size_t count = 0;
  std::size_t stride = 0;
  Component component = Component::kFloat;
};

// The elements to read, in rising order; empty for all of them.
using Selection = std::span<const uint32_t>;

// What a NaN or an infinity means: in a position it is damage, but exporters do leave them in normals and the like.
enum class NonFinite : uint8_t { kFail, kZero };

class Accessor {
 public:
  // The accessor with that index, which must have one of the given types, such as "VEC3".
  Accessor(Document& document, const Json& index, std::initializer_list<std::string_view> types);

  const Json& json() const { return json_; }
  std::size_t count() const { return elements_.count; }
  std::size_t width() const { return width_; }  // Components in an element.

  // For Draco, whose accessors describe data that is decoded elsewhere.
  void replace(const Elements& elements) { elements_ = elements; }

  // T is float, or a GLM type with at least width() floats. Any more keep their value from `fill`.
  template <typename T>
  std::vector<T> read(Selection selection = {}, NonFinite rule = NonFinite::kFail, const T& fill = T(0)) const {
    std::vector<T> values(admit(selection, sizeof(T)), fill);
    read_floats(selection, rule, reinterpret_cast<float*>(values.data()), sizeof(T) / sizeof(float));
    return values;
  }

  // width() numbers for each element, one after another.
  std::vector<float> read_flat() const;
  std::vector<uint32_t> read_whole(Selection selection = {}) const;

 private:
  // Counts the result against the limits, and returns its number of elements.
  std::size_t admit(Selection selection, std::size_t element_bytes) const;
  void read_floats(Selection selection, NonFinite rule, float* out, std::size_t out_width) const;
  template <typename Out>
  void gather(Selection selection, Out* out, std::size_t out_width) const;

  Document& document_;
  Json json_;
  std::size_t width_ = 0;
  bool normalized_ = false;
  Elements elements_;
};

}  // namespace offstage::import::gltf
