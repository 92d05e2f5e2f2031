// Real servers under load, with injected faults, and as they stop. Nothing here asserts how long anything takes.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <list>
#include <thread>

#include "client/lib/preview.h"
#include "common/files.h"
#include "proto/sha256.h"
#include "tests/load/harness.h"
#include "tests/present/desktop.h"
#include "tests/present/eventually.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

namespace fs = std::filesystem;
using grpc::StatusCode;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::size_t kMiB = 1 << 20;

v1::RenderJob endless_job(uint32_t width = 32) { return box_job(width, R"("turntable": 1000000)"); }

// An OBJ file of one triangle, which differs with its size.
std::string triangle(std::size_t bytes) {
  std::string file = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  while (file.size() < bytes) file += "#" + std::string(98, ' ') + "\n";
  return file;
}

v1::RenderJob model_job(const std::string& file, bool is_inline = false) {
  v1::RenderJob job = box_job(32, R"("objects": [{"model": "a.obj"}])");
  v1::Asset& asset = (*job.mutable_assets())["a.obj"];
  asset.set_sha256(sha256(file));
  if (is_inline) asset.set_data(file);
  return job;
}

std::string solo(const Server& server, const v1::RenderJob& job = box_job()) {
  const Outcome outcome = server.render(job);
  EXPECT_EQ(outcome.reason, "OK") << outcome.status.error_message();
  return outcome.frames.at(0);
}

void expect_failure(const Outcome& outcome, StatusCode code, const std::string& reason, const std::string& words) {
  EXPECT_EQ(outcome.status.error_code(), code);
  EXPECT_EQ(outcome.reason, reason);
  EXPECT_THAT(outcome.status.error_message(), HasSubstr(words));
}

bool has_jobs(const Server& server, uint32_t jobs) {
  return eventually([&] { return server.counters().active_jobs() == jobs; });
}

bool holds_nothing(const Server& server) {
  return has_jobs(server, 0) && eventually([&] { return server.counters().job_bytes() == 0; });
}

// An endless job whose frames are read as they come.
class BusyJob {
 public:
  explicit BusyJob(const Server& server, int client = 0)
      : stream_(server, endless_job(), client), reader_([this] { stream_.rest(); }) {}
  ~BusyJob() { cancel(); }
  BusyJob(const BusyJob&) = delete;
  BusyJob& operator=(const BusyJob&) = delete;

  void cancel() { stream_.cancel(); }

 private:
  Stream stream_;
  std::jthread reader_;
};

TEST(Load, OneClientsIdleSessionsShutNobodyOutAndGoOnWorking) {
  const Server server({"--max-jobs=2"});
  const std::string picture = solo(server);
  std::list<Stream> sessions;
  ASSERT_TRUE(eventually([&] {
    sessions.emplace_back(server, box_job(), 1, true).send_view();
    if (!sessions.back().next_frame()) sessions.pop_back();
    return sessions.size() == 4;
  }));
  EXPECT_TRUE(eventually([&] { return server.render(box_job()).reason == "OK"; }));
  for (Stream& session : sessions) {
    session.send_view();
    EXPECT_EQ(session.next_frame(), picture);
  }
}

TEST(Load, AJobThatCannotFitIsRefusedWithTheFigureAndBudgetsFollowTheLimit) {
  const Server server({"--memory-limit=1500"});
  const Outcome outcome = server.render(box_job(16384, R"("outputs": [{}])"));
  expect_failure(outcome, StatusCode::INVALID_ARGUMENT, "LIMIT_EXCEEDED", "needs");
  EXPECT_THAT(outcome.status.error_message(), testing::ContainsRegex("needs [0-9]+ "));
  solo(server);
  const v1::Limits limits = client::Client(server.channel()).info().limits();
  EXPECT_EQ(limits.memory_bytes(), 1500 * kMiB);
  EXPECT_LE(limits.job_bytes() + limits.cache_bytes() + limits.gpu_cache_bytes(), 1200 * kMiB);
}

TEST(Load, AFullServerRefusesJobsAndStaysHealthy) {
  const Server server({"--max-jobs=2"});
  BusyJob first(server, 1);
  const BusyJob second(server, 2);
  ASSERT_TRUE(has_jobs(server, 2));
  expect_failure(server.render(box_job()), StatusCode::RESOURCE_EXHAUSTED, "QUEUE_FULL", "--max-jobs");
  expect_failure(Stream(server, box_job()).rest(), StatusCode::RESOURCE_EXHAUSTED, "QUEUE_FULL", "--max-jobs");
  EXPECT_EQ(server.counters().refused_jobs(), 2U);
  for (const char* name : {"", "liveness", "readiness"}) EXPECT_TRUE(server.serving(name)) << name;

  first.cancel();
  ASSERT_TRUE(has_jobs(server, 1));
  solo(server);
}

