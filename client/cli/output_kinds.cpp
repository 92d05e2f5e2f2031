#include "client/cli/output_kinds.h"

#include <algorithm>
#include <array>
#include <vector>

#include "client/cli/values.h"

namespace offstage::cli {
namespace {

using v1::Output;

constexpr auto kKinds = std::to_array<OutputKind>({
    {.kind = Output::COLOR, .format = Output::PNG, .is_color = true, .tolerance = {}},
    // It is drawn in half floats, whose steps are up to a thousandth.
    {.kind = Output::LINEAR_COLOR, .short_name = "linear", .is_color = true, .tolerance = {.relative = 0.004}},
    {.kind = Output::DEPTH, .tolerance = {.channel = 1, .relative = 0.0001}},
    {.kind = Output::ALBEDO, .tolerance = {.relative = 0.004}},
    {.kind = Output::FLOW, .tolerance = {.relative = 0.01}},
    {.kind = Output::AMODAL, .tolerance = {.channel = 0, .failing_share = 0, .streak = 0}},
    {.kind = Output::ID, .tolerance = {.channel = 0, .failing_share = 0, .streak = 0}},
});

// All but UNSPECIFIED.
template <typename Enum>
std::vector<Enum> values_of() {
  const google::protobuf::EnumDescriptor& type = *google::protobuf::GetEnumDescriptor<Enum>();
  std::vector<Enum> values;
  for (int i = 1; i < type.value_count(); ++i) values.push_back(static_cast<Enum>(type.value(i)->number()));
  return values;
}

template <typename Enum>
std::string choices() {
  std::string text;
  for (const Enum value : values_of<Enum>()) text += (text.empty() ? "" : "|") + name_of(value);
  return text;
}

template <typename Enum>
std::optional<Enum> named(std::string_view name) {
  for (const Enum value : values_of<Enum>()) {
    const std::string full(google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value)->name());
    if (lower_case(name) == name_of(value) || lower_case(name) == lower_case(full)) return value;
  }
  return std::nullopt;
}

}  // namespace

OutputKind kind_of(Output::Kind kind) {
  const auto row = std::ranges::find(kKinds, kind, &OutputKind::kind);
  return row != kKinds.end() ? *row : OutputKind{.kind = kind};
}

std::string name_of(Output::Kind kind) {
  const char* name = kind_of(kind).short_name;
  return name != nullptr ? name : lower_case(Output::Kind_Name(kind));
}

std::string name_of(Output::Format format) {
  return format == Output::JPEG ? "jpg" : lower_case(Output::Format_Name(format));
}

std::string name_of(const Output& output) { return name_of(output.kind()) + "." + name_of(output.format()); }

std::string kind_choices() { return choices<Output::Kind>(); }
std::string format_choices() { return choices<Output::Format>(); }

std::string format_endings() {
  const std::vector formats = values_of<Output::Format>();
  std::string text;
  for (const Output::Format format : formats) {
    text += (text.empty() ? "." : format == formats.back() ? " or ." : ", .") + name_of(format);
  }
  return text;
}

std::optional<Output::Kind> kind_named(std::string_view name) { return named<Output::Kind>(name); }
std::optional<Output::Format> format_named(std::string_view name) { return named<Output::Format>(name); }

}  // namespace offstage::cli
