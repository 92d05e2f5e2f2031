#include <cmath>

#include "tests/import/mesh_samples.h"

namespace offstage::test {
namespace {

using glm::vec3;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// One facet for each of the words that end them.
std::string binary_stl(std::string title, const std::vector<uint16_t>& words) {
  title.resize(80, ' ');
  std::string bytes = title + bytes_of<uint32_t>({static_cast<uint32_t>(words.size())});
  for (const uint16_t word : words)
    bytes += bytes_of<float>({0, 0, 1}) + bytes_of(kTriangle) + bytes_of<uint16_t>({word});
  return bytes;
}

std::vector<vec3> facet_colors(const std::string& title, const std::vector<uint16_t>& words) {
  const scene::Model model = load_one("a.stl", binary_stl(title, words));
  std::vector<vec3> colors;
  for (std::size_t primitive = 0; primitive < model.primitives.size(); ++primitive) {
    const std::vector<vec3> corners = colors_of(model, primitive);
    for (std::size_t i = 0; i < corners.size(); i += 3) colors.push_back(corners[i]);
  }
  return colors;
}

TEST(Stl, MagicsColoursAreThePartsOrHaveRedLowest) {
  const std::string title = "COLOR=" + bytes_of<uint8_t>({200, 30, 30, 255});
  const auto part = Near(linear(200, 30, 30));
  EXPECT_THAT(facet_colors(title, {0x8000, 0xFFFF, 0x001F, 0x7C00, 0}),
              ElementsAre(part, part, Near(vec3(1, 0, 0)), Near(vec3(0, 0, 1)), vec3(0)));
  EXPECT_THAT(facet_colors(title, {0, 0}), ElementsAre(part, part));
}

TEST(Stl, VisCamColoursHaveBlueLowestAndTheTopBitSet) {
  EXPECT_THAT(facet_colors("", {0x801F, 0xFC00, 0x001F}),
              ElementsAre(Near(vec3(0, 0, 1)), Near(vec3(1, 0, 0)), vec3(0.5)));
  EXPECT_THAT(facet_colors("", {0x2020, 0}), ElementsAre(vec3(0.5), vec3(0.5)));
}

TEST(Stl, TextMayEndInNulOrControlZ) {
  for (const std::string& end : {std::string(1, '\0'), std::string("\x1A"), std::string(" part\r\n\0\x1A", 9)}) {
    EXPECT_EQ(corners_of(load_one("a.stl", kTextStl + end).primitives.at(0)), kTriangle);
  }
}

TEST(Stl, ABinaryFacetThatIsNotFiniteIsLeftOut) {
  const scene::Model model = load_one("a.stl", binary_stl("", {0, 0}).replace(96, 4, bytes_of<float>({NAN})));
  EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
  EXPECT_THAT(model.warnings, ElementsAre(StartsWith("1 triangle is left out")));
}

TEST(Stl, PaddingIsIgnoredButUncountedFacetsAreNot) {
  EXPECT_EQ(corners_of(load_one("a.stl", kBinaryStl + std::string(100, '\0')).primitives.at(0)), kTriangle);
  EXPECT_THAT(refuse_one("a.stl", kBinaryStl + kBinaryStl.substr(84)),
              HasSubstr("counts 1 triangles, but it has the bytes of 2"));
}

}  // namespace
}  // namespace offstage::test
