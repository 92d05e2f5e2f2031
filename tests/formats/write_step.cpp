// write_step FILE MM|INCH: an assembly whose place and colours the tests know, written by OpenCASCADE. Its
// numbers are the same in either unit.
#include <BRepPrimAPI_MakeBox.hxx>
#include <BRepPrimAPI_MakeSphere.hxx>
#include <Interface_Static.hxx>
#include <Quantity_Color.hxx>
#include <STEPCAFControl_Writer.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <XCAFDoc_ColorTool.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const Handle(TDocStd_Document) document = new TDocStd_Document("XmlXCAF");
  const Handle(XCAFDoc_ShapeTool) shapes = XCAFDoc_DocumentTool::ShapeTool(document->Main());
  const Handle(XCAFDoc_ColorTool) colors = XCAFDoc_DocumentTool::ColorTool(document->Main());
  const auto add_part = [&](const TopoDS_Shape& shape, const char* name, const Quantity_Color& color) {
    const TDF_Label part = shapes->AddShape(shape, false);
    TDataStd_Name::Set(part, TCollection_ExtendedString(name, true));
    colors->SetColor(part, color, XCAFDoc_ColorSurf);
    return part;
  };
  BRepPrimAPI_MakeBox box(gp_Pnt(-1500, -250, -1500), 3000, 500, 500);
  const TDF_Label plate = add_part(box.Shape(), "plate", Quantity_NOC_RED);
  colors->SetColor(shapes->AddSubShape(plate, box.TopFace()), Quantity_NOC_BLUE, XCAFDoc_ColorSurf);
  const TDF_Label ball =
      add_part(BRepPrimAPI_MakeSphere(500).Shape(), "b\xC3\xA4ll", Quantity_Color(0.2, 0.4, 0.6, Quantity_TOC_sRGB));

  const TDF_Label assembly = shapes->NewShape();
  shapes->AddComponent(assembly, plate, TopLoc_Location());
  for (const double x : {-1000, 1000}) {
    gp_Trsf moved;
    moved.SetTranslation(gp_Vec(x, 0, 1000));
    shapes->AddComponent(assembly, ball, moved);
  }
  shapes->UpdateAssemblies();
  STEPCAFControl_Writer writer;
  Interface_Static::SetCVal("write.step.unit", arguments[2]);
  return writer.Perform(document, arguments[1]) ? 0 : 1;
}
