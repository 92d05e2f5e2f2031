#include "tests/import/scene_samples.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/files.h"
#include "renderer/scene/extent.h"
#include "renderer/scene/pose.h"

namespace offstage::test {
namespace {

std::string chunk(uint16_t kind, const std::string& content) {
  return bytes_of<uint16_t>({kind}) + bytes_of<uint32_t>({static_cast<uint32_t>(content.size() + 6)}) + content;
}

}  // namespace

std::string sample_fbx() {
  return R"(; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "UpAxisSign", "int", "Integer", "",1
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "CoordAxis", "int", "Integer", "",0
  P: "CoordAxisSign", "int", "Integer", "",1
  P: "UnitScaleFactor", "double", "Number", "",1
} }
Objects: {
  Model: 1, "Model::base", "Null" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",100,0,0 } }
  Model: 2, "Model::flag", "Mesh" { Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,0,200 } }
  Geometry: 3, "Geometry::", "Mesh" {
    Vertices: *9 { a: 0,0,0,100,0,0,0,100,0 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *6 { a: 0,0,1,0,0,1 }
    }
  }
  Material: 4, "Material::paint", "" {
    ShadingModel: "lambert"
    Properties70: { P: "DiffuseColor", "Color", "", "A",0.8,0.4,0.2 }
  }
  AnimationStack: 5, "AnimStack::slide", "" { }
  AnimationLayer: 6, "AnimLayer::", "" { }
  AnimationCurveNode: 7, "AnimCurveNode::T", "" { Properties70: { P: "d|X", "Number", "", "A",100 } }
  AnimationCurve: 8, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,46186158000 }
    KeyValueFloat: *2 { a: 100,300 }
    KeyAttrFlags: *1 { a: 4 }
    KeyAttrDataFloat: *4 { a: 0,0,0,0 }
    KeyAttrRefCount: *1 { a: 2 }
  }
}
Connections: {
  C: "OO",1,0
  C: "OO",2,1
  C: "OO",3,2
  C: "OO",4,2
  C: "OO",6,5
  C: "OO",7,6
  C: "OP",7,1, "Lcl Translation"
  C: "OP",8,7, "d|X"
}
)";
}

std::string sample_collada() {
  return R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t">
  <lambert><diffuse><color>0.8 0.4 0.2 1</color></diffuse></lambert>
</technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m" name="paint"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array id="pa" count="9">
    0 0 0 100 0 0 0 100 0
  </float_array><technique_common><accessor source="#pa" count="3" stride="3">
    <param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
  </accessor></technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_animations><animation id="slide">
  <source id="at"><float_array id="ata" count="2">0 1</float_array><technique_common>
    <accessor source="#ata" count="2"><param name="TIME" type="float"/></accessor></technique_common></source>
  <source id="ax"><float_array id="axa" count="2">100 300</float_array><technique_common>
    <accessor source="#axa" count="2"><param name="X" type="float"/></accessor></technique_common></source>
  <sampler id="as"><input semantic="INPUT" source="#at"/><input semantic="OUTPUT" source="#ax"/></sampler>
  <channel source="#as" target="base/move.X"/>
</animation></library_animations>
<library_visual_scenes><visual_scene id="all">
  <node id="base" name="base"><translate sid="move">100 0 0</translate>
    <node id="flag" name="flag"><translate>0 0 200</translate><instance_geometry url="#g"><bind_material>
      <technique_common><instance_material symbol="s" target="#m"/></technique_common>
    </bind_material></instance_geometry></node>
  </node>
  <node id="twin" name="twin"><translate>0 500 0</translate><instance_geometry url="#g"><bind_material>
    <technique_common><instance_material symbol="s" target="#m"/></technique_common>
  </bind_material></instance_geometry></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#all"/></scene>
</COLLADA>
)";
}

std::string sample_3ds(const std::string& texture) {
  const auto text = [](const std::string& words) { return words + '\0'; };
  const std::string map = texture.empty() ? "" : chunk(0xA200, chunk(0xA300, text(texture)));
  const std::string material =
      chunk(0xA000, text("paint")) + chunk(0xA020, chunk(0x10, bytes_of<float>({0.8F, 0.4F, 0.2F}))) + map;
  const std::string mesh =
      chunk(0x4110, bytes_of<uint16_t>({3}) + bytes_of<float>({0, 0, 0, 100, 0, 0, 0, 100, 0})) +
      chunk(0x4140, bytes_of<uint16_t>({3}) + bytes_of<float>({0, 0, 1, 0, 0, 1})) +
      chunk(0x4120, bytes_of<uint16_t>({1, 0, 1, 2, 0}) + chunk(0x4130, text("paint") + bytes_of<uint16_t>({1, 0})));
  const std::string node = chunk(0xB002, chunk(0xB010, text("flag") + bytes_of<uint16_t>({0, 0, 0xFFFF})));
  return chunk(0x4D4D, chunk(0x3D3D, chunk(0xAFFF, material) + chunk(0x4000, text("flag") + chunk(0x4100, mesh))) +
                           chunk(0xB000, node));
}

