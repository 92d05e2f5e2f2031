// offstage check and offstage compare, end to end.
#include "tests/client/programs.h"

namespace offstage {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Check : public CommandTest {
 protected:
  void write_case(const std::string& name, const std::string& model, const std::string& more = "") const {
    scratch.write("cases/" + name + ".json",
                  R"({"objects": [{"model": ")" + model + R"("}],)" + more +
                      R"("camera": {"width": 16, "height": 16}, "look": {"ambient_occlusion": false}})");
  }
};

TEST_F(Check, RecordsPassesFailsAndUpdates) {
  write_square("models/a");
  write_square("models/b");
  write_case("a", "../models/a.gltf");
  write_case("b é", "../models/b.gltf");
  Ran ran = offstage({"check", "cases"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.lines_starting("MISSING").size(), 2U) << ran.output;
  EXPECT_FALSE(scratch.has("cases/a.png"));

  EXPECT_EQ(offstage({"check", "cases", "--update"}).status, 0);
  EXPECT_THAT(scratch.read("cases/a.check.json"), HasSubstr("\"adapter\": \""));
  EXPECT_EQ(offstage({"check", "cases"}).status, 0);

  write_square("models/b", {0, 255, 0, 255});
  ran = offstage({"check", "cases", "--report", "report.html", "--junit=junit.xml"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.lines_starting("FAILED"), ElementsAre(HasSubstr("b é")));
  EXPECT_THAT(files_in("cases/failures"), ElementsAre("b é.actual.png", "b é.difference.png", "b é.expected.png"));
  EXPECT_THAT(scratch.read("junit.xml"), HasSubstr("tests=\"2\" failures=\"1\""));
  EXPECT_THAT(scratch.read("report.html"), AllOf(HasSubstr("b é"), HasSubstr("type=\"range\"")));
  EXPECT_EQ(offstage({"check", "cases", "--only=a"}).status, 0);

  EXPECT_THAT(offstage({"check", "cases", "--update"}).lines_starting("updated"), ElementsAre(HasSubstr("b é")));
  EXPECT_EQ(offstage({"check", "cases"}).status, 0);
}

TEST_F(Check, TheReportSaysWhenAnotherDriverMadeTheGolden) {
  write_square("models/a");
  write_case("a", "../models/a.gltf");
  ASSERT_EQ(offstage({"check", "cases", "--update"}).status, 0);
  scratch.write("cases/a.check.json", R"({"made_by": {"driver": "Older 1.0"}})");
  write_square("models/a", {0, 255, 0, 255});
  EXPECT_EQ(offstage({"check", "cases", "--report=r.html", "--junit=j.xml"}).status, 1);
  for (const char* file : {"r.html", "j.xml"}) {
    EXPECT_THAT(scratch.read(file), AllOf(HasSubstr("made with the driver"), HasSubstr("Older 1.0")));
  }
}

TEST_F(Check, AFolderWithNoCasesFails) {
  scratch.write("cases/a.check.json", "{}");
  for (const char* folder : {"cases", "absent"}) {
    const Ran ran = offstage({"check", folder, "--update"});
    EXPECT_EQ(ran.status, 1);
    EXPECT_THAT(ran.output, HasSubstr(folder));
  }
}

TEST_F(Check, ABrokenCaseFailsAloneAndEachFrameOfASequenceIsACase) {
  write_square("models/a");
  write_case("broken", "absent.glb");
  write_case("spin", "../models/a.gltf", R"("turntable": 2,)");
  const Ran ran = offstage({"check", "cases", "--update"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.lines_starting("ERROR"), ElementsAre(HasSubstr("absent.glb")));
  EXPECT_TRUE(scratch.has("cases/spin-000000.png") && scratch.has("cases/spin-000001.png"));
}

TEST_F(Check, ASequenceThatHasLostFramesFails) {
  write_square("models/a");
  write_case("a", "../models/a.gltf", R"("views": [{}, {}, {}],)");
  ASSERT_EQ(offstage({"check", "cases", "--update"}).status, 0);
  write_case("a", "../models/a.gltf", R"("views": [{}, {}, {}], "frames": [{"count": 2}],)");
  EXPECT_EQ(offstage({"check", "cases"}).status, 0);

  write_case("a", "../models/a.gltf", R"("views": [{}, {}],)");
  const Ran ran = offstage({"check", "cases"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.lines_starting("FAILED"), ElementsAre(HasSubstr("a-000002.png")));
  std::filesystem::remove("cases/a-000002.png");
  EXPECT_EQ(offstage({"check", "cases"}).status, 0);
}

TEST_F(Check, AGoldenNeverReplacesATexture) {
  write_square("cases/a");
  write_case("a", "a.gltf");
  const Ran ran = offstage({"check", "cases", "--update"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.output, HasSubstr("would overwrite an input"));
  EXPECT_EQ(picture("cases/a.png").width, 1U);
}

TEST_F(Check, CompareTakesAnyTwoPictures) {
  write_square("a", {100, 100, 100, 255});
  write_square("b", {100, 100, 100, 250});
  EXPECT_EQ(run_offstage({"compare", "a.png", "a.png"}).status, 0);
  EXPECT_EQ(run_offstage({"compare", "a.png", "b.png", "--report=r.html", "--difference=d.png"}).status, 1);
  EXPECT_THAT(scratch.read("r.html"), HasSubstr("largest difference 5"));
  EXPECT_EQ(pixel(picture("d.png"), 0, 0), (Rgba{255, 0, 0, 255}));
  EXPECT_EQ(run_offstage({"compare", "a.png", "b.png", "--channel=5"}).status, 0);
  EXPECT_EQ(run_offstage({"compare", "a.png", "a.bin"}).status, 1);
  EXPECT_EQ(run_offstage({"compare", "a.png"}).status, 2);
  EXPECT_EQ(run_offstage({"compare", "a.png", "b.png", "--report=b.png"}).status, 2);
  EXPECT_EQ(run_offstage({"compare", "a.png", "b.png", "--difference=d.jpg"}).status, 2);
}

}  // namespace
}  // namespace offstage
