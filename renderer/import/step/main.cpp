// offstage-decoder-step: offstage-decoder, with OpenCASCADE to read STEP.
#include <fmt/format.h>

#include <Interface_CheckIterator.hxx>
#include <STEPCAFControl_Controller.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <Standard_Failure.hxx>
#include <TColStd_SequenceOfAsciiString.hxx>
#include <TDocStd_Document.hxx>
#include <XSControl_WorkSession.hxx>
#include <map>
#include <sstream>

#include "renderer/import/json.h"
#include "renderer/import/named_files.h"
#include "renderer/import/step/assembly.h"
#include "renderer/import/text.h"
#include "renderer/sandbox/serve.h"

namespace offstage::import {
namespace {

[[noreturn]] void fail(std::string_view problem) {
  throw Error(Reason::kInvalidAsset, fmt::format("the STEP file is damaged or truncated: {}", problem));
}

// OpenCASCADE converts any to millimetres, so one that is not known here still comes out right.
double metres_in_unit(STEPControl_Reader& reader) {
  static const std::map<std::string, double> kUnits{
      {"metre", 1}, {"centimetre", 1e-2}, {"inch", 0.0254}, {"foot", 0.3048}};
  TColStd_SequenceOfAsciiString lengths;
  TColStd_SequenceOfAsciiString angles;
  TColStd_SequenceOfAsciiString solid_angles;
  reader.FileUnits(lengths, angles, solid_angles);
  const auto found = lengths.IsEmpty() ? kUnits.end() : kUnits.find(folded_name(lengths.First().ToCString()));
  return found != kUnits.end() ? found->second : 1e-3;
}

// OpenCASCADE would open them by their paths.
void refuse_other_files(STEPControl_Reader& reader) {
  STEPConstruct_ExternRefs references(reader.WS());
  references.LoadExternRefs();
  for (int i = 1; i <= references.NbExternRefs(); ++i) {
    const char* file = references.FileName(i);
    if (file == nullptr || *file == '\0') continue;
    throw Error(Reason::kUnsupportedExtension,
                fmt::format("its parts are in other files, such as {}: export it as one file", quote(file)));
  }
}

scene::Model read_step(Context& context, std::string_view /*name*/, std::string_view bytes) try {
  const std::string_view text = text_of(bytes);
  if (text.rfind("END-ISO-10303-21") == std::string_view::npos) fail("it has no END-ISO-10303-21");
  STEPCAFControl_Reader reader;
  std::istringstream stream{std::string(text)};
  if (reader.ChangeReader().ReadStream("", stream) != IFSelect_RetDone) fail("it does not parse");
  refuse_other_files(reader.ChangeReader());
  if (!reader.ChangeReader().WS()->ModelCheckList(false).IsEmpty(true))
    context.warn([] { return "some of its entities are damaged, and what they describe is left out"; });
  Handle(TDocStd_Document) document = new TDocStd_Document("XmlXCAF");
  if (!reader.Transfer(document)) throw Error(Reason::kInvalidAsset, "the STEP file has no shape that can be read");
  return step::convert(context, document->Main(), metres_in_unit(reader.ChangeReader()));
} catch (const Standard_Failure& failure) {
  fail(failure.GetMessageString());
}

}  // namespace
}  // namespace offstage::import

int main() {
  STEPCAFControl_Controller::Init();
  return offstage::sandbox::serve_imports({offstage::import::Format::kStep, offstage::import::read_step});
}
