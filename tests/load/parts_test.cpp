// The scheduler, admission and caches, each driven step by step so that the order of events is the test's own.
#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <future>
#include <random>

#include "common/files.h"
#include "renderer/frame/scheduler.h"
#include "server/assets/asset_cache.h"
#include "server/assets/disk_cache.h"
#include "server/job/keys.h"
#include "server/load/admission.h"
#include "server/load/fair_pool.h"
#include "server/load/quarantine.h"
#include "server/run/frame_queue.h"
#include "tests/present/eventually.h"
#include "tests/support/expect.h"

#ifndef _WIN32
#include <sys/resource.h>
#include <list>
#endif

namespace offstage::test {
namespace {

namespace fs = std::filesystem;
using frame::Scheduler;
using server::Admission;
using server::AssetCache;
using server::Lease;
using server::Ticket;
using testing::ElementsAre;

constexpr std::chrono::hours kAllAreQuick{1};

// Threads that each wait for one turn, in the order that they are added.
class Line {
 public:
  explicit Line(Scheduler& scheduler) : scheduler_(scheduler) {}

  void add(uint64_t client) {
    const uint32_t before = scheduler_.waiting();
    threads_.emplace_back([this, client] {
      const Scheduler::Recording recording(scheduler_, client, {});
      served_.push_back(client);
    });
    ASSERT_TRUE(eventually([&] { return scheduler_.waiting() > before; }));
  }

  std::vector<uint64_t> served() {
    threads_.clear();
    return served_;
  }

 private:
  Scheduler& scheduler_;
  std::vector<uint64_t> served_;
  std::vector<std::jthread> threads_;
};

std::shared_ptr<void> fly(Scheduler& scheduler, uint64_t client) {
  return Scheduler::Recording(scheduler, client, {}).fly();
}

TEST(Scheduler, GoRoundTheClientsHoweverManyFramesEachHasWaiting) {
  Scheduler scheduler(1);
  std::shared_ptr<void> on_gpu = fly(scheduler, 9);
  Line line(scheduler);
  for (const uint64_t client : {1, 1, 1, 1, 2, 2, 3}) line.add(client);
  on_gpu.reset();
  EXPECT_THAT(line.served(), ElementsAre(1, 2, 3, 1, 2, 1, 1));
}

TEST(Scheduler, AClientWithQuickFramesFillsEverySlot) {
  Scheduler scheduler(3, kAllAreQuick);
  fly(scheduler, 1);
  std::vector<std::shared_ptr<void>> on_gpu{fly(scheduler, 1), fly(scheduler, 1), fly(scheduler, 1)};
  Line line(scheduler);
  line.add(1);
  on_gpu.pop_back();
  EXPECT_THAT(line.served(), ElementsAre(1));
}

TEST(Scheduler, AClientWithSlowFramesHasOneInFlight) {
  Scheduler scheduler(3, std::chrono::milliseconds(0));
  fly(scheduler, 1);
  std::shared_ptr<void> on_gpu = fly(scheduler, 1);
  Line line(scheduler);
  line.add(1);
  fly(scheduler, 2);
  EXPECT_EQ(scheduler.waiting(), 1U);
  on_gpu.reset();
  EXPECT_THAT(line.served(), ElementsAre(1));
}

TEST(Scheduler, ACancelledFrameLeavesTheLine) {
  Scheduler scheduler(1);
  std::shared_ptr<void> on_gpu = fly(scheduler, 1);
  int asked = 0;
  const auto cancelled = [&] { return ++asked > 1; };
  EXPECT_TRUE(
      fails([&] { const Scheduler::Recording recording(scheduler, 2, cancelled); }, Reason::kCancelled, "cancelled"));
  EXPECT_EQ(scheduler.waiting(), 0U);
  on_gpu.reset();
  EXPECT_TRUE(
      fails([&] { const Scheduler::Recording recording(scheduler, 2, cancelled); }, Reason::kCancelled, "cancelled"));
  fly(scheduler, 3);  // The turn that was offered has been given back.
}

TEST(FairPool, ServesClientsInTurn) {
  std::vector<int> order;
  {
    server::FairPool pool(1, 1);
    std::promise<void> gate;
    pool.submit(9, [open = gate.get_future()] { open.wait(); });
    for (const int task : {10, 11, 12, 20, 21, 30}) pool.submit(task / 10, [&order, task] { order.push_back(task); });
    gate.set_value();
  }
  EXPECT_THAT(order, ElementsAre(10, 20, 30, 11, 21, 12));
}

Ticket ticket(Admission& admission, uint64_t client) {
  return {admission, client, [](const Error&) {}};
}

TEST(Admission, KeepsTheLastPlacesForClientsThatHaveNone) {
  Admission admission(4, 1000);
  const Ticket first = ticket(admission, 1);
  const Ticket second = ticket(admission, 1);
  {
    const Ticket third = ticket(admission, 1);
    EXPECT_TRUE(fails([&] { ticket(admission, 1); }, Reason::kQueueFull, "for other clients"));
    const Ticket fourth = ticket(admission, 2);
    EXPECT_TRUE(fails([&] { ticket(admission, 3); }, Reason::kQueueFull, "the 4 jobs"));
  }
  ticket(admission, 1);
  EXPECT_EQ(admission.refused(), 2U);
  admission.close();
  EXPECT_TRUE(fails([&] { ticket(admission, 3); }, Reason::kUnavailable, "stopping"));
}

// Calls that have waited for their clients for as many seconds as they are given.
class IdleCalls {
 public:
  explicit IdleCalls(Admission& admission) : admission_(admission) {}

