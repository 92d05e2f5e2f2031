#include "renderer/import/step/assembly.h"

#include <fmt/format.h>

#include <BRepAdaptor_Surface.hxx>
#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <NCollection_DataMap.hxx>
#include <Poly_Triangulation.hxx>
#include <Quantity_ColorRGBA.hxx>
#include <TCollection_AsciiString.hxx>
#include <TDF_LabelSequence.hxx>
#include <TDF_Tool.hxx>
#include <TDataStd_Name.hxx>
#include <TopExp_Explorer.hxx>
#include <TopTools_ShapeMapHasher.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Face.hxx>
#include <XCAFDoc_ColorTool.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <algorithm>
#include <map>

#include "renderer/import/building/color_materials.h"
#include "renderer/import/building/mesh_builder.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/geometry.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"

namespace offstage::import::step {
namespace {

// The furthest that a facet may lie from its surface, as a share of the part's diagonal: half a pixel where the part
// fills 2048. The angle, in radians, keeps small holes round.
constexpr double kDeflection = 1.0 / 4096;
constexpr double kAngle = 0.35;

glm::dvec3 vector(const gp_XYZ& xyz) { return {xyz.X(), xyz.Y(), xyz.Z()}; }

std::string name_of(const TDF_Label& label) {
  Handle(TDataStd_Name) name;
  return label.FindAttribute(TDataStd_Name::GetID(), name) ? TCollection_AsciiString(name->Get()).ToCString() : "";
}

class Converter {
 public:
  Converter(Context& context, const TDF_Label& document, double metres)
      : context_(context),
        shapes_(XCAFDoc_DocumentTool::ShapeTool(document)),
        colors_(XCAFDoc_DocumentTool::ColorTool(document)),
        scale_(1e-3 / metres),
        model_{.metres = metres, .upright = scene::kYUpFromZUp} {}

  scene::Model run() && {
    TDF_LabelSequence roots;
    shapes_->GetFreeShapes(roots);
    const uint32_t plain = add_material(context_, model_, plain_material());
    for (const TDF_Label& root : roots) place(root, std::nullopt, plain, 0);
    finish_model(model_);
    return std::move(model_);
  }

 private:
  std::optional<uint32_t> material_of(const TDF_Label& label) {
    Quantity_ColorRGBA color;
    if (!colors_->GetColor(label, XCAFDoc_ColorSurf, color) && !colors_->GetColor(label, XCAFDoc_ColorGen, color))
      return std::nullopt;
    return materials_.of({color.GetRGB().Red(), color.GetRGB().Green(), color.GetRGB().Blue(), color.Alpha()});
  }

  glm::dmat4 matrix_of(const TopLoc_Location& location) const {
    const gp_Trsf& transform = location.Transformation();
    glm::dmat4 matrix(1);
    for (int column = 0; column < 4; ++column) {
      for (int row = 0; row < 3; ++row)
        matrix[column][row] = transform.Value(row + 1, column + 1) * (column == 3 ? scale_ : 1);
    }
    return matrix;
  }

  // An occurrence's colour comes before its part's, and that before its assembly's.
  void place(const TDF_Label& label, std::optional<uint32_t> parent, uint32_t inherited, std::size_t depth) {
    context_.check_depth(depth);
    TDF_Label part = label;
    scene::Node node;
    if (XCAFDoc_ShapeTool::GetReferredShape(label, part))
      node.matrix = matrix_of(XCAFDoc_ShapeTool::GetLocation(label));
    node.name = name_of(part);
    const uint32_t material = material_of(label).value_or(material_of(part).value_or(inherited));
    TDF_LabelSequence components;
    if (!XCAFDoc_ShapeTool::GetComponents(part, components)) {
      TCollection_AsciiString entry;
      TDF_Tool::Entry(part, entry);
      const auto [mesh, added] = meshes_.try_emplace({entry.ToCString(), material});
      if (added) mesh->second = read_mesh(part, material);
      node.mesh = mesh->second;
    }
    const uint32_t index = add_node(context_, model_, parent, std::move(node));
    for (const TDF_Label& component : components) place(component, index, material, depth + 1);
  }

