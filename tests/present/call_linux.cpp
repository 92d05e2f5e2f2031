// The Preview call, through the C++ client, with a real server and real windows.
#include <fmt/format.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include <cstdlib>
#include <set>

#include "client/lib/json.h"
#include "client/lib/preview.h"
#include "offstage/v1/preview.grpc.pb.h"
#include "tests/client/scratch.h"
#include "tests/present/previews_linux.h"

namespace offstage::test {

std::vector<std::string> server_arguments() {
  static const Scratch cache;
  return {"--checked", "--adapter=software", "--cache-dir=" + to_utf8(cache.folder())};
}

const client::LocalServer& desktop_server() {
  use_test_desktop();
  static const client::LocalServer server({.arguments = server_arguments()});
  return server;
}

const char* const kJobText = R"({
  "objects": [{"shape": "BOX", "label": "box", "material": {"base_color": [0.8, 0.05, 0.05]}},
              {"shape": "SPHERE", "transform": {"translation": [1.2, 0.2, 0]}}],
  "camera": {"width": 96, "height": 64},
  "look": {"background": "#102040"}})";

std::array<int, 3> pixel(const golden::Picture& picture, uint32_t x, uint32_t y) {
  const uint8_t* at = &picture.rgba.at(((std::size_t{y} * picture.width) + x) * 4);
  return {at[0], at[1], at[2]};
}

namespace {

testing::AssertionResult shows_within(const DesktopWindow& window, const golden::Picture& expected, int levels,
                                      std::size_t strays) {
  std::string last;
  const auto matches = [&] {
    const golden::Picture seen = window.screenshot();
    last = fmt::format("the window is {}x{}, not {}x{}", seen.width, seen.height, expected.width, expected.height);
    if (seen.width != expected.width || seen.height != expected.height) return false;
    std::set<std::size_t> wrong;
    for (std::size_t i = 0; i < seen.rgba.size(); ++i) {
      if (std::abs(seen.rgba[i] - expected.rgba[i]) > levels) wrong.insert(i / 4);
    }
    last = fmt::format("{} pixels differ", wrong.size());
    return wrong.size() <= strays;
  };
  return eventually(matches) ? testing::AssertionSuccess() : testing::AssertionFailure() << last;
}

}  // namespace

testing::AssertionResult shows(const DesktopWindow& window, const golden::Picture& expected) {
  return shows_within(window, expected, 0, 0);
}

testing::AssertionResult nearly_shows(const DesktopWindow& window, const golden::Picture& expected) {
  return shows_within(window, expected, 1, 4);
}

namespace {

using testing::HasSubstr;

template <typename Message>
Message parsed(const std::string& json) {
  Message message;
  client::parse_json(json, message);
  return message;
}

v1::PreviewSettings settings(const std::string& json) { return parsed<v1::PreviewSettings>(json); }
v1::View view(const std::string& json) { return parsed<v1::View>(json); }

class Call : public testing::Test {
 protected:
  client::Preview open(const std::string& title, v1::PreviewSettings window = {}) const {
    window.set_title(title);
    client::Preview preview(client, job, window);
    shown(preview);
    return preview;
  }

  static v1::PreviewReport shown(client::Preview& preview) { return preview.wait_until_shown(kPatience).value(); }

  template <typename Condition>
  static bool reports(client::Preview& preview, const Condition& condition) {
    return eventually([&] { return condition(preview.report()); });
  }

  static v1::PreviewResponse next_answer(client::Preview& preview) {
    v1::PreviewResponse response;
    do {
      response = preview.next(kPatience).value();
    } while (response.has_report());
    return response;
  }

  static bool closes(client::Preview& preview) {
    while (preview.next(kPatience)) continue;
    return !preview.is_open();
  }

  golden::Picture offscreen(const v1::View& change = {}, uint32_t step = 0) const {
    v1::RenderJob one = job;
    *one.add_views() = change;
    one.add_frames()->set_first(step);
    one.mutable_frames(0)->set_count(1);
    return golden::decode_picture("frame", client.render(one).next().value().outputs(0).data());
  }

  golden::Picture offscreen(const v1::Camera& camera, uint32_t step = 0) const {
    v1::View change;
    *change.mutable_camera() = camera;
    return offscreen(change, step);
  }

