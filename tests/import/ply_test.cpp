#include <fmt/format.h>

#include "renderer/import/named_files.h"
#include "tests/import/mesh_samples.h"

namespace offstage::test {
namespace {

using glm::vec2;
using glm::vec3;
using glm::vec4;
using import::named_files;
using scene::Slot;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kRgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";

std::string text_ply(const std::string& header, const std::string& rows) {
  return fmt::format("ply\nformat ascii 1.0\n{}end_header\n{}", header, rows);
}

TEST(Ply, ReadsAPointCloudAndSkipsUnseenPoints) {
  const scene::Model model =
      load_one("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\n" + kXyz +
                            "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n"
                            "nan nan nan 0 0 0\n6378137 0 0 255 128 0\n6378137.001 0 0 0 0 0\n");
  const scene::Primitive& cloud = model.primitives.at(0);
  EXPECT_EQ(cloud.topology, scene::Topology::kPoints);
  EXPECT_THAT(cloud.colors, ElementsAre(Near(vec4(1, 0.21586, 0, 1)), vec4(0, 0, 0, 1)));
  EXPECT_NEAR(double{model.nodes[0].instances.at(0)[3].x} + cloud.shape.positions[1].x, 6378137.001, 1e-6);
}

TEST(Ply, TakesColoursInAnyLetterCaseAndWarnsOfAMissingChannel) {
  const std::string ply = "ply\nformat ascii 1.0\nelement vertex 1\n" + kXyz +
                          "property uchar Red\nproperty uchar Green\nproperty uchar Blue\nend_header\n0 0 0 255 0 0\n";
  EXPECT_THAT(load_one("a.ply", ply).primitives.at(0).colors, ElementsAre(vec4(1, 0, 0, 1)));
  EXPECT_THAT(load_one("a.ply", replaced(ply, "Blue", "bleu")).warnings, ElementsAre(HasSubstr("red, green and blue")));
}

TEST(Ply, TheBrightestColourSaysWhatAllAreOutOf) {
  const auto color = [](const std::string& type, const std::string& values) {
    const std::string header = "element vertex 1\n" + kXyz + replaced(kRgb, "uchar", type);
    return colors_of(load_one("a.ply", text_ply(header, "0 0 0 " + values))).at(0);
  };
  EXPECT_THAT(color("float", "200 60 20"), Near(linear(200, 60, 20)));
  EXPECT_THAT(color("float", "1 0.2 0"), Near(linear(255, 51, 0)));
  EXPECT_THAT(color("uchar", "1 1 0"), Near(linear(1, 1, 0)));
  EXPECT_THAT(color("ushort", "65535 13107 0"), Near(linear(255, 51, 0)));
}

TEST(Ply, FaceColoursShowUnlessSomeonePaintedTheVertices) {
  const auto colors = [](const std::string& vertex) {
    const std::string rows = fmt::format("0 0 0 {0}\n1 0 0 {0}\n0 1 0 {0}\n3 0 1 2 200 30 30", vertex);
    return colors_of(load_one("a.ply", text_ply("element vertex 3\n" + kXyz + kRgb + kFace + kRgb, rows)));
  };
  EXPECT_THAT(colors("255 255 255"), Each(Near(linear(200, 30, 30))));
  EXPECT_THAT(colors("0 0 255"), Each(Near(vec3(0, 0, 1))));
}

TEST(Ply, ReadsBigEndianDataThatStartsWithALineFeed) {
  const std::string header =
      "ply\nformat binary_big_endian 1.0\nelement camera 1\nproperty uchar id\nelement vertex 1\n"
      "property short x\nproperty short y\nproperty short z\nend_header\n";
  const scene::Model model = load_one("a.ply", header + bytes_of<uint8_t>({'\n', 1, 0, 0, 2, 255, 255}));
  EXPECT_THAT(model.primitives.at(0).shape.positions, ElementsAre(vec3(256, 2, -1)));
}

TEST(Ply, ReadsATextureWithCoordinatesOnFaces) {
  const std::string ply =
      replaced(kTextPly, "end_header", "property list uchar float texcoord\ncomment TextureFile a b.png\nend_header") +
      " 6 0 0 1 0 0 0.25";
  EXPECT_THAT(named_files("scans/a.ply", ply), ElementsAre("scans/a b.png"));
  const scene::Model model = load("a.ply", {{"a.ply", ply}, {"a b.png", png({1, 2, 3, 4})}});
  EXPECT_THAT(model.primitives.at(0).uvs[0], ElementsAre(vec2(0, 1), vec2(1, 1), vec2(0, 0.75)));
  EXPECT_THAT(pixels_of(model, Slot::kBaseColor), ElementsAre(1, 2, 3, 4));
}

TEST(Ply, EachFaceHasTheTextureThatItNumbers) {
  const std::string ply =
      text_ply("comment TextureFile a.png\ncomment TextureFile b.png\nelement vertex 4\n" + kXyz +
                   replaced(kFace, "1", "2") + "property list uchar float texcoord\nproperty int texnumber\n",
               "0 0 0\n1 0 0\n0 1 0\n1 1 0\n3 0 1 2 6 0 0 1 0 0 1 1\n3 1 3 2 6 1 0 1 1 0 1 0");
  Folder folder{{"a.ply", ply}, {"a.png", png({255, 0, 0, 255})}, {"b.png", png({0, 0, 255, 255})}};
  EXPECT_THAT(named_files("a.ply", ply), ElementsAre("a.png", "b.png"));
  const scene::Model model = load("a.ply", folder);
  EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
  EXPECT_THAT(pixels_of(model, Slot::kBaseColor, 0), ElementsAre(0, 0, 255, 255));
  EXPECT_THAT(pixels_of(model, Slot::kBaseColor, 1), ElementsAre(255, 0, 0, 255));
  folder["a.ply"].back() = '2';
  EXPECT_THAT(refusal("a.ply", folder), HasSubstr("texnumber 2"));
}

TEST(Ply, StripsBecomeTrianglesThatAllFaceOneWay) {
  const std::string header =
      "element vertex 8\n" + kXyz + "element tristrips 1\nproperty list int int vertex_indices\n";
  const std::string rows = "0 1 0\n0 0 0\n1 1 0\n1 0 0\n2 1 0\n5 0 0\n6 0 0\n5 1 0\n10 0 1 2 3 4 -1 5 6 7 -1";
  const scene::Primitive strips = load_one("a.ply", text_ply(header, rows)).primitives.at(0);
  EXPECT_EQ(strips.indices.size(), 12);
  EXPECT_EQ(area_and_unsigned_area(strips), std::pair(2.0, 2.0));
}

TEST(Ply, NumbersBeyondARowsPropertiesDoNotShiftTheNextRow) {
  const scene::Model model =
      load_one("a.ply", text_ply("element vertex 3\n" + kXyz + kFace, "0 0 0 7\n1 0 0 7\n0 1 0 7\n3 0 1 2"));
  EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
  EXPECT_THAT(model.warnings, ElementsAre(HasSubstr("more on line 10")));
}

TEST(Ply, ARowThatIsTooShortIsNamed) {
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "1 0 0", "1 0")), HasSubstr("too few numbers on line 11"));
}

