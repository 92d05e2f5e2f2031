#include "renderer/import/xml/xml.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "common/error.h"
#include "renderer/import/json.h"
#include "renderer/import/named_files.h"
#include "renderer/import/text.h"

namespace offstage::import::xml {
namespace {

std::string_view local(std::string_view name) { return name.substr(name.find(':') + 1); }

[[noreturn]] void fail(pugi::xml_node node, std::string_view text, std::string_view wanted) {
  throw Error(Reason::kInvalidAsset, fmt::format("the element {} at byte {} has {} where it needs {}",
                                                 quote(node.name()), node.offset_debug(), quote(text), wanted));
}

}  // namespace

Document::Document(Context& context, std::string text, std::string_view root_name) : text_(std::move(text)) {
  context.spend(Resource::kBytes, text_.size(), [] { return "the XML"; });
  const pugi::xml_parse_result result = document_.load_buffer_inplace(
      text_.data(), text_.size(), pugi::parse_default | pugi::parse_embed_pcdata | pugi::parse_trim_pcdata);
  if (!result) {
    throw Error(Reason::kInvalidAsset,
                fmt::format("the XML is damaged or truncated at byte {}: {}", result.offset, result.description()));
  }
  if (!is(root(), root_name)) {
    throw Error(Reason::kInvalidAsset,
                fmt::format("the XML's root is {}, not {}", quote(root().name()), quote(root_name)));
  }
}

std::string trimmed(Context& context, std::string_view text, std::string_view root_name) {
  std::ostringstream out;
  Document(context, std::string(text), root_name).root().print(out, "", pugi::format_raw);
  return std::move(out).str();
}

bool is(pugi::xml_node node, std::string_view name) { return local(node.name()) == name; }

std::string_view attribute(pugi::xml_node node, std::string_view name) {
  for (const pugi::xml_attribute& attribute : node.attributes()) {
    if (local(attribute.name()) == name) return attribute.value();
  }
  return "";
}

void read_numbers(pugi::xml_node node, std::string_view text, std::span<double> numbers) {
  if (trim(text).empty()) return;
  std::string_view rest = text;
  bool sound = true;
  for (double& value : numbers) {
    value = parse_number(take_word(rest)).value_or(NAN);
    sound = sound && std::isfinite(value);
  }
  if (!sound || !trim(rest).empty())
    fail(node, text, fmt::format("{} number{}", numbers.size(), numbers.size() == 1 ? "" : "s"));
}

double number(pugi::xml_node node, std::string_view text) {
  const std::optional<double> value = parse_number(trim(text));
  if (!value) fail(node, text, "a number");
  return *value;
}

uint32_t whole(pugi::xml_node node, std::string_view text) {
  text = trim(text);
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) fail(node, text, "a whole number");
  return value;
}

double metres_in(std::string_view unit) {
  static const std::map<std::string, double> kUnits{{"", 1e-3},           {"micron", 1e-6},     {"micrometer", 1e-6},
                                                    {"millimeter", 1e-3}, {"centimeter", 1e-2}, {"meter", 1},
                                                    {"inch", 0.0254},     {"foot", 0.3048},     {"feet", 0.3048}};
  const auto found = kUnits.find(folded_name(unit));
  if (found == kUnits.end())
    throw Error(Reason::kInvalidAsset, fmt::format("its unit is {}, which is not one of the format's", quote(unit)));
  return found->second;
}

}  // namespace offstage::import::xml