std::string model_3mf(const std::string& resources, const std::string& items, const std::string& attributes) {
  return fmt::format("<model {}><resources>{}</resources><build>{}</build></model>", attributes, resources, items);
}

std::string triangle_3mf(const std::string& attributes) {
  return fmt::format(
      R"(<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="10" y="0" z="0"/><vertex x="0" y="10" z="0"/>
      </vertices><triangles><triangle v1="0" v2="1" v3="2" {}/></triangles></mesh>)",
      attributes);
}

std::string sample_3mf() {
  const std::string resources = R"(<basematerials id="1"><base displaycolor="#FF8000"/></basematerials>
      <object id="2" name="tile" pid="1" pindex="0">)" +
                                triangle_3mf() + R"(</object>
      <object id="3" name="pair"><components><component objectid="2"/>
        <component objectid="2" transform="1 0 0 0 1 0 0 0 1 20 0 0"/></components></object>)";
  return zip(
      {{"3D/3dmodel.model", model_3mf(resources, R"(<item objectid="3" transform="1 0 0 0 1 0 0 0 1 0 0 5"/>)")}});
}

std::string sample_amf() {
  return R"(<amf unit="inch"><material id="1"><color><r>1</r><g>0</g><b>0</b></color></material>
<object id="2"><metadata type="name">tile</metadata><mesh><vertices>
  <vertex><coordinates><x>0</x><y>0</y><z>0</z></coordinates></vertex>
  <vertex><coordinates><x>1</x><y>0</y><z>0</z></coordinates></vertex>
  <vertex><coordinates><x>0</x><y>1</y><z>0</z></coordinates></vertex>
</vertices><volume materialid="1"><triangle><v1>0</v1><v2>1</v2><v3>2</v3></triangle></volume></mesh></object>
<constellation id="3"><instance objectid="2"/><instance objectid="2"><deltax>10</deltax></instance></constellation>
</amf>)";
}

std::string sample_urdf() {
  return R"(<?xml version="1.0"?>
<!-- <robot> -->
<robot name="crane">
<material name="orange"><color rgba="1 0.5 0 1"/></material>
<link name="base"><visual><geometry><box size="0.2 0.4 0.6"/></geometry><material name="orange"/></visual>
  <collision><geometry><sphere radius="9"/></geometry></collision></link>
<link name="arm"><visual><origin xyz="0.5 0 0" rpy="0 1.5707963268 0"/>
  <geometry><cylinder radius="0.1" length="1"/></geometry></visual></link>
<joint name="slew" type="revolute"><parent link="base"/><child link="arm"/>
  <origin xyz="0 0 1" rpy="0 0 1.5707963268"/><axis xyz="0 0 1"/></joint>
</robot>)";
}

std::string splat_ply(const std::vector<std::string>& rows, std::size_t rest) {
  std::vector<std::string> names{"x", "y", "z", "f_dc_0", "f_dc_1", "f_dc_2"};
  for (std::size_t i = 0; i < rest; ++i) names.push_back(fmt::format("f_rest_{}", i));
  names.insert(names.end(), {"opacity", "scale_0", "scale_1", "scale_2", "rot_0", "rot_1", "rot_2", "rot_3"});
  return fmt::format("ply\nformat ascii 1.0\nelement vertex {}\nproperty float {}\nend_header\n{}\n", rows.size(),
                     fmt::join(names, "\nproperty float "), fmt::join(rows, "\n"));
}

std::string ktx2(bool uastc) { return read_file(uastc ? "tests/import/uastc.ktx2" : "tests/import/etc1s.ktx2"); }

scene::Bounds place_of(const scene::Model& model, std::string_view node, std::optional<double> time) {
  const std::array objects{scene::Object{.model = std::make_shared<const scene::Model>(model),
                                         .object_from_model = glm::dmat4(model.metres * model.upright),
                                         .time = time}};
  const scene::Posed posed = scene::pose(objects, {.ids = scene::IdMode::kNode});
  scene::Bounds bounds;
  for (const scene::Piece& piece : posed.scene->pieces) {
    const auto entry = std::ranges::find(posed.ids, piece.id, &scene::IdEntry::id);
    if (model.nodes.at(entry->node.value_or(0)).name != node) continue;
    for (const glm::vec3& position : scene::positions(*posed.scene, piece))
      bounds.add(glm::dvec3(piece.world_from_mesh * glm::dvec4(position, 1)));
  }
  return bounds;
}

testing::AssertionResult spans(const scene::Bounds& bounds, const glm::dvec3& min, const glm::dvec3& max) {
  if (glm::distance(bounds.min, min) + glm::distance(bounds.max, max) < 1e-5 * glm::distance(min, max))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it spans " << bounds.min << " to " << bounds.max;
}

}  // namespace offstage::test
