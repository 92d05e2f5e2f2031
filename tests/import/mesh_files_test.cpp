// What OBJ, STL and PLY have in common.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/import/mesh_samples.h"

namespace offstage::test {
namespace {

using glm::dvec3;
using glm::vec3;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

TEST(MeshFiles, EveryFormatAsPeopleSaveItGivesTheSameTriangle) {
  std::vector<std::string> files{kBinaryStl, kBinaryPly, replaced(kTextStl, "vertex", "VERTEX"),
                                 replaced(kTextStl, "end", "end "),
                                 kVertices + "f -3//1 -2//1 \\\n -1//1 # no normals were written"};
  for (const std::string& text : {kVertices + "f 1 2 3", kTextStl, kTextPly}) {
    files.insert(files.end(), {text, "\xEF\xBB\xBF" + text, replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"),
                               replaced(text, "\n", "\n\n  "), replaced(text, " ", " \t"), text + "\r\n\x1A",
                               text + '\n' + std::string(600, '\0')});
  }
  for (const std::string& bytes : files) {
    SCOPED_TRACE(bytes);
    const scene::Model model = load_one("no extension", bytes);
    ASSERT_EQ(model.primitives.size(), 1);
    EXPECT_EQ(model.primitives[0].shape.positions, kTriangle);
    EXPECT_THAT(model.primitives[0].indices, ElementsAre(0, 1, 2));
    EXPECT_THAT(model.primitives[0].shape.normals, IsEmpty());
    EXPECT_THAT(model.warnings, IsEmpty());
  }
}

// Each of these holds the vertices, one a line, and faces that use them in order.
std::string obj_of(const std::vector<std::string>& vertices, std::size_t corners) {
  std::string text;
  for (const std::string& vertex : vertices) text += "v " + vertex + '\n';
  for (std::size_t i = 0; i < vertices.size(); ++i) text += fmt::format("{} {}", i % corners == 0 ? "\nf" : "", i + 1);
  return text;
}

std::string ply_of(const std::vector<std::string>& vertices, std::size_t corners) {
  std::string text = fmt::format("ply\nformat ascii 1.0\nelement vertex {}\n{}element face {}\n", vertices.size(), kXyz,
                                 vertices.size() / corners);
  text += "property list int int vertex_indices\nend_header";
  for (const std::string& vertex : vertices) text += '\n' + vertex;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    text += i % corners == 0 ? fmt::format("\n{} {}", corners, i) : fmt::format(" {}", i);
  }
  return text;
}

std::vector<std::string> triangle_files(const std::vector<std::string>& vertices) {
  std::string stl = "solid\n";
  for (std::size_t i = 0; i < vertices.size(); i += 3) {
    stl += fmt::format("facet normal 0 0 0\nouter loop\nvertex {}\nvertex {}\nvertex {}\nendloop\nendfacet\n",
                       vertices[i], vertices[i + 1], vertices[i + 2]);
  }
  return {obj_of(vertices, 3), ply_of(vertices, 3), stl + "endsolid\n"};
}

TEST(MeshFiles, NumbersAreReadHoweverTheyAreSpelt) {
  for (const std::string& bytes : triangle_files({".5 -.25 +.125", "5. +2 -3.e0", "1E+001 25e-2 007"})) {
    EXPECT_THAT(corners_of(load_one("a", bytes).primitives.at(0)),
                ElementsAre(vec3(0.5, -0.25, 0.125), vec3(5, 2, -3), vec3(10, 0.25, 7)))
        << bytes;
  }
}

TEST(MeshFiles, WhatIsNotANumberIsNamed) {
  for (const std::string word : {"0,5", "1.2.3", "1e", "--1", "+-1", "2mm"}) {
    for (const std::string& bytes : triangle_files({"0 0 0", word + " 0 0", "0 1 0"})) {
      EXPECT_THAT(refuse_one("a", bytes), AllOf(StartsWith("INVALID_ASSET"), HasSubstr(word))) << bytes;
    }
  }
}

TEST(MeshFiles, AFaceWithAVertexThatIsNotFiniteIsLeftOutWithAWarning) {
  for (const std::string word : {"nan", "-NaN", "inf", "-1.#IND00", "1.#INF", "1.#QNAN0", "-nan(ind)", "1e39"}) {
    for (const std::string& bytes : triangle_files({"0 0 1", "1 " + word + " 1", "0 1 1", "0 0 0", "1 0 0", "0 1 0"})) {
      SCOPED_TRACE(bytes);
      const scene::Model model = load_one("a", bytes);
      EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
      EXPECT_THAT(model.warnings, ElementsAre(StartsWith("1 triangle is left out")));
    }
  }
}

TEST(MeshFiles, AFaceWithTooFewVerticesIsLeftOutWithAWarning) {
  for (const std::string& bytes :
       {kVertices + "f 1// 2// # cut\nl 3\nf 1 2 3", replaced(kTextPly, "face 1", "face 3") + "\n2 0 1\n0"}) {
    const scene::Model model = load_one("a", bytes);
    EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
    EXPECT_THAT(model.warnings, ElementsAre("2 faces are left out, for having too few vertices"));
  }
}

TEST(MeshFiles, SurveyCoordinatesKeepTheirMillimetres) {
  const std::vector<dvec3> corners{
      {512345.001, 5412345.002, 300.003}, {512345.104, 5412345.005, 300.006}, {512345.007, 5412345.108, 300.009}};
  std::vector<std::string> vertices(3);
  std::ranges::transform(corners, vertices.begin(), [](dvec3 p) { return fmt::format("{} {} {}", p.x, p.y, p.z); });
  for (const std::string& bytes : triangle_files(vertices)) {
    const scene::Model model = load_one("a", bytes);
    const dvec3 origin(model.nodes.at(0).instances.at(0)[3]);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_LT(glm::distance(origin + dvec3(corners_of(model.primitives.at(0)).at(i)), corners[i]), 1e-6) << bytes;
    }
  }
}