TEST(Load, AClientIsAConnectionUnlessAHeaderNamesIt) {
  const Server server({"--max-jobs=4"});
  const std::array<BusyJob, 3> greedy{BusyJob(server), BusyJob(server), BusyJob(server)};
  ASSERT_TRUE(has_jobs(server, 3));
  expect_failure(server.render(box_job()), StatusCode::RESOURCE_EXHAUSTED, "QUEUE_FULL", "for other clients");
  EXPECT_EQ(server.render(box_job(), "behind a proxy").reason, "OK");
  EXPECT_EQ(Stream(server, box_job(), 1).rest().reason, "OK");
}

// No message is ever sent, so a server that waited for the body would let the deadline pass.
TEST(Load, ACallWithoutTheTokenIsRefusedBeforeItsBody) {
  write_file(scratch_folder() / "token", "a-token-of-more-than-sixteen-bytes");
  const Server server({"--token-file=" + (scratch_folder() / "token").string()});
  for (const char* method : {"Render", "RenderStream", "GetInfo"}) {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + std::chrono::minutes(1));
    grpc::CompletionQueue queue;
    const auto call = grpc::GenericStub(server.channel())
                          .PrepareCall(&context, std::string("/offstage.v1.RenderService/") + method, &queue);
    grpc::Status status;
    void* tag = nullptr;
    bool ok = false;
    call->StartCall(&context);
    ASSERT_TRUE(queue.Next(&tag, &ok));
    call->Finish(&status, &status);
    ASSERT_TRUE(queue.Next(&tag, &ok));
    EXPECT_EQ(status.error_code(), StatusCode::UNAUTHENTICATED) << method;
  }
}

TEST(Load, APrivateServerRefusesItsClientNothingUnlessTold) {
  const auto limits = [](std::vector<std::string> arguments) {
    return client::Client::local({.arguments = std::move(arguments)}).info().limits();
  };
  const v1::Limits plain = limits({"--adapter=software"});
  EXPECT_EQ(plain.jobs(), 1'000'000U);
  EXPECT_GT(plain.job_bytes(), uint64_t{1} << 50);
  const v1::Limits told = limits({"--adapter=software", "--max-jobs=3", "--job-memory=5", "--stall-timeout=7"});
  EXPECT_EQ(told.jobs(), 3U);
  EXPECT_EQ(told.job_bytes(), 5 * kMiB);
  EXPECT_EQ(told.stall_seconds(), 7U);
}

TEST(Load, BytesCountAsTheyArriveAndSmallJobsStillGetIn) {
  const Server server({"--max-jobs=4", "--job-memory=32"});
  const std::string first_file = triangle(24 * kMiB);
  const std::string second_file = triangle(20 * kMiB);
  Stream first(server, model_job(first_file), 1);
  first.send_part(first_file, 0, 23 * kMiB);
  const auto has_arrived = [&] {
    const v1::Counters now = server.counters();
    // Its environment counts too, if that was ready in time.
    return now.job_bytes() / kMiB == 23 || (now.job_bytes() - now.cached_bytes()) / kMiB == 23;
  };
  ASSERT_TRUE(eventually(has_arrived)) << server.counters().DebugString();

  Stream second(server, model_job(second_file), 2);
  second.send_part(second_file, 0, 1);
  expect_failure(second.rest(), StatusCode::RESOURCE_EXHAUSTED, "QUEUE_FULL", "--job-memory");
  expect_failure(server.render(model_job(second_file, true)), StatusCode::RESOURCE_EXHAUSTED, "QUEUE_FULL",
                 "--job-memory");
  const std::string picture = solo(server, model_job(triangle(0), true));

  first.send_part(first_file, 23 * kMiB, std::string::npos);
  EXPECT_THAT(first.rest().frames, testing::ElementsAre(picture));
  EXPECT_TRUE(holds_nothing(server));
}