  client::Client client{desktop_server().address()};
  v1::RenderJob job = parsed<v1::RenderJob>(kJobText);
};

TEST_F(Call, TheWindowShowsWhatThePngShows) {
  client::Preview preview = open("same");
  const DesktopWindow window("^Offstage:.same");
  const golden::Picture expected = offscreen();
  EXPECT_TRUE(shows(window, expected));
  EXPECT_THAT(pixel(expected, 0, 0), testing::ElementsAre(0x10, 0x20, 0x40));
  EXPECT_GT(pixel(expected, 30, 32)[0], 2 * pixel(expected, 30, 32)[2]);
  EXPECT_THAT(window.title(), testing::EndsWith(" fps | " + preview.loaded().adapter().name()));

  preview.act(v1::PreviewRequest::SAVE_PICTURE);
  EXPECT_EQ(golden::decode_picture("saved", next_answer(preview).picture().data()).rgba, expected.rgba);

  xdotool(fmt::format("windowsize {} 131 77", window.id()));
  EXPECT_TRUE(shows(window, offscreen(view(R"({"camera": {"width": 131, "height": 77}})"))));
  preview.configure(settings(R"({"width": 96, "height": 64})"));
  EXPECT_TRUE(shows(window, expected));
}

TEST_F(Call, TheMouseMovesTheCameraAndTheReportSaysWhereTo) {
  *job.mutable_camera() = parsed<v1::Camera>(
      R"({"width": 96, "height": 64, "orbit": {"theta": 0, "phi": 90, "distance": 5}, "target": [0, 0, 0],
          "fov": 90})");
  client::Preview preview = open("mouse");
  const DesktopWindow window("^Offstage:.mouse");
  EXPECT_FALSE(preview.report().camera_moved());

  // A pixel at the target is 10 / 64 m.
  window.drag(3, 16, 0);
  EXPECT_TRUE(reports(preview, [](const auto& report) { return report.camera().target(0) == -2.5; }));
  // The window's height is half a turn.
  window.drag(1, -16, 16);
  EXPECT_TRUE(reports(preview, [](const auto& report) { return report.camera().orbit().theta() == 45; }));
  EXPECT_EQ(preview.report().camera().orbit().phi(), 45);
  window.scroll_up(1);
  EXPECT_TRUE(reports(preview, [](const auto& report) { return report.camera().orbit().distance() == 4.4; }));
  EXPECT_TRUE(preview.report().camera_moved());
  EXPECT_TRUE(nearly_shows(window, offscreen(preview.report().camera())));

  // Other changes, and the same job again, leave the user's camera alone.
  preview.change(view(R"({"look": {"exposure": 1}})"));
  preview.load(job);
  EXPECT_EQ(shown(preview).camera().orbit().theta(), 45);

  window.press("r");
  EXPECT_TRUE(shows(window, offscreen()));
  EXPECT_TRUE(reports(preview, [](const auto& report) { return !report.camera_moved(); }));
}

TEST_F(Call, TheLatestChangeWinsAndNonePileUp) {
  client::Preview preview = open("latest");
  constexpr int kChanges = 1000;
  v1::View change = view(R"({"objects": [{"label": "box", "transform": {"euler": [0, 0, 0]}}]})");
  uint64_t serial = preview.change(view(R"({"look": {"exposure": -1}})"));
  for (int i = 1; i <= kChanges; ++i) {
    change.mutable_camera()->mutable_orbit()->set_theta(i / 10.0);
    change.mutable_objects(0)->mutable_transform()->set_euler(0, i / 25.0);
    serial = preview.change(change);
  }
  const v1::PreviewReport report = shown(preview);
  EXPECT_EQ(report.serial(), serial);
  EXPECT_EQ(report.camera().orbit().theta(), 100);
  EXPECT_LT(report.frames_presented(), kChanges / 2);
  EXPECT_THAT(report.peak_frames_in_flight(), testing::AnyOf(1, 2));
  EXPECT_GT(report.latency_ms(), 0);
  change.mutable_look()->set_exposure(-1);
  EXPECT_TRUE(shows(DesktopWindow("^Offstage:.latest"), offscreen(change)));
}