TEST(Ply, RowsMayShareALine) {
  const std::string ply = text_ply("element vertex 3\n" + kXyz + kFace, "0 0 0 1 0 0 0 1 0\n3 0 1 2");
  EXPECT_EQ(corners_of(load_one("a.ply", ply).primitives.at(0)), kTriangle);
}

TEST(Ply, RowsBeyondTheLastCountAreReadWithAWarning) {
  const std::string cloud = text_ply("element vertex 2\n" + kXyz, "0 0 0\n1 0 0\n0 1 0\n");
  const std::string binary_cloud =
      replaced(cloud, "ascii", "binary_little_endian").substr(0, cloud.find("0 0 0") + 15) + bytes_of(kTriangle);
  const std::vector<std::pair<std::string, std::string>> files{
      {cloud, "2 rows of \"vertex\""},
      {binary_cloud, "2 rows of \"vertex\""},
      {replaced(cloud, "vertex 2", "vertex 0"), "0 rows of \"vertex\""},
      {replaced(cloud, "end_h", replaced(kFace, "1", "0") + "end_h"), "2 rows of \"vertex\""},
      {replaced(kTextPly, "face 1", "face 0"), "0 rows of \"face\""}};
  for (const auto& [ply, counted] : files) {
    SCOPED_TRACE(ply);
    const scene::Model model = load_one("a.ply", ply);
    EXPECT_EQ(corners_of(model.primitives.at(0)), kTriangle);
    EXPECT_THAT(model.warnings, ElementsAre(HasSubstr(counted + ", but more follow")));
  }
}

TEST(Ply, TooLowACountIsRefusedWhereTheRowsCannotBeToldApart) {
  EXPECT_THAT(refuse_one("a.ply", replaced(kTextPly, "vertex 3", "vertex 2")), HasSubstr("may count too few rows"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kBinaryPly, "face 1", "face 0")), HasSubstr("more data than the 3 rows"));
  EXPECT_THAT(refuse_one("a.ply", replaced(kBinaryPly, "vertex 3", "vertex 2")), StartsWith("INVALID_ASSET"));
}

}  // namespace
}  // namespace offstage::test