TEST(Load, ThumbnailsPassLongJobsWithTheirOwnPixelsAndCancellingStopsTheWork) {
  const Server server({});
  const std::string picture = solo(server, box_job(24));
  {
    std::list<Stream> batches;
    std::vector<std::jthread> readers;
    for (int i = 0; i < 12; ++i) {
      Stream& batch = batches.emplace_back(server, endless_job(), 1 + (i % 2));
      EXPECT_TRUE(batch.next_frame());
      readers.emplace_back([&batch] { EXPECT_EQ(batch.rest().status.error_code(), StatusCode::CANCELLED); });
    }
    for (int i = 0; i < 10; ++i) EXPECT_EQ(solo(server, box_job(24)), picture);
    EXPECT_TRUE(has_jobs(server, 12));
    for (Stream& batch : batches) batch.cancel();
  }
  ASSERT_TRUE(holds_nothing(server));
  const uint64_t drawn = server.counters().drawn_frames();
  solo(server);
  EXPECT_EQ(server.counters().drawn_frames(), drawn + 1);
}

TEST(Load, StalledClientsHoldBackOnlyThemselvesAndAreTimedOut) {
  const Server server({"--stall-timeout=3", "--idle-timeout=1"});
  const std::string picture = solo(server);
  const std::string file = triangle(1000);
  Stream silent(server, 1);
  Stream uploader(server, model_job(file), 2);
  uploader.send_part(file, 0, 10);
  Stream reader(server, endless_job(512), 3);
  Stream viewer(server, box_job(), 4, true);
  ASSERT_TRUE(eventually([&] { return server.counters().jobs() == 5; }));
  EXPECT_EQ(solo(server), picture);

  ASSERT_TRUE(holds_nothing(server));
  const Outcome read = reader.rest();
  expect_failure(read, StatusCode::DEADLINE_EXCEEDED, "STALLED", "3 s for the client to read");
  EXPECT_THAT(read.frames, Each(SizeIs(read.frames.at(0).size())));
  EXPECT_LT(server.counters().drawn_frames(), read.frames.size() + std::thread::hardware_concurrency() + 10);
  expect_failure(silent.rest(), StatusCode::DEADLINE_EXCEEDED, "STALLED", "3 s for a job");
  expect_failure(uploader.rest(), StatusCode::DEADLINE_EXCEEDED, "STALLED", "3 s for the rest of a file");
  expect_failure(viewer.rest(), StatusCode::DEADLINE_EXCEEDED, "STALLED", "1 s for the next view");
}

TEST(Load, AnUploadThatOnlyTricklesIsTimedOut) {
  const Server server({"--stall-timeout=1"});
  const std::string file = triangle(kMiB);
  Stream uploader(server, model_job(file), 1);
  std::size_t sent = 0;
  ASSERT_TRUE(eventually([&] {
    uploader.send_part(file, sent++, 1);
    return server.counters().failed_jobs() == 1;
  }));
  expect_failure(uploader.rest(), StatusCode::DEADLINE_EXCEEDED, "STALLED", "the server waited 1 s");
}

TEST(Caches, StayWithinTheirBudgetsAndGiveTheSamePixelsAfterEviction) {
  const Server server({"--cache-size=0", "--gpu-cache-size=0", "--max-pipelines=1"});
  const v1::RenderJob job = model_job(triangle(0), true);
  const std::string picture = solo(server, job);
  const v1::Counters first = server.counters();
  for (const char* kind : {"NORMAL", "ID"}) {
    for (int i = 0; i < 2; ++i) solo(server, box_job(32, R"("outputs": [{"kind": ")" + std::string(kind) + "\"}]"));
  }
  ASSERT_TRUE(holds_nothing(server));
  EXPECT_EQ(solo(server, job), picture);
  EXPECT_TRUE(eventually([&] { return server.counters().cached_bytes() == 0; }));
  const v1::Counters last = server.counters();
  EXPECT_EQ(last.model_imports(), 2U);
  EXPECT_GT(last.asset_evictions(), 0U);
  EXPECT_EQ(last.gpu_resident_bytes(), first.gpu_resident_bytes());
  EXPECT_EQ(last.pipelines(), first.pipelines());
}

