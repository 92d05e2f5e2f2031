#include "renderer/import/gltf/accessor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

namespace offstage::import::gltf {
namespace {

// Calls `visit` with a value of the component's type.
template <typename Visit>
auto with_type(Component component, Visit visit) {
  switch (component) {
    case Component::kInt8:
      return visit(int8_t{});
    case Component::kUint8:
      return visit(uint8_t{});
    case Component::kInt16:
      return visit(int16_t{});
    case Component::kUint16:
      return visit(uint16_t{});
    case Component::kUint32:
      return visit(uint32_t{});
    case Component::kFloat:
      break;
  }
  return visit(float{});
}

Component component_of(const Json& type) {
  const uint64_t code = type.whole();
  if (code < 5120 || code > 5126 || code == 5124) type.fail("it must be 5120, 5121, 5122, 5123, 5125 or 5126");
  return static_cast<Component>(code);
}

void require_unsigned(Component component, const Json& type) {
  if (component != Component::kUint8 && component != Component::kUint16 && component != Component::kUint32) {
    type.fail("indices must be unsigned integers: 5121, 5123 or 5125");
  }
}

std::size_t width_of(const Json& type, const Json& user, std::initializer_list<std::string_view> allowed) {
  const std::string_view name = type.text();
  if (std::ranges::find(allowed, name) == allowed.end()) {
    std::string names;
    for (const std::string_view other : allowed) names.append(names.empty() ? "" : " or ").append(other);
    type.fail(fmt::format("{} needs {}", user.path(), names));
  }
  if (name == "SCALAR") return 1;
  return name == "MAT4" ? 16 : static_cast<std::size_t>(name.back() - '0');
}

// `holder` has a bufferView and a byteOffset.
Elements locate(Document& document, const Json& holder, const Json& count, Component component, std::size_t width) {
  const Json view = holder["bufferView"].element_of(document["bufferViews"]);
  const std::string_view bytes = document.view(holder["bufferView"]);
  const std::size_t size = width * with_type(component, [](auto value) { return sizeof value; });
  uint64_t stride = view["byteStride"].whole(0);
  if (stride == 0) stride = size;
  if (stride < size || stride > 252) {
    view["byteStride"].fail(
        fmt::format("it must be from {}, the size of an element of {}, to 252", size, holder.path()));
  }
  const uint64_t offset = holder["byteOffset"].whole(0);
  if (count.whole() == 0) return {.component = component};
  const uint64_t end = offset + (count.whole() - 1) * stride + size;
  if (end > bytes.size()) {
    count.fail(fmt::format("from byteOffset {} that many elements end at byte {}, and {} has {} bytes", offset, end,
                           view.path(), bytes.size()));
  }
  return {.bytes = bytes.substr(offset), .count = count.whole(), .stride = stride, .component = component};
}

template <typename In, typename Out>
void convert(const char* bytes, std::size_t width, bool normalized, Out* out) {
  for (std::size_t c = 0; c < width; ++c) {
    In value{};
    std::memcpy(&value, bytes + c * sizeof value, sizeof value);
    out[c] = static_cast<Out>(+value);
    if constexpr (std::is_integral_v<In> && std::is_floating_point_v<Out>) {
      if (normalized) out[c] = std::max(out[c] / static_cast<float>(std::numeric_limits<In>::max()), -1.0F);
    }
  }
}

template <typename Out>
void copy_elements(const Elements& from, Selection selection, std::size_t width, bool normalized, Out* out,
                   std::size_t out_width) {
  with_type(from.component, [&]<typename In>(In) {
    const std::size_t count = selection.empty() ? from.count : selection.size();
    for (std::size_t i = 0; i < count; ++i, out += out_width) {
      if (from.bytes.empty()) {
        std::fill_n(out, width, Out{});
      } else {
        convert<In>(from.bytes.data() + (selection.empty() ? i : selection[i]) * from.stride, width, normalized, out);
      }
    }
  });
}

std::vector<uint32_t> sparse_indices(Document& document, const Json& sparse, std::size_t limit) {
  const Json holder = sparse["indices"];
  const Component component = component_of(holder["componentType"]);
  require_unsigned(component, holder["componentType"]);
  const Elements elements = locate(document, holder, sparse["count"], component, 1);
  document.spend(Resource::kBytes, elements.count * sizeof(uint32_t), sparse);
  std::vector<uint32_t> indices(elements.count);
  copy_elements(elements, {}, 1, false, indices.data(), 1);
  for (const uint32_t index : indices) {
    if (index >= limit) {
      throw Error(Reason::kInvalidAsset,
                  fmt::format("{} holds {}, but the accessor has only {} elements", holder.path(), index, limit));
    }
  }
  return indices;
}

}  // namespace

Accessor::Accessor(Document& document, const Json& index, std::initializer_list<std::string_view> types)
    : document_(document),
      json_(index.element_of(document["accessors"])),
      width_(width_of(json_["type"], index, types)),
      normalized_(json_["normalized"].flag(false)),
      elements_{.count = json_["count"].whole(), .component = component_of(json_["componentType"])} {
  if (count() > std::numeric_limits<uint32_t>::max()) json_["count"].fail("it must fit 32 bits");
  if (json_["bufferView"]) elements_ = locate(document, json_, json_["count"], elements_.component, width_);
}

std::size_t Accessor::admit(Selection selection, std::size_t element_bytes) const {
  const std::size_t elements = selection.empty() ? count() : selection.size();
  document_.spend(Resource::kBytes, uint64_t{elements} * element_bytes, json_);
  return elements;
}

template <typename Out>
void Accessor::gather(Selection selection, Out* out, std::size_t out_width) const {
  copy_elements(elements_, selection, width_, normalized_, out, out_width);
  const Json sparse = json_["sparse"];
  if (!sparse) return;
  const std::vector<uint32_t> indices = sparse_indices(document_, sparse, count());
  const Elements values = locate(document_, sparse["values"], sparse["count"], elements_.component, width_);
  for (uint32_t i = 0; i < indices.size(); ++i) {
    std::size_t place = indices[i];
    if (!selection.empty()) {
      place = static_cast<std::size_t>(std::ranges::lower_bound(selection, indices[i]) - selection.begin());
      if (place == selection.size() || selection[place] != indices[i]) continue;
    }
    copy_elements(values, {&i, 1}, width_, normalized_, out + place * out_width, out_width);
  }
}

void Accessor::read_floats(Selection selection, NonFinite rule, float* out, std::size_t out_width) const {
  gather(selection, out, out_width);
  bool zeroed = false;
  const std::size_t total = (selection.empty() ? count() : selection.size()) * out_width;
  for (std::size_t i = 0; i < total; ++i) {
    if (std::isfinite(out[i])) continue;
    if (rule == NonFinite::kFail) {
      const std::size_t element = selection.empty() ? i / out_width : selection[i / out_width];
      throw Error(Reason::kInvalidAsset, fmt::format("{} holds {} in element {}, but its numbers must be finite",
                                                     json_.path(), std::isnan(out[i]) ? "NaN" : "infinity", element));
    }
    out[i] = 0;
    zeroed = true;
  }
  if (zeroed) document_.warn(json_, "holds numbers that are not finite, which are taken as 0");
}

std::vector<float> Accessor::read_flat() const {
  std::vector<float> values(admit({}, width_ * sizeof(float)) * width_);
  read_floats({}, NonFinite::kFail, values.data(), width_);
  return values;
}

std::vector<uint32_t> Accessor::read_whole(Selection selection) const {
  require_unsigned(elements_.component, json_["componentType"]);
  std::vector<uint32_t> values(admit(selection, width_ * sizeof(uint32_t)) * width_);
  gather(selection, values.data(), width_);
  return values;
}

}  // namespace offstage::import::gltf
