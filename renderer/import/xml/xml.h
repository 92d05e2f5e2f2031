// What the readers of 3MF, AMF and URDF share. pugixml reads no document type, and expands no entity of one.
#pragma once

#include <cstdint>
#include <pugixml.hpp>
#include <span>
#include <string>
#include <string_view>

#include "renderer/import/context.h"

namespace offstage::import::xml {

class Document {
 public:
  // Throws unless the text is XML with this root.
  Document(Context& context, std::string text, std::string_view root_name);
  Document(const Document&) = delete;

  pugi::xml_node root() const { return document_.document_element(); }

 private:
  std::string text_;  // It is parsed in place.
  pugi::xml_document document_;
};

// The same document, in UTF-8 and with no white space around its texts.
std::string trimmed(Context& context, std::string_view text, std::string_view root_name);

// These two go by the name after any namespace's prefix.
bool is(pugi::xml_node node, std::string_view name);
std::string_view attribute(pugi::xml_node node, std::string_view name);

// Each throws for anything else, naming the element. No text leaves the numbers as they are.
void read_numbers(pugi::xml_node node, std::string_view text, std::span<double> numbers);
double number(pugi::xml_node node, std::string_view text);
uint32_t whole(pugi::xml_node node, std::string_view text);

// In one of the units that 3MF and AMF name. No name is a millimetre.
double metres_in(std::string_view unit);

}  // namespace offstage::import::xml