TEST(Caches, AFailedWriteOrADamagedEntryFailsNoJob) {
  const fs::path folder = scratch_folder() / "damaged";
  const std::vector<std::string> arguments{"--cache-dir=" + folder.string()};
  const auto run = [&] {
    Server server(arguments);
    solo(server);
    const uint64_t hits = server.counters().environment_disk_hits();
    server.terminate();
    EXPECT_EQ(server.wait(), "exit status 0");
    return std::pair(hits, server.log());
  };
  write_file(folder / "environments", "a file, where the cache needs a folder");
  EXPECT_THAT(run().second, HasSubstr("the disk cache is not used"));
  fs::remove(folder / "environments");

  EXPECT_EQ(run().first, 0U);
  const fs::path entry = fs::directory_iterator(folder / "environments")->path();
  const std::string whole = read_file(entry);
  fs::resize_file(entry, whole.size() / 2);
  EXPECT_EQ(run().first, 0U);
  EXPECT_TRUE(read_file(entry) == whole);
}

// Its third view has the width that the fault strikes.
v1::RenderJob job_with_bad_view(uint32_t width) {
  v1::RenderJob job = box_job(32, R"("views": [{}, {}, {}, {}, {}])");
  job.mutable_views(2)->mutable_camera()->set_width(width);
  return job;
}

TEST(Faults, ALostDeviceGivesNoBadFrameAndIsRebuilt) {
  const Server server({"--inject-fault=device-lost:31"});
  const std::string picture = solo(server);
  Stream bystander(server, box_job(), 1, true);
  for (uint64_t losses = 1; losses <= 4; ++losses) {
    const Outcome outcome = server.render(job_with_bad_view(31));
    expect_failure(outcome, StatusCode::UNAVAILABLE, "DEVICE_LOST", "removed");
    EXPECT_LE(outcome.frames.size(), 2U);
    EXPECT_THAT(outcome.frames, Each(picture));

    bystander.send_view();
    EXPECT_EQ(bystander.next_frame(), picture);
    EXPECT_EQ(server.counters().device_rebuilds(), losses);
  }
  EXPECT_TRUE(server.serving("liveness"));
}

TEST(Faults, AJobThatHangsTheDeviceIsBlamedAndNotTriedAgain) {
  const Server server({"--inject-fault=hang:31", "--gpu-timeout=4"});
  const std::string picture = solo(server);
  Stream guilty(server, job_with_bad_view(31), 1);
  ASSERT_TRUE(eventually([&] { return server.counters().drawn_frames() >= 4; }));
  const Outcome behind = server.render(box_job());
  if (behind.status.ok()) {
    EXPECT_EQ(behind.frames.at(0), picture);  // It never reached the hung device.
  } else {
    expect_failure(behind, StatusCode::UNAVAILABLE, "DEVICE_LOST", "no progress");
  }
  const Outcome outcome = guilty.rest();
  expect_failure(outcome, StatusCode::FAILED_PRECONDITION, "DEVICE_HUNG", "frame 2 hung the GPU");
  EXPECT_THAT(outcome.frames, testing::ElementsAre(picture, picture));

  v1::RenderJob resumed = job_with_bad_view(31);
  resumed.add_frames()->set_first(2);
  resumed.mutable_views(2)->set_name("renamed");
  expect_failure(server.render(resumed), StatusCode::FAILED_PRECONDITION, "DEVICE_HUNG", "view 2 of this job hung");
  EXPECT_EQ(solo(server), picture);
  EXPECT_EQ(server.counters().device_rebuilds(), 1U);
}

TEST(Faults, ALackOfGpuMemoryEmptiesTheCachesAndThenFailsOnlyItsJob) {
  const Server server({"--inject-fault=memory-pressure:30", "--inject-fault=out-of-memory:31"});
  const std::string picture = solo(server);
  const uint64_t uploads = server.counters().gpu_uploads();
  solo(server, box_job(30));
  EXPECT_GT(server.counters().gpu_uploads(), uploads);
  EXPECT_EQ(server.counters().device_rebuilds(), 0U);

  Stream bystander(server, box_job(), 1, true);
  for (int i = 0; i < 2; ++i) {
    const Outcome outcome = server.render(job_with_bad_view(31));
    expect_failure(outcome, StatusCode::RESOURCE_EXHAUSTED, "OUT_OF_MEMORY", "GPU memory");
    EXPECT_THAT(outcome.frames, testing::ElementsAre(picture, picture));
    bystander.send_view();
    EXPECT_EQ(bystander.next_frame(), picture);
    EXPECT_GE(server.counters().device_rebuilds(), 1U);
  }
}