TEST(MeshFiles, ConcavePolygonsAreCoveredOnceFromAnyCornerAndEitherWayRound) {
  const std::vector<std::pair<double, std::vector<std::string>>> shapes{
      {2, {"0 0 0", "2 1 0", "4 0 0", "2 2 0"}},                                      // A dart.
      {3, {"2 0 0", "2 1 0", "1 1 0", "1 2 0", "0 2 0", "0 0 0"}},                    // An L.
      {4, {"0 0 0", "1 0 0", "2 0 0", "2 2 0", "2 2 0", "1 2 0", "0 2 0", "0 1 0"}},  // With needless corners.
      {11,
       {"0 0 0", "3 0 0", "3 1 0", "1 1 0", "1 2 0", "3 2 0", "3 3 0", "1 3 0", "1 4 0", "3 4 0", "3 5 0", "0 5 0"}},
      // A frame, cut open to its hole.
      {8, {"0 0 0", "3 0 0", "3 3 0", "0 3 0", "0 0 0", "1 1 0", "1 2 0", "2 2 0", "2 1 0", "1 1 0"}}};
  for (auto [area, corners] : shapes) {
    for (const double sign : {1, -1}) {
      for (std::size_t start = 0; start < corners.size(); ++start) {
        for (const std::string& bytes : {obj_of(corners, corners.size()), ply_of(corners, corners.size())}) {
          EXPECT_EQ(area_and_unsigned_area(load_one("a", bytes).primitives.at(0)), std::pair(sign * area, area))
              << bytes;
        }
        std::ranges::rotate(corners, corners.begin() + 1);
      }
      std::ranges::reverse(corners);
    }
  }
}

TEST(MeshFiles, AFaceOfSixtyThousandCornersHasItsArea) {
  constexpr int kCorners = 60'000;
  constexpr double kStep = 2 * std::numbers::pi / kCorners;
  for (const double inner : {1.0, 0.9}) {  // A disc, and a gear.
    std::vector<std::string> corners;
    for (int i = 0; i < kCorners; ++i) {
      const double radius = i % 2 == 0 ? 1 : inner;
      corners.push_back(fmt::format("{} {} 0", radius * std::cos(i * kStep), radius * std::sin(i * kStep)));
    }
    const scene::Primitive face = load_one("a.obj", obj_of(corners, kCorners)).primitives.at(0);
    EXPECT_EQ(face.indices.size(), 3 * (kCorners - 2));
    const auto [area, unsigned_area] = area_and_unsigned_area(face);
    EXPECT_NEAR(area, kCorners * inner * std::sin(kStep) / 2, 1e-4);
    EXPECT_NEAR(unsigned_area, area, 1e-4);
  }
}

TEST(MeshFiles, MistakesAreNamed) {
  EXPECT_THAT(refuse_one("a.obj", kVertices + "f 1 2 4"), HasSubstr(R"("f 1 2 4" is wrong: "4" is not one of the 3)"));
  EXPECT_THAT(refuse_one("a.obj", "v 0,5 0 0"), HasSubstr(R"("0,5" is not a number)"));
  EXPECT_THAT(refuse_one("a.stl", replaced(kTextStl, "1e0", "nan")), HasSubstr("not finite"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "3 0 1 2", "3 0 1 3")), HasSubstr("face 0 uses vertex 3"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "vertex 3", "vertex 4000000000")), HasSubstr("truncated"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "property list", "propery list")), HasSubstr(R"("propery")"));
  for (const std::string& bytes : {kTexturedObj, kTextStl, kBinaryStl, kTextPly}) {
    EXPECT_THAT(refusal("a", {{"a", bytes}}, {.limits = {.triangles = 0}}), StartsWith("LIMIT_EXCEEDED"));
  }
}

TEST(MeshFiles, TruncationAtEveryLengthIsRefused) {
  for (const auto& [name, whole] :
       Folder{{"a.stl", kTextStl}, {"b.stl", kBinaryStl}, {"a.ply", kTextPly}, {"b.ply", kBinaryPly}}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THAT(refuse_one(name, whole.substr(0, size)), StartsWith("INVALID_ASSET")) << name << " cut to " << size;
    }
  }
}

// load() fails the test if what is accepted breaks an invariant. An OBJ cut between lines is a valid, smaller one.
TEST(MeshFiles, AnyDamageGivesAnErrorOrASoundModel) {
  const std::string obj = kTexturedObj + "vn 0 0 1\ng b\nf 1//1 2//1 3//1 1//1\nl 1/1 2/2\np 3\n";
  int refused = 0;
  for (const std::string& whole : {obj, kTextStl, kBinaryStl, kTextPly, kBinaryPly}) {
    for (std::size_t i = 0; i < whole.size(); ++i) {
      for (const char byte : {'\0', '\n', ' ', '/', '-', '9', '\x7F'}) {
        std::string bytes = whole;
        bytes[i] = byte;
        SCOPED_TRACE(bytes);
        refused += refuse_one("a", bytes).empty() ? 0 : 1;
      }
      refuse_one("a", whole.substr(0, i));
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace offstage::test
