// One triangle as OBJ, STL and PLY, and ways to look at what such files import to.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/import/samples.h"

namespace offstage::test {

inline const std::vector<glm::vec3> kTriangle{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
inline const std::string kVertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
inline const std::string kTexturedObj =
    "mtllib my things.mtl\n" + kVertices + "vt 0 0\nvt 1 0\nvt 0 1\nusemtl red oak\nf 1/1 2/2 3/3\n";
inline const std::string kTextStl =
    "solid part\nfacet normal 1 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1e0 0\n"
    "endloop\nendfacet\nendsolid";
inline const std::string kBinaryStl = std::string("solid, it says").append(66, ' ') + bytes_of<uint32_t>({1}) +
                                      bytes_of<float>({0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 0}) + bytes_of<uint16_t>({0});
inline const std::string kXyz = "property float x\nproperty float y\nproperty float z\n";
inline const std::string kFace = "element face 1\nproperty list uchar int vertex_indices\n";
inline const std::string kTextPly =
    "ply\nformat ascii 1.0\nelement vertex 3\n" + kXyz + kFace + "end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2";
inline const std::string kBinaryPly = "ply\nformat binary_little_endian 1.0\nelement vertex 3\n" + kXyz + kFace +
                                      "end_header\n" + bytes_of(kTriangle) + "\3" + bytes_of<int32_t>({0, 1, 2});

scene::Model load_one(const std::string& name, const std::string& bytes);
std::string refuse_one(const std::string& name, const std::string& bytes);
std::string replaced(std::string text, std::string_view from, std::string_view to);

const scene::Material& material_of(const scene::Model& model, std::size_t primitive = 0);
const std::vector<uint8_t>& pixels_of(const scene::Model& model, scene::Slot slot, std::size_t primitive = 0);

// Of each corner of each triangle: its position, and the linear colour that its vertex and material give it.
std::vector<glm::vec3> corners_of(const scene::Primitive& primitive);
std::vector<glm::vec3> colors_of(const scene::Model& model, std::size_t primitive = 0);

// From sRGB levels out of 255.
glm::vec3 linear(float red, float green, float blue);

// Seen from +Z. The two differ if a triangle is wound backwards.
std::pair<double, double> area_and_unsigned_area(const scene::Primitive& primitive);

}  // namespace offstage::test