  // A face's own colour comes before its shell's, and that before its solid's.
  NCollection_DataMap<TopoDS_Shape, uint32_t, TopTools_ShapeMapHasher> face_materials(const TDF_Label& part) {
    TDF_LabelSequence labels;
    XCAFDoc_ShapeTool::GetSubShapes(part, labels);
    std::multimap<TopAbs_ShapeEnum, std::pair<TopoDS_Shape, uint32_t>> largest_first;
    for (const TDF_Label& label : labels) {
      const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(label);
      const std::optional<uint32_t> material = material_of(label);
      if (material && !shape.IsNull()) largest_first.insert({shape.ShapeType(), {shape, *material}});
    }
    NCollection_DataMap<TopoDS_Shape, uint32_t, TopTools_ShapeMapHasher> materials;
    for (const auto& [type, colored] : largest_first) {
      for (TopExp_Explorer face(colored.first, TopAbs_FACE); face.More(); face.Next())
        materials.Bind(face.Current(), colored.second);
    }
    return materials;
  }

  // False if it has no facets.
  bool add_face(const TopoDS_Face& face, uint32_t material, MeshBuilder& builder) const {
    TopLoc_Location location;
    const Handle(Poly_Triangulation) facets = BRep_Tool::Triangulation(face, location);
    if (facets.IsNull()) return false;
    const bool reversed = face.Orientation() == TopAbs_REVERSED;
    const BRepAdaptor_Surface surface(face, false);
    std::vector<Corner> corners(facets->NbNodes() + 1);  // They count from 1.
    for (int i = 1; i <= facets->NbNodes(); ++i) {
      corners[i].point =
          builder.add_point(scale_ * vector(facets->Node(i).Transformed(location.Transformation()).XYZ()));
      if (!facets->HasUVNodes()) continue;
      gp_Pnt point;
      gp_Vec along_u;
      gp_Vec along_v;
      surface.D1(facets->UVNode(i).X(), facets->UVNode(i).Y(), point, along_u, along_v);
      // At a pole or an apex there is none, and the facets around give one.
      const auto [shorter, longer] = std::minmax({along_u.Magnitude(), along_v.Magnitude()});
      if (shorter > 1e-9 * longer)
        corners[i].normal = direction(vector(along_u.Crossed(along_v).XYZ())) * (reversed ? -1.0 : 1.0);
    }
    for (int i = 1; i <= facets->NbTriangles(); ++i) {
      const Poly_Triangle& triangle = facets->Triangle(i);
      builder.add_face(material, std::array{corners.at(triangle(1)), corners.at(triangle(reversed ? 3 : 2)),
                                            corners.at(triangle(reversed ? 2 : 3))});
    }
    return true;
  }

  std::optional<uint32_t> read_mesh(const TDF_Label& part, uint32_t material) {
    const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(part);
    if (shape.IsNull()) return std::nullopt;
    Bnd_Box box;
    BRepBndLib::Add(shape, box, false);
    if (box.IsVoid()) return std::nullopt;
    const BRepMesh_IncrementalMesh mesher(
        shape, std::max(kDeflection * std::sqrt(box.FinitePart().SquareExtent()), 1e-6), false, kAngle, true);

    const auto materials = face_materials(part);
    MeshBuilder builder(context_);
    builder.smooth();
    std::size_t failed = 0;
    for (TopExp_Explorer face(shape, TopAbs_FACE); face.More(); face.Next()) {
      const uint32_t* own = materials.Seek(face.Current());
      failed += add_face(TopoDS::Face(face.Current()), own != nullptr ? *own : material, builder) ? 0 : 1;
    }
    if (failed > 0)
      context_.warn([&] {
        return fmt::format("{} faces of {} cannot be tessellated, and are left out", failed, quote(name_of(part)));
      });
    if (TopExp_Explorer(shape, TopAbs_EDGE, TopAbs_FACE).More())
      context_.warn([] { return "curves that bound no face are left out"; });
    return std::move(builder).finish(model_);
  }

  Context& context_;
  Handle(XCAFDoc_ShapeTool) shapes_;
  Handle(XCAFDoc_ColorTool) colors_;
  double scale_;
  scene::Model model_;
  ColorMaterials materials_{context_, model_};
  std::map<std::pair<std::string, uint32_t>, std::optional<uint32_t>> meshes_;
};

}  // namespace

scene::Model convert(Context& context, const TDF_Label& document, double metres) {
  return Converter(context, document, metres).run();
}

}  // namespace offstage::import::step