TEST_F(Call, AMistakeEndsTheCallOnlyBeforeTheFirstPicture) {
  EXPECT_THAT(error_of([&] { open("never", settings(R"({"buffers": 1})")); }), HasSubstr("buffers is 1"));
  EXPECT_THAT(error_of([&] { open("never", settings(R"({"rotation": 45})")); }), HasSubstr("settings.rotation"));
  EXPECT_THAT(error_of([&] { open("never", settings(R"({"view_index": 1})")); }), HasSubstr("last view is 0"));

  client::Preview preview = open("mistakes");
  const auto refusal = [&](const std::string& json) {
    preview.change(view(json));
    return error_of([&] { shown(preview); });
  };
  EXPECT_THAT(refusal(R"({"camera": {"fov": 200}})"), HasSubstr("change.camera.fov"));
  EXPECT_THAT(refusal(R"({"objects": [{"label": "chair", "visible": false}]})"), HasSubstr("chair"));
  EXPECT_THAT(refusal(R"({"camera": {"eye": [1, 1, 1], "target": [1, 1, 1]}})"), HasSubstr("must differ"));
  v1::RenderJob broken = job;
  broken.add_objects()->set_model("broken.glb");
  (*broken.mutable_assets())["broken.glb"].set_data("glTF, or so it says");
  EXPECT_THAT(error_of([&] { preview.load(broken); }), HasSubstr("broken.glb"));

  const v1::View good = view(R"({"objects": [{"index": 1, "visible": false}]})");
  preview.change(good);
  shown(preview);
  EXPECT_TRUE(shows(DesktopWindow("^Offstage:.mistakes"), offscreen(good)));
}

TEST_F(Call, StretchesRotatesAndFillsTheScreen) {
  const golden::Picture picture = offscreen();
  client::Preview preview = open("turned", settings(R"({"rotation": 90, "stretch": true, "width": 80, "height": 96})"));
  const DesktopWindow window("^Offstage:.turned");
  golden::Picture expected{80, 96};
  for (uint32_t y = 0; y < 96; ++y) {
    for (uint32_t x = 0; x < 80; ++x) {
      const std::array<int, 3> color = x < 8 || x >= 72 ? std::array{0, 0, 0} : pixel(picture, y, 71 - x);
      expected.rgba.insert(expected.rgba.end(), color.begin(), color.end());
      expected.rgba.push_back(255);
    }
  }
  EXPECT_TRUE(shows(window, expected));

  window.press("f");
  EXPECT_TRUE(reports(preview, [](const auto& report) { return report.window_width() == kScreenWidth; }));
  EXPECT_TRUE(preview.report().fullscreen());
  EXPECT_EQ(preview.report().camera().width(), 96U);
  // It is 200x300 now, in the middle.
  EXPECT_TRUE(eventually([&] {
    const golden::Picture screen = window.screenshot();
    return screen.width == kScreenWidth && pixel(screen, 99, 0) == std::array{0, 0, 0} &&
           pixel(screen, 100, 0) == pixel(picture, 0, 63);
  }));
  window.press("Escape");
  EXPECT_TRUE(shows(window, expected));
}

