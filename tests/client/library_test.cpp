// The C++ client against a real server, and the life of a private one.
#include <chrono>
#include <cstring>
#include <thread>

#include "client/lib/child_process.h"
#include "client/lib/client.h"
#include "client/lib/job_file.h"
#include "tests/client/programs.h"

namespace offstage::client {
namespace {

using testing::HasSubstr;

class Library : public CommandTest {
 protected:
  v1::RenderJob square_job(const std::string& stem = "a", const Rgba& color = {255, 0, 0, 255}) const {
    write_square(stem, color);
    v1::RenderJob job = load_job(stem + ".gltf");
    job.mutable_camera()->set_width(8);
    job.mutable_camera()->set_height(8);
    job.mutable_look()->set_ambient_occlusion(false);
    return job;
  }

  static v1::View view_named(int number) {
    v1::View view;
    view.set_name(std::to_string(number));
    return view;
  }

  Client client{shared_server().address()};
};

TEST_F(Library, UploadsAndImportsOnce) {
  const v1::RenderJob job = square_job("once", {1, 2, 3, 255});
  const v1::Counters before = client.info().counters();
  EXPECT_TRUE(client.render(job).next());
  const v1::Counters first = client.info().counters();
  EXPECT_GE(first.uploads(), before.uploads() + 2);  // Other tests have sent the same buffer.
  EXPECT_TRUE(client.render(job).next());
  EXPECT_EQ(client.info().counters().uploads(), first.uploads());
  EXPECT_EQ(client.info().counters().model_imports(), before.model_imports() + 1);
}

TEST_F(Library, JoinsAnOutputLargerThanAMessage) {
  v1::RenderJob job = square_job();
  job.mutable_camera()->set_width(640);
  job.mutable_camera()->set_height(640);
  job.add_outputs()->set_kind(v1::Output::NORMAL);
  const std::string npy = client.render(job).next()->outputs(0).data();
  constexpr std::size_t kValues = 640 * 640 * 3;
  ASSERT_GT(npy.size(), kValues * 4);
  std::vector<float> normals(kValues);
  std::memcpy(normals.data(), npy.data() + npy.size() - kValues * 4, kValues * 4);
  for (const std::size_t row : {200, 450})
    EXPECT_NEAR(normals[(row * 640 + 320) * 3 + 2], 1, 1e-3);  // One in each part.
}

TEST_F(Library, StreamsViewsInOrder) {
  int made = 0;
  FrameStream frames = client.render(
      square_job(), {.next_view = [&] { return made < 40 ? std::optional(view_named(made++)) : std::nullopt; }});
  int taken = 0;
  while (const auto frame = frames.next()) EXPECT_EQ(frame->view_name(), std::to_string(taken++));
  EXPECT_EQ(taken, 40);
}

TEST_F(Library, ALaterViewMayNameAnAttachedEnvironment) {
  v1::RenderJob job = square_job();
  write_square("sky", {0, 0, 255, 255});
  Assets assets;
  assets.attach(job);
  assets.attach_environment(job, "sky.png");
  FrameStream frames = client.render(job, {.assets = &assets, .interactive = true});
  v1::View view;
  view.mutable_environment()->set_image("sky.png");
  view.mutable_environment()->set_skybox(true);
  view.mutable_look()->set_tonemap(v1::Look::NONE);
  view.mutable_camera()->mutable_orbit()->set_distance(100);
  frames.send(view);
  const golden::Picture picture = golden::decode_picture("frame", frames.next().value().outputs(0).data());
  EXPECT_EQ(pixel(picture, 0, 0), (Rgba{0, 0, 255, 255}));
}

TEST_F(Library, AnEndlessJobStopsWithItsStream) {
  {
    FrameStream frames = client.render(square_job(), {.next_view = [] { return view_named(0); }});
    EXPECT_TRUE(frames.next());
  }
  FrameStream frames = client.render(square_job(), {.next_view = [] { return view_named(0); }});
  frames.cancel();
  EXPECT_THAT(error_of([&] {
                while (frames.next()) continue;
              }),
              HasSubstr("cancelled"));
}

TEST_F(Library, WhatTheViewSourceThrowsReachesTheReader) {
  FrameStream frames =
      client.render(square_job(), {.next_view = []() -> std::optional<v1::View> { throw std::range_error("mine"); }});
  EXPECT_THROW(frames.next(), std::range_error);
}

TEST_F(Library, ASimulatorTakesEachFrameBeforeItsNextView) {
  FrameStream frames = client.render(square_job(), {.interactive = true});
  for (int step = 0; step < 3; ++step) {
    frames.send(view_named(step));
    EXPECT_EQ(frames.next()->view_name(), std::to_string(step));
  }
  v1::View bad;
  bad.mutable_camera()->set_fov(500);
  frames.send(bad);
  try {
    frames.next();
    ADD_FAILURE() << "the view was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.reason(), Reason::kInvalidJob);
    EXPECT_THAT(error.what(), HasSubstr("fov"));
  }
}

TEST(LocalServer, SaysWhyItCannotStart) {
  EXPECT_THAT(error_of([] { LocalServer({.program = "no-such-server"}); }), HasSubstr("no-such-server"));
  EXPECT_THAT(error_of([] { LocalServer({.arguments = {"--no-such-option"}}); }), HasSubstr("--no-such-option"));
}

TEST(LocalServer, OutlivesTheThreadThatStartedItButNotItsOwner) {
  std::optional<LocalServer> server;
  std::thread([&] { server.emplace(LocalServerOptions{.arguments = server_arguments()}); }).join();
  const Client client(server->address());
  EXPECT_TRUE(client.info().checked());
  server.reset();
  EXPECT_THAT(error_of([&] { client.info(); }), HasSubstr("cannot reach the server at"));
}

TEST_F(Library, AKilledCommandLeavesNoServer) {
  write_square("a");
  Words arguments = server_arguments();
  arguments.insert(arguments.begin(),
                   {"render", "a.gltf", "-o", "out/a.png", "--size=8x8", "--turntable=20000", "--verbose"});
  ChildProcess command(executable_folder() / "offstage", arguments);
  constexpr std::string_view kListening = "listening on ";
  Ran ran;
  while (ran.lines_starting(kListening).empty() || !ran.output.ends_with('\n')) {
    const std::string more = command.read();
    ASSERT_FALSE(more.empty()) << ran.output;
    ran.output += more;
  }
  const std::string line = ran.lines_starting(kListening)[0];
  const Client observer(line.substr(kListening.size(), line.find('\r') - kListening.size()));
  ASSERT_THAT(error_of([&] { observer.info(); }), HasSubstr("needs a token"));
  EXPECT_THAT(ran.lines_starting("token"), testing::IsEmpty());
  command.kill();
  command.wait();
  const auto is_gone = [&] { return error_of([&] { observer.info(); }).starts_with("cannot reach"); };
  for (int i = 0; i < 100 && !is_gone(); ++i) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_TRUE(is_gone());
}

}  // namespace
}  // namespace offstage::client