  Ticket& add(int seconds) {
    const auto since = Admission::Clock::now() - std::chrono::seconds(seconds);
    return tickets_.emplace_back(
        admission_, 1, [this, seconds](const Error&) { ended.push_back(seconds); },
        [since](bool working) { return working ? std::nullopt : std::optional(since); });
  }

  std::vector<int> ended;

 private:
  Admission& admission_;
  std::list<Ticket> tickets_;
};

TEST(Admission, IdleCallsTakeNoPlaceAndTheLongestIdleEndsWhenThereAreTooMany) {
  Admission admission(1, 1000);
  IdleCalls idle(admission);
  const Ticket& first = idle.add(5);
  for (const int seconds : {6, 7, 900, 8, 9, 10}) idle.add(seconds);
  ticket(admission, 2);
  {
    const Ticket::Work drawing = first.work();
    EXPECT_TRUE(fails([&] { ticket(admission, 2); }, Reason::kQueueFull, "the 1 jobs"));
  }
  idle.add(11);
  EXPECT_THAT(idle.ended, testing::IsEmpty());
  ticket(admission, 2);
  EXPECT_THAT(idle.ended, ElementsAre(900));
}

TEST(Admission, AnIdleCallThatHoldsTheMemoryEndsForOneThatNeedsIt) {
  Admission admission(10, 1000);
  IdleCalls idle(admission);
  Lease hoard(idle.add(60));
  hoard.add(900);
  idle.add(3600);
  Lease needy(ticket(admission, 2));
  EXPECT_TRUE(fails([&] { needy.add(500); }, Reason::kQueueFull, "--job-memory"));
  EXPECT_THAT(idle.ended, ElementsAre(60));
}

TEST(Quarantine, OneHangKeepsAViewOutForAMinuteAndASecondForADay) {
  using std::chrono::hours;
  using std::chrono::minutes;
  server::Quarantine quarantine;
  const auto start = server::Quarantine::Clock::now();
  quarantine.add("view", start);
  EXPECT_EQ(quarantine.left("view", start), minutes(1));
  EXPECT_FALSE(quarantine.left("another", start));
  EXPECT_FALSE(quarantine.left("view", start + minutes(1)));
  quarantine.add("view", start + hours(1));
  EXPECT_EQ(quarantine.left("view", start + hours(2)), hours(23));
  quarantine.add("view", start + hours(26));
  EXPECT_EQ(quarantine.left("view", start + hours(26)), minutes(1));
}

TEST(Quarantine, KeysGoByWhatIsDrawnAndNotByItsNames) {
  const auto key = [](const std::string& name, const std::string& content, uint32_t width) {
    v1::RenderJob job;
    job.add_objects()->set_model(name);
    job.mutable_objects(0)->set_label(name);
    v1::View view;
    view.set_name(name);
    view.mutable_camera()->set_width(width);
    return server::view_key(server::job_key(job, {{name, content}}), view);
  };
  EXPECT_EQ(key("a", "hash", 1), key("b", "hash", 1));
  EXPECT_NE(key("a", "hash", 1), key("a", "other", 1));
  EXPECT_NE(key("a", "hash", 1), key("a", "hash", 2));
}

TEST(Admission, CountsBytesButLetsSmallJobsAndTheOldestLargeOneThrough) {
  Admission admission(10, 1000);
  std::optional<Lease> oldest(std::in_place, ticket(admission, 1));
  Lease newer(ticket(admission, 2));
  Lease little(ticket(admission, 3));
  oldest->add(600);
  newer.check(400);
  EXPECT_EQ(admission.bytes(), 600U);
  newer.add(400);
  EXPECT_TRUE(fails([&] { newer.add(1); }, Reason::kQueueFull, "hold 1000 bytes"));
  oldest->add(5000);
  little.add(100);
  EXPECT_TRUE(fails([&] { little.check(1); }, Reason::kQueueFull, "--job-memory allows 1000"));

  oldest.reset();
  EXPECT_EQ(admission.bytes(), 500U);
  newer.add(5000);
}

TEST(Admission, HoldsEvenTheOldestJobToItsOwnLimit) {
  Admission admission(10, 1000, 2000);
  const int model = 0;
  Lease oldest(ticket(admission, 1));
  Lease other(ticket(admission, 2));
  other.add_shared(&model, 100);
  oldest.add(2000);
  EXPECT_TRUE(fails([&] { oldest.add(1); }, Reason::kLimitExceeded, "limit for one job is 2000"));
  EXPECT_TRUE(fails([&] { oldest.add_shared(&model, 100); }, Reason::kLimitExceeded, "needs 100 more"));
  EXPECT_EQ(admission.bytes(), 2100U);
}

TEST(Admission, AnAssetCountsOnceUntilItsLastJobEnds) {
  Admission admission(10, 1000);
  const int model = 0;
  const int other = 0;
  std::optional<Lease> first(std::in_place, ticket(admission, 1));
  std::optional<Lease> second(std::in_place, ticket(admission, 2));
  first->add_shared(&model, 900);
  second->add_shared(&model, 900);
  EXPECT_TRUE(fails([&] { second->add_shared(&other, 900); }, Reason::kQueueFull, "needs 900 more"));
  first.reset();
  EXPECT_EQ(admission.bytes(), 900U);
  second.reset();
  EXPECT_EQ(admission.bytes(), 0U);
}

TEST(Admission, DrawingRunsAheadOnlyIntoSpareMemory) {
  Admission admission(10, 1000);
  server::FrameQueue queue(ticket(admission, 1), 100, 100'000);
  for (int i = 0; i < 2; ++i) {
    ASSERT_TRUE(queue.wait_for_room(200));
    queue.push({}, 200);
  }
  auto third = std::async(std::launch::async, [&] { return queue.wait_for_room(200); });
  EXPECT_EQ(third.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_EQ(admission.bytes(), 400U);
  queue.abandon();
  EXPECT_FALSE(third.get());
}

constexpr uint64_t kMiB = 1 << 20;

AssetCache::Value value_of(uint64_t bytes) { return {std::make_shared<int>(), bytes}; }

TEST(AssetCache, DropsWhatWasUsedLongestAgoButNothingInUse) {
  AssetCache cache(35 * kMiB);
  const AssetCache::Pin in_use = cache.put("in use", value_of(100 * kMiB));
  for (const char* key : {"a", "b", "c"}) cache.put(key, value_of(10 * kMiB));
  cache.find("a");
  cache.put("d", value_of(10 * kMiB));
  cache.put("too large", value_of(50 * kMiB));
  for (const char* key : {"in use", "a", "c", "d"}) EXPECT_TRUE(cache.find(key)) << key;
  for (const char* key : {"b", "too large"}) EXPECT_FALSE(cache.find(key)) << key;
  EXPECT_EQ(cache.evictions(), 2U);
  EXPECT_EQ(cache.bytes() / kMiB, 130U);
}

TEST(AssetCache, KeepsFewOfWhatIsWantedOnceButWhatComesBack) {
  AssetCache cache(1000 * kMiB, 1, 25 * kMiB);
  cache.put("popular", value_of(10 * kMiB));
  cache.find("popular");
  const auto bulk = [&](int first) {
    for (int i = first; i < first + 50; ++i) cache.put(std::to_string(i), value_of(10 * kMiB));
  };
  bulk(0);
  EXPECT_LE(cache.bytes() / kMiB, 40U);
  EXPECT_FALSE(cache.find("0"));
  cache.put("0", value_of(10 * kMiB));
  bulk(50);
  for (const char* key : {"popular", "0"}) EXPECT_TRUE(cache.find(key)) << key;
}

TEST(AssetCache, SlowImportsHoldBackOnlyTheirClientAndStopWhenNobodyWantsThem) {
  std::atomic<int> started = 0;
  std::atomic<int> stopped = 0;
  const auto file = std::make_shared<int>();
  {
    AssetCache cache(kMiB);
    std::vector<AssetCache::Pin> slow(1000);
    for (std::size_t i = 0; i < slow.size(); ++i) {
      slow[i] =
          cache.make(std::to_string(i), 1, [&, file](const std::function<bool()>& abandoned) -> AssetCache::Value {
            ++started;
            if (eventually(abandoned)) ++stopped;
            throw Error(Reason::kCancelled, "abandoned");
          });
    }
    EXPECT_EQ(cache.make("thumbnail", 2, [](const auto&) { return value_of(7); })->get().bytes, 7U);
    ASSERT_TRUE(eventually([&] { return started > 0; }));
    EXPECT_EQ(stopped, 0);

    // An import that another client wants too does not wait behind the first one's.
    const AssetCache::Pin popular = cache.make("popular", 1, [](const auto&) { return value_of(9); });
    EXPECT_EQ(cache.find("popular", 2)->get().bytes, 9U);
    EXPECT_EQ(stopped, 0);

    // Those that have not started let go of their files at once.
    slow.resize(500);
    EXPECT_EQ(file.use_count(), 501);
    while (!slow.empty()) slow.pop_back();
    ASSERT_TRUE(eventually([&] { return stopped == started; }));
    EXPECT_EQ(cache.make("0", 1, [](const auto&) { return value_of(8); })->get().bytes, 8U);
  }
  EXPECT_LT(started, 500);
}

class DiskCache : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  fs::path entry(const std::string& hash) const { return folder / (hash + "-" OFFSTAGE_VERSION ".environment"); }

  static void age(const fs::path& path, int hours) {
    fs::last_write_time(path, fs::file_time_type::clock::now() - std::chrono::hours(hours));
  }

  const fs::path root = fs::temp_directory_path() / ("offstage-disk-" + std::to_string(std::random_device()()));
  const fs::path folder = root / "environments";
  const scene::Environment environment{
      .atlas = {scene::kAtlasWidth, scene::kAtlasHeight,
                std::vector<uint16_t>(4 * scene::kAtlasWidth * scene::kAtlasHeight, 7)},
      .sky = {1, 1, {1, 2, 3, 4}},
      .overhead = std::vector<glm::vec3>(scene::kOverheadCount)};
  const std::string bytes = scene::serialize(environment);
};

TEST_F(DiskCache, StaysWithinItsBudget) {
  const server::DiskCache disk(root, 2 * bytes.size());
  disk.store("a", environment);
  disk.store("b", environment);
  age(entry("a"), 2);
  age(entry("b"), 1);
  EXPECT_TRUE(disk.load("a"));
  disk.store("c", environment);
  EXPECT_TRUE(disk.load("a"));
  EXPECT_FALSE(disk.load("b"));
  EXPECT_TRUE(disk.load("c"));

  server::DiskCache(root, 1000).store("d", environment);
  EXPECT_TRUE(fs::is_empty(folder));
}

TEST_F(DiskCache, ADamagedEntryIsNotUsedAndIsReplaced) {
  const server::DiskCache disk(root);
  std::string flipped = bytes;
  flipped[bytes.size() / 2] ^= 1;
  for (const std::string& damaged : {flipped, bytes.substr(0, bytes.size() / 2), std::string()}) {
    write_file(entry("a"), damaged);
    EXPECT_FALSE(disk.load("a"));
    disk.store("a", environment);
    EXPECT_EQ(disk.load("a").value().sky.rgba, environment.sky.rgba);
  }
}

TEST_F(DiskCache, ShadersShareTheBudgetAndADamagedOneIsNotUsed) {
  const server::DiskCache disk(root, bytes.size() + 50);
  disk.store("a", environment);
  disk.store_shader("a", "bytecode");
  EXPECT_FALSE(disk.load("a"));
  EXPECT_EQ(disk.load_shader("a"), "bytecode");
  EXPECT_FALSE(disk.load_shader("b"));

  const fs::path file = fs::directory_iterator(root / "shaders")->path();
  const std::string whole = read_file(file);
  for (const std::string& damaged : {whole + "!", whole.substr(0, whole.size() - 1), std::string()}) {
    write_file(file, damaged);
    EXPECT_FALSE(disk.load_shader("a"));
  }
}

#ifndef _WIN32
// A limit on the size of files fails a write part way, as a full disk does.
TEST_F(DiskCache, AFullDiskLeavesNothingBehind) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit low{.rlim_cur = bytes.size() / 2, .rlim_max = usual.rlim_max};
  const server::DiskCache disk(root);
  std::signal(SIGXFSZ, SIG_IGN);
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &low), 0);
  EXPECT_NO_THROW(disk.store("a", environment));
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &usual), 0);
  EXPECT_TRUE(fs::is_empty(folder));

  disk.store("a", environment);
  EXPECT_TRUE(disk.load("a"));
}
#endif

TEST_F(DiskCache, WhatAKilledServerLeftIsRemovedButNotWhatAnotherIsWriting) {
  const fs::path left = folder / ".offstage-00000001.tmp";
  const fs::path in_progress = folder / ".offstage-00000002.tmp";
  write_file(left, "part");
  write_file(in_progress, "part");
  age(left, 1);
  server::DiskCache(root).store("a", environment);
  EXPECT_FALSE(fs::exists(left));
  EXPECT_TRUE(fs::exists(in_progress));
}

}  // namespace
}  // namespace offstage::test