TEST(Faults, AServerThatCannotRebuildItsDeviceExits) {
  Server server({"--inject-fault=device-lost:31", "--inject-fault=no-rebuild"});
  const Outcome outcome = server.render(box_job(31));
  EXPECT_EQ(outcome.status.error_code(), StatusCode::UNAVAILABLE);
  EXPECT_THAT(outcome.frames, IsEmpty());
  EXPECT_EQ(server.wait(), "exit status 1");
  EXPECT_THAT(server.log(), HasSubstr("the device cannot be rebuilt"));
}

TEST(Faults, APreviewThatHungTheDeviceIsNotTriedAgain) {
  use_test_desktop();
  const Server server({"--inject-fault=hang:64", "--gpu-timeout=4"});
  const client::Client connection(server.channel());
  const auto watch = [&] {
    client::Preview preview(connection, box_job(64, R"("look": {"ambient_occlusion": false, "msaa": 1})"));
    eventually([&] { return !preview.next(kPatience) && !preview.is_open(); });
  };
  EXPECT_THROW(watch(), Error);
  EXPECT_TRUE(fails(watch, Reason::kDeviceHung, "hung the GPU before"));
  solo(server);
  EXPECT_EQ(server.counters().device_rebuilds(), 1U);
}

TEST(Faults, APreviewEndsWithItsDeviceOrItsServer) {
  use_test_desktop();
  Server server({"--inject-fault=device-lost:31"});
  const client::Client connection(server.channel());
  const v1::RenderJob job = box_job(64, R"("look": {"ambient_occlusion": false, "msaa": 1})");
  const auto watch = [](client::Preview& preview) {
    eventually([&] { return !preview.next(kPatience) && !preview.is_open(); });
  };

  client::Preview first(connection, job);
  EXPECT_EQ(server.render(box_job(31)).reason, "DEVICE_LOST");
  EXPECT_TRUE(fails([&] { watch(first); }, Reason::kDeviceLost, "device"));

  client::Preview second(connection, job);
  server.terminate();
  EXPECT_TRUE(fails([&] { watch(second); }, Reason::kUnavailable, "stopping"));
  EXPECT_EQ(server.wait(), "exit status 0");
}

TEST(Stopping, RunningJobsFinishWhileNewOnesAreTurnedAway) {
  Server server({"--drain-timeout=3600"});
  const std::string picture = solo(server);
  Stream running(server, box_job(), 1, true);
  running.send_view();
  EXPECT_EQ(running.next_frame(), picture);

  server.terminate();
  ASSERT_TRUE(eventually([&] { return !server.serving("readiness"); }));
  EXPECT_FALSE(server.serving(""));
  EXPECT_TRUE(server.serving("liveness"));
  expect_failure(server.render(box_job()), StatusCode::UNAVAILABLE, "UNAVAILABLE", "stopping");

  running.send_view();
  running.end_views();
  const Outcome outcome = running.rest();
  EXPECT_EQ(outcome.reason, "OK");
  EXPECT_THAT(outcome.frames, testing::ElementsAre(picture));
  EXPECT_EQ(server.wait(), "exit status 0");
}

// A hang, which the server would take an hour to notice, stands for a frame that takes minutes.
TEST(Stopping, TheDeadlineEndsEvenAJobInTheMiddleOfAFrame) {
  Server server({"--drain-timeout=1", "--inject-fault=hang:31", "--gpu-timeout=3600"});
  Stream running(server, box_job(31));
  ASSERT_TRUE(eventually([&] { return server.counters().drawn_frames() == 1; }));
  server.terminate();
  EXPECT_EQ(running.rest().status.error_code(), StatusCode::UNAVAILABLE);
  EXPECT_EQ(server.wait(), "exit status 0");
}

TEST(Stopping, APrivateServerEndsWithItsClientEvenInTheMiddleOfAFrame) {
  const std::string pipe = (scratch_folder() / "stdin").string();
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const int writer = open(pipe.c_str(), O_RDWR | O_CLOEXEC);
  Server server({"--exit-with-stdin", "--inject-fault=hang:31", "--gpu-timeout=3600"}, "exec <'" + pipe + "'");
  const Stream running(server, box_job(31));
  EXPECT_TRUE(eventually([&] { return server.counters().drawn_frames() == 1; }));
  // This one waits inside the renderer for its upload, where nothing can cancel it.
  const Stream uploading(server, model_job(triangle(0), true), 1);
  EXPECT_TRUE(eventually([&] { return server.counters().model_imports() == 1; }));
  close(writer);
  EXPECT_EQ(server.wait(), "exit status 0");
}

}  // namespace
}  // namespace offstage::test
