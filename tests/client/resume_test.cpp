// The C++ client resumes views that follow a job. tests/python has whole batches, through the command.
#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "client/lib/client.h"
#include "tests/client/programs.h"

namespace offstage::client {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

// The server ends any call whose next view is a second late, with STALLED.
class Resume : public testing::Test {
 protected:
  static const std::string& address() {
    static const LocalServer server([] {
      Words arguments = server_arguments();
      arguments.emplace_back("--idle-timeout=1");
      return LocalServerOptions{.arguments = arguments};
    }());
    return server.address();
  }

  static v1::RenderJob box_job() {
    v1::RenderJob job;
    job.add_objects()->set_shape(v1::Object::BOX);
    job.mutable_camera()->set_width(16);
    job.mutable_camera()->set_height(16);
    job.add_outputs()->set_kind(v1::Output::DEPTH);
    return job;
  }

  static v1::View view_number(int number) {
    v1::View view;
    view.set_name(std::to_string(number));
    view.mutable_camera()->mutable_orbit()->set_theta(7.0 * number);
    return view;
  }

  static std::string summary(const v1::Frame& frame) {
    return testing::PrintToString(std::tuple(frame.index(), frame.view_index(), frame.view_name(), frame.step(),
                                             std::hash<std::string>()(frame.outputs(0).data())));
  }

  static Words rest_of(FrameStream frames) {
    Words all;
    while (const auto frame = frames.next()) all.push_back(summary(*frame));
    return all;
  }

  std::atomic<int> retries = 0;
  Client client{address(), {.on_retry = [this](const Error&, std::chrono::milliseconds) { ++retries; }}};
};

TEST_F(Resume, ViewsThatComeLateGiveTheFramesOfTheWholeJob) {
  v1::RenderJob job = box_job();
  job.set_turntable(3);
  *job.add_views() = view_number(0);
  v1::FrameRange& early = *job.add_frames();
  early.set_first(1);
  early.set_count(4);
  job.add_frames()->set_first(13);

  int made = 1;
  const auto next_view = [&]() -> std::optional<v1::View> {
    while ((made == 3 && retries < 1) || (made == 6 && retries < 2)) std::this_thread::sleep_for(10ms);
    return made < 400 ? std::optional(view_number(made++)) : std::nullopt;
  };
  job.mutable_frames(1)->set_count(10);
  const Words frames = rest_of(client.render(job, {.next_view = next_view}));
  EXPECT_GE(retries, 2);

  for (int number = 1; number < 8; ++number) *job.add_views() = view_number(number);
  EXPECT_EQ(frames.size(), 14U);
  EXPECT_EQ(frames, rest_of(client.render(job)));
}

TEST_F(Resume, ASimulatorGoesOnAfterItsCallHasEnded) {
  FrameStream frames = client.render(box_job(), {.interactive = true});
  for (uint32_t step = 0; step < 4; ++step) {
    while (step == 2 && client.info().counters().active_jobs() > 0) std::this_thread::sleep_for(50ms);
    frames.send(view_number(static_cast<int>(step)));
    const v1::Frame frame = frames.next().value();
    EXPECT_EQ(frame.index(), step);
    EXPECT_EQ(frame.view_name(), std::to_string(step));
  }
  EXPECT_GE(retries, 1);
  frames.end_views();
  EXPECT_FALSE(frames.next());
}

TEST_F(Resume, ABatchHasThePixelsOfItsViewsAndGoesOnAfterItsCallHasEnded) {
  v1::RenderJob job = box_job();
  job.add_outputs()->set_kind(v1::Output::DEPTH);
  FrameStream frames = client.render(job, {.interactive = true});
  const auto values_of = [](const v1::Frame& frame) {
    const std::string& npy = frame.outputs().rbegin()->data();
    return npy.substr(npy.find('\n') + 1);
  };
  v1::ViewBatch batch;
  batch.set_count(5);
  std::string alone;
  for (uint32_t i = 0; i < batch.count(); ++i) {
    const std::array<double, 16> stretch{1.0 + i, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    batch.mutable_transforms()->append(reinterpret_cast<const char*>(stretch.data()), sizeof stretch);
    v1::View view;
    view.add_objects()->set_index(0);
    view.mutable_objects(0)->mutable_transform()->mutable_matrix()->Add(stretch.begin(), stretch.end());
    frames.send(view);
    EXPECT_THAT(error_of([&] { frames.render_batch(batch); }), HasSubstr("have been taken"));
    alone += values_of(frames.next().value());
  }
  for (const bool ended : {false, true}) {
    while (ended && client.info().counters().active_jobs() > 0) std::this_thread::sleep_for(50ms);
    std::string together;
    for (const v1::Frame& stack : frames.render_batch(batch)) together += values_of(stack);
    EXPECT_TRUE(together == alone);
  }
  EXPECT_GE(retries, 1);
  frames.send({});
  EXPECT_EQ(frames.next().value().index(), 5U);
}

TEST_F(Resume, CancellingEndsTheRetries) {
  std::promise<void> pausing;
  const Client own(address(), {.on_retry = [&](const Error& cause, std::chrono::milliseconds pause) {
                     EXPECT_EQ(cause.reason(), Reason::kStalled);
                     EXPECT_TRUE(pause >= 50ms && pause <= 100ms);
                     pausing.set_value();  // A second time would throw.
                   }});
  FrameStream frames = own.render(box_job(), {.interactive = true});
  const std::jthread cancelling([&] {
    pausing.get_future().wait();
    frames.cancel();
  });
  EXPECT_THAT(error_of([&] { frames.next(); }), HasSubstr("cancelled"));
}

TEST_F(Resume, WithNoRetriesTheFailureIsThrown) {
  FrameStream frames = Client(address(), {.retries = 0}).render(box_job(), {.interactive = true});
  EXPECT_THAT(error_of([&] { frames.next(); }), HasSubstr("waited 1 s for the next view"));
}

}  // namespace
}  // namespace offstage::client
