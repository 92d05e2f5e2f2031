// Small files of the formats that have a scene, and ways to see where their parts end up.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/import/mesh_samples.h"

namespace offstage::test {

// In centimetres with +Z up. "base", at x = 100, holds "flag", at z = 200: a triangle with legs of 100 along X and Y.
// Its material is (0.8, 0.4, 0.2). One second of animation takes "base" to x = 300.
std::string sample_fbx();
std::string sample_collada();  // "twin", at y = 500, has the same mesh.
// The same triangle alone, as "flag", with a texture if it is named.
std::string sample_3ds(const std::string& texture = "");

// A 3MF's model with these resources and items. `triangle_3mf` is an object's mesh, with legs of 10.
std::string model_3mf(const std::string& resources, const std::string& items, const std::string& attributes = "");
std::string triangle_3mf(const std::string& attributes = "");
std::string sample_3mf();

// In inches: a red triangle with legs of 1, "tile", placed twice, at x = 0 and 10.
std::string sample_amf();
// "base" is a box of 0.2 x 0.4 x 0.6. "arm", 1 above it and turned a quarter about Z, is a cylinder along its X.
std::string sample_urdf();
inline const std::string kOff = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2";

// Each row has x y z, three f_dc, `rest` f_rest, opacity, three scales and four rot.
std::string splat_ply(const std::vector<std::string>& rows, std::size_t rest = 0);

// 16x16 with mips, by Basis Universal's encoder. Its quarters are (200, 40, 40), (40, 200, 40), (40, 40, 200) and
// (128, 128, 128) with an alpha of 64. UASTC has Zstandard.
std::string ktx2(bool uastc);

// Of the meshes of the nodes with this name, in metres with +Y up.
scene::Bounds place_of(const scene::Model& model, std::string_view node, std::optional<double> time = {});
testing::AssertionResult spans(const scene::Bounds& bounds, const glm::dvec3& min, const glm::dvec3& max);

}  // namespace offstage::test