TEST_F(Call, AMinimisedWindowDrawsNothingAndCatchesUp) {
  client::Preview preview = open("hidden");
  const DesktopWindow window("^Offstage:.hidden");
  xdotool("windowminimize --sync " + window.id());
  // Frames go on until the server has heard.
  v1::View change;
  EXPECT_TRUE(eventually([&] {
    change.set_time(change.time() + 1);
    preview.change(change);
    return !preview.wait_until_shown(std::chrono::milliseconds(500));
  }));
  change = view(R"({"look": {"background": "#FF8000"}})");
  preview.change(change);
  preview.act(v1::PreviewRequest::SAVE_PICTURE);
  EXPECT_EQ(golden::decode_picture("saved", next_answer(preview).picture().data()).rgba, offscreen(change).rgba);
  EXPECT_FALSE(preview.wait_until_shown(std::chrono::milliseconds(200)));

  xdotool("windowactivate " + window.id());
  EXPECT_TRUE(shows(window, offscreen(change)));
}

TEST_F(Call, APausedTurntableShowsOneOfTheJobsFrames) {
  job.set_turntable(3600);
  job.mutable_camera()->mutable_target()->Resize(3, 0.25);
  client::Preview preview = open("turntable");
  const DesktopWindow window("^Offstage:.turntable");
  EXPECT_EQ(preview.loaded().frames_per_view(), 3600U);
  EXPECT_TRUE(reports(preview, [](const auto& report) { return report.step() >= 10; }));
  window.press("space");
  ASSERT_TRUE(reports(preview, [](const auto& report) { return report.paused(); }));
  EXPECT_TRUE(shows(window, offscreen(v1::View(), preview.report().step())));

  window.drag(2, 10, 5);
  ASSERT_TRUE(reports(preview, [](const auto& report) { return report.camera_moved(); }));
  window.press("p");
  const v1::KeptView kept = next_answer(preview).kept_view();
  job.mutable_camera()->clear_target();  // The kept camera must bring the pivot with it.
  EXPECT_TRUE(nearly_shows(window, offscreen(kept.camera(), kept.step())));
}

TEST_F(Call, ArrowKeysStepThroughTheViews) {
  const v1::View top = view(R"({"name": "top", "camera": {"orbit": {"phi": 0}, "ortho_height": 3}})");
  const golden::Picture expected = offscreen(top);
  job.add_views();
  job.add_views();
  *job.add_views() = top;
  client::Preview preview = open("views");
  const DesktopWindow window("^Offstage:.views");
  window.press("Left");
  EXPECT_TRUE(shows(window, expected));
  EXPECT_TRUE(reports(preview, [](const auto& report) { return report.view_index() == 2; }));
  EXPECT_TRUE(eventually([&] { return window_exists("views,.view.2.top"); }));
}

TEST_F(Call, TwoWindowsAndABatchRunTogether) {
  job.set_turntable(100'000);
  std::array previews{open("first"), open("second")};
  const auto presented = [&] {
    return std::array{previews[0].report().frames_presented(), previews[1].report().frames_presented()};
  };

  // The batch would go on for hours.
  client::FrameStream batch = client.render(job);
  EXPECT_EQ(golden::decode_picture("frame", batch.next().value().outputs(0).data()).rgba, offscreen().rgba);
  const auto before = presented();
  uint32_t frames = 0;
  EXPECT_TRUE(eventually([&] {
    frames = batch.next().value().index();
    return frames >= 20 && presented()[0] >= before[0] + 20 && presented()[1] >= before[1] + 20;
  }));
}

TEST_F(Call, EitherSideEndsIt) {
  client::Preview closed = open("closed");
  DesktopWindow("^Offstage:.closed").press("alt+F4");
  EXPECT_TRUE(closes(closed));

  client::Preview destroyed = open("destroyed");
  xdotool("windowclose " + DesktopWindow("^Offstage:.destroyed").id());
  EXPECT_TRUE(closes(destroyed));

  client::Preview asked = open("asked");
  asked.act(v1::PreviewRequest::CLOSE);
  EXPECT_TRUE(closes(asked));

  {
    const client::Preview dropped = open("dropped");
    EXPECT_TRUE(window_exists("^Offstage:.dropped"));
  }
  EXPECT_TRUE(eventually([] { return !window_exists("^Offstage:"); }));
}

TEST_F(Call, WithNoDisplayItIsAFailedPreconditionAndPngsGoOn) {
  unsetenv("DISPLAY");
  client = client::Client::local({.arguments = server_arguments()});
  use_test_desktop();

  grpc::ClientContext context;
  const auto stub = v1::PreviewService::NewStub(client.channel());
  const grpc::Status status = stub->Preview(&context)->Finish();
  EXPECT_EQ(status.error_code(), grpc::StatusCode::FAILED_PRECONDITION);
  EXPECT_THAT(status.error_message(), HasSubstr("DISPLAY"));
  try {
    open("nowhere");
    ADD_FAILURE() << "a window opened";
  } catch (const Error& error) {
    EXPECT_EQ(error.reason(), Reason::kNoDisplay);
  }
  EXPECT_EQ(offscreen().width, 96U);
}

TEST_F(Call, TheServerOutlivesItsDesktop) {
  std::optional<VirtualDisplay> display(std::in_place);
  setenv("DISPLAY", display->name().c_str(), 1);
  client = client::Client::local({.arguments = server_arguments()});
  use_test_desktop();

  job.set_turntable(360);
  client::Preview preview = open("doomed");
  display.reset();
  EXPECT_TRUE(closes(preview));
  EXPECT_EQ(offscreen().width, 96U);
}

}  // namespace
}  // namespace offstage::test
