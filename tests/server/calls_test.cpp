// The calls of RenderService, message by message: uploads, parts, ranges and counters.
#include <chrono>
#include <future>
#include <thread>

#include "client/lib/json.h"
#include "proto/sha256.h"
#include "tests/server/answer.h"
#include "tests/support/expect.h"

namespace offstage::test {
namespace {

using grpc::StatusCode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Answer streamed(const std::vector<v1::RenderRequest>& requests) {
  grpc::ClientContext context;
  const auto stub = v1::RenderService::NewStub(connection().channel());
  const auto stream = stub->RenderStream(&context);
  for (const v1::RenderRequest& request : requests) stream->Write(request);
  stream->WritesDone();
  return read_all(*stream);
}

v1::RenderRequest request_of(const v1::RenderJob& job) {
  v1::RenderRequest request;
  *request.mutable_job() = job;
  return request;
}

v1::RenderRequest chunk_of(const std::string& file, std::size_t offset = 0, std::size_t count = std::string::npos) {
  v1::RenderRequest request;
  request.mutable_chunk()->set_sha256(sha256(file));
  request.mutable_chunk()->set_size(file.size());
  request.mutable_chunk()->set_data(file.substr(offset, count));
  return request;
}

// The quads, in two files that the server has never seen.
struct NewModel {
  static inline int count = 0;
  std::string gltf = quads_gltf(R"("extras": )" + std::to_string(++count) + ",");
  std::string bin = quads_bin() + std::to_string(count);

  v1::RenderJob by_hash(v1::RenderJob job = front_job(kQuads)) const {
    v1::Asset& asset = (*job.mutable_assets())["quads.gltf"];
    asset.set_sha256(sha256(gltf));
    (*asset.mutable_files())["quads.bin"].set_sha256(sha256(bin));
    return job;
  }
  Answer upload() const { return streamed({request_of(by_hash()), chunk_of(gltf), chunk_of(bin)}); }
};

void wait_until_idle() {
  for (int i = 0; i < 6000 && counters().active_jobs() > 0; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  ASSERT_EQ(counters().active_jobs(), 0U);
}

TEST(Calls, BothGiveTheSameFrames) {
  const v1::RenderJob job = with_quads(front_job(kQuads + std::string(R"(, "turntable": 3)")));
  const Answer answer = plain(job);
  ASSERT_TRUE(answer.status.ok()) << answer.status.error_message();
  ASSERT_EQ(answer.responses.size(), 4U);
  EXPECT_EQ(answer.responses[0].started().frame_count(), 3U);
  EXPECT_EQ(answer.responses[0].started().frames_per_view(), 3U);

  const std::vector<v1::Frame> frames = render_all(job);
  ASSERT_EQ(frames.size(), 3U);
  for (uint32_t i = 0; i < 3; ++i) {
    EXPECT_EQ(answer.responses[i + 1].frame().index(), i);
    EXPECT_TRUE(files_of(answer.responses[i + 1].frame()) == files_of(frames[i]));
  }
  EXPECT_THAT(frames[0].warnings(), IsEmpty());
  EXPECT_TRUE(files_of(frames[0]).starts_with("\x89PNG"));
  EXPECT_FALSE(files_of(frames[0]) == files_of(frames[1]));
  EXPECT_EQ(frames[0].adapter().name(), connection().info().adapter().name());
}

TEST(Calls, OnlyMissingFilesAreAskedFor) {
  NewModel model;
  expect_error(plain(model.by_hash()), StatusCode::NOT_FOUND, "MISSING_ASSET", "the server does not have it");

  std::vector<v1::RenderRequest> requests{request_of(model.by_hash()), chunk_of(model.gltf)};
  for (std::size_t at = 0; at < model.bin.size(); at += 7) requests.push_back(chunk_of(model.bin, at, 7));
  const Answer first = streamed(requests);
  ASSERT_TRUE(first.status.ok()) << first.status.error_message();
  EXPECT_THAT(first.missing(), testing::UnorderedElementsAre(sha256(model.gltf), sha256(model.bin)));
  EXPECT_TRUE(files_of(first.last_frame()) == files_of(render_one(with_quads(front_job(kQuads)))));

  v1::RenderJob in_capitals = model.by_hash();
  for (char& digit : *in_capitals.mutable_assets()->at("quads.gltf").mutable_sha256()) digit = std::toupper(digit);
  const Answer again = streamed({request_of(in_capitals)});
  ASSERT_TRUE(again.status.ok() && again.responses[0].has_missing());
  EXPECT_THAT(again.missing(), IsEmpty());
  EXPECT_TRUE(files_of(plain(model.by_hash()).last_frame()) == files_of(first.last_frame()));

  model.gltf += "\n";
  const Answer edited = streamed({request_of(model.by_hash()), chunk_of(model.gltf)});
  EXPECT_TRUE(edited.status.ok());
  EXPECT_THAT(edited.missing(), ElementsAre(sha256(model.gltf)));
}

TEST(Calls, MistakesInTheStreamAreNamed) {
  const NewModel model;
  const v1::RenderRequest job = request_of(model.by_hash());
  const auto refuses = [](const std::vector<v1::RenderRequest>& requests, const std::string& words) {
    expect_error(streamed(requests), StatusCode::INVALID_ARGUMENT, "INVALID_JOB", words);
  };
  refuses({}, "no job");
  refuses({chunk_of(model.bin)}, "a chunk where it needs a job");
  refuses({job, job}, "a job where it needs the chunks");
  refuses({job, chunk_of("another file")}, "not waiting for that file");
  refuses({job, chunk_of(model.bin, 0, 5), chunk_of(model.gltf)}, "after only 5 of");
  refuses({job, chunk_of(model.bin, 0, 5), chunk_of(model.bin)}, "chunk.size");
  expect_error(streamed({job, chunk_of(model.bin, 0, 5)}), StatusCode::NOT_FOUND, "MISSING_ASSET", "was not sent");

  v1::RenderRequest huge = chunk_of(model.bin);
  huge.mutable_chunk()->set_size(UINT64_MAX);
  expect_error(streamed({job, huge}), StatusCode::INVALID_ARGUMENT, "LIMIT_EXCEEDED", "the limit for a job");

  v1::RenderRequest damaged = chunk_of(model.bin);
  damaged.mutable_chunk()->mutable_data()->front() ^= 1;
  expect_error(streamed({job, damaged}), StatusCode::INVALID_ARGUMENT, "INVALID_ASSET", "does not match its hash");
  v1::RenderJob mislabelled = model.by_hash();
  mislabelled.mutable_assets()->at("quads.gltf").set_data("other bytes");
  expect_error(plain(mislabelled), StatusCode::INVALID_ARGUMENT, "INVALID_ASSET", "does not match its hash");

  // None of that was kept under the files' hashes.
  const Answer answer = model.upload();
  EXPECT_TRUE(answer.status.ok());
  EXPECT_EQ(answer.missing().size(), 2U);
}

TEST(Calls, LargeFramesFitTheDefaultMessageLimit) {
  v1::RenderJob job = front_job(R"("objects": [{"shape": "BOX", "size": [2, 9, 1]}],
                                   "outputs": [{"kind": "DEPTH"}, {"kind": "ID", "format": "PNG"}, {"kind": "ID"}])");
  job.mutable_camera()->set_width(1200);
  job.mutable_camera()->set_height(1000);
  for (int i = 0; i < 1200; ++i) {
    v1::Object& hidden = *job.add_objects();
    hidden.set_shape(v1::Object::BOX);
    hidden.set_visible(false);
    hidden.set_label(std::string(4000, 'x'));
  }
  const Answer answer = plain(job);
  ASSERT_TRUE(answer.status.ok()) << answer.status.error_message();
  EXPECT_EQ(answer.responses[1].frame().parts(), answer.responses.size() - 2);
  for (const v1::RenderResponse& response : answer.responses) EXPECT_LT(response.ByteSizeLong(), 4U << 20);

  const v1::Frame frame = render_one(job);
  ASSERT_EQ(frame.ids_size(), 1201);
  for (int i = 0; i < frame.ids_size(); ++i) ASSERT_EQ(frame.ids(i).id(), i + 1U);
  const std::vector<float> depth = values_of<float>(frame, 0);
  const std::vector<uint32_t> ids = values_of<uint32_t>(frame, 2);
  ASSERT_EQ(depth.size(), 1200U * 1000);
  ASSERT_EQ(ids.size(), depth.size());
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < depth.size(); ++i) {
    const uint32_t inside = i % 1200 >= 350 && i % 1200 < 850 ? 1 : 0;  // 250 pixels a metre.
    if (ids[i] != inside || std::abs(depth[i] - (4.5 * inside)) > 1e-5) ++wrong;
  }
  EXPECT_EQ(wrong, 0U);
}

TEST(Calls, RangesGiveTheWholeJobsFrames) {
  const std::string members = R"("objects": [{"model": "quads.gltf"}, {"shape": "SPHERE"}],
      "camera": {"width": 48, "height": 32}, "turntable": 4, "frame_rate": 4, "outputs": [{}, {"kind": "DEPTH"}],
      "views": [{"name": "a", "objects": [{"index": 1, "visible": false}]}, {"name": "b", "look": {"exposure": -1}},
                {"name": "c", "camera": {"orbit": {"phi": 20}}}])";
  const std::vector<v1::Frame> whole = render_all(with_quads(job_of(members)));
  ASSERT_EQ(whole.size(), 12U);

  client::FrameStream part = connection().render(with_quads(
      job_of(members + R"(, "frames": [{"first": 2, "count": 1}, {"first": 7, "count": 2}, {"first": 11}])")));
  EXPECT_EQ(part.started().frame_count(), 12U);
  EXPECT_EQ(part.started().selected_count(), 4U);
  for (const uint32_t index : {2, 7, 8, 11}) {
    const v1::Frame frame = part.next().value();
    EXPECT_EQ(frame.index(), index);
    EXPECT_EQ(frame.view_name(), std::string(1, static_cast<char>('a' + (index / 4))));
    EXPECT_EQ(frame.step(), index % 4);
    EXPECT_TRUE(files_of(frame) == files_of(whole[index])) << index;
    EXPECT_EQ(frame.camera().SerializeAsString(), whole[index].camera().SerializeAsString());
  }
  EXPECT_FALSE(part.next());
  EXPECT_THAT(render_all(with_quads(job_of(members + R"(, "frames": [{"count": 0}])"))), IsEmpty());
}

TEST(Calls, OneModelIsUploadedAndImportedOnceForAHundredPoses) {
  render_one(front_job(kBox));  // The studio is on the GPU from here on.
  const v1::Counters before = counters();
  const NewModel model;
  ASSERT_TRUE(model.upload().status.ok());
  v1::RenderJob job = model.by_hash(front_job(R"("outputs": [{"kind": "ID"}],
      "objects": [{"model": "quads.gltf", "transform": {"translation": [0, 0, 0]}}])"));
  for (uint32_t i = 0; i < 100; ++i) {
    job.mutable_objects(0)->mutable_transform()->set_translation(1, (i % 20) / 16.0);
    const Answer answer = streamed({request_of(job)});
    ASSERT_THAT(answer.last_frame().ids(0).box(), ElementsAre(8, 24 - (i % 20), 48, 16));
  }
  const v1::Counters after = counters();
  EXPECT_EQ(after.uploads() - before.uploads(), 2U);  // The model's two files.
  EXPECT_EQ(after.uploaded_bytes() - before.uploaded_bytes(), model.gltf.size() + model.bin.size());
  EXPECT_EQ(after.model_imports() - before.model_imports(), 1U);
  EXPECT_EQ(after.gpu_uploads() - before.gpu_uploads(), 1U);
  EXPECT_EQ(after.environment_imports(), before.environment_imports());
  EXPECT_EQ(after.jobs() - before.jobs(), 101U);
  EXPECT_EQ(after.frames() - before.frames(), 101U);
}

TEST(Calls, JobsAtOnceShareAnImportAndKeepTheirOwnPixels) {
  const auto job = [](int number) {
    v1::RenderJob result = with_quads(front_job(kQuads), R"("extras": "at once",)");
    result.set_turntable(5);
    result.mutable_look()->set_exposure(static_cast<float>(-number));
    return result;
  };
  const uint64_t imports = counters().model_imports();
  std::array<std::future<std::vector<v1::Frame>>, 6> running;
  for (int i = 0; i < 6; ++i) running[i] = std::async(std::launch::async, render_all, job(i));
  for (const auto& call : running) call.wait();
  EXPECT_EQ(counters().model_imports() - imports, 1U);
  for (int i = 0; i < 6; ++i) {
    const std::vector<v1::Frame> together = running[i].get();
    const std::vector<v1::Frame> alone = render_all(job(i));
    for (std::size_t step = 0; step < 5; ++step) EXPECT_TRUE(files_of(together.at(step)) == files_of(alone.at(step)));
  }
}

TEST(Calls, ViewsMayFollowOneAtATime) {
  const v1::RenderJob job = front_job(kBox + std::string(R"(, "outputs": [{"kind": "ID"}])"));
  client::FrameStream stream = connection().render(job, {.interactive = true});
  EXPECT_FALSE(stream.started().has_frame_count());
  for (uint32_t x = 0; x < 2; ++x) {
    stream.send(view_of(R"("objects": [{"index": 0, "transform": {"translation": [)" + std::to_string(x) + ",0,0]}}]"));
    const v1::Frame frame = stream.next().value();
    EXPECT_EQ(frame.index(), x);
    EXPECT_THAT(frame.ids(0).box(), ElementsAre(24 + (16 * x), 24, 16, 16));
  }
  // A mistake comes after the frames before it, though the client's side is still open.
  stream.send({});
  stream.send(view_of(R"("camera": {"fov": 200})"));
  EXPECT_TRUE(stream.next());
  EXPECT_TRUE(fails([&] { stream.next(); }, Reason::kInvalidJob, "views[3].camera.fov is 200"));
}

TEST(Calls, AReaderThatStallsHoldsBackOnlyItselfAndCancellingStopsIt) {
  v1::RenderJob endless = front_job(kBox + std::string(R"(, "turntable": 1000000, "outputs": [{"kind": "NORMAL"}])"));
  endless.mutable_camera()->set_width(512);
  endless.mutable_camera()->set_height(512);
  const v1::Counters before = counters();
  client::FrameStream stalled = connection().render(endless);
  ASSERT_TRUE(stalled.next());
  EXPECT_EQ(render_all(front_job(kBox + std::string(R"(, "turntable": 30)"))).size(), 30U);
  EXPECT_GE(counters().active_jobs(), 1U);
  EXPECT_LT(counters().frames() - before.frames(), 30U + 16);  // Each of its frames is 3 MiB.
  stalled.cancel();
  wait_until_idle();
  EXPECT_EQ(counters().failed_jobs(), before.failed_jobs());
}

TEST(Calls, ADeadlineStopsTheWorkAndCutsNoFrameShort) {
  v1::RenderJob job = front_job(kBox);
  const std::string whole = files_of(render_one(job));
  job.set_frame_rate(1);
  job.set_duration(1e8);
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(300));
  const auto stub = v1::RenderService::NewStub(connection().channel());
  const Answer answer = read_all(*stub->Render(&context, job));
  EXPECT_EQ(answer.status.error_code(), StatusCode::DEADLINE_EXCEEDED);
  for (const v1::RenderResponse& response : answer.responses) {
    EXPECT_TRUE(!response.has_frame() || files_of(response.frame()) == whole);
  }
  wait_until_idle();
}

TEST(Info, DescribesTheServer) {
  const v1::ServerInfo info = connection().info();
  EXPECT_EQ(info.job_version(), 1U);
  EXPECT_TRUE(info.checked());
  EXPECT_THAT(info.runtime(), testing::Not(IsEmpty()));
  EXPECT_THAT(info.adapter().name(), testing::Not(IsEmpty()));
  EXPECT_EQ(info.adapters(static_cast<int>(info.adapter().index())).name(), info.adapter().name());
  EXPECT_THAT(info.sample_counts(), testing::IsSupersetOf({1, 4}));
  EXPECT_THAT(info.extensions(), testing::Contains("KHR_materials_unlit"));
  EXPECT_GE(info.limits().upload_bytes(), 1U << 30);
  EXPECT_GE(info.limits().triangles(), 20'000'000U);
  EXPECT_GE(info.limits().image_size(), 16384U);

  // This server is private and keeps nothing on disk. No other limit is 0.
  v1::Limits limits = info.limits();
  EXPECT_EQ(limits.stall_seconds() + limits.idle_seconds() + limits.disk_cache_bytes(), 0U);
  limits.set_stall_seconds(1);
  limits.set_idle_seconds(1);
  limits.set_disk_cache_bytes(1);
  EXPECT_THAT(client::to_json(limits, client::JsonStyle::kLine),
              testing::Not(testing::AnyOf(HasSubstr(":0"), HasSubstr(": 0"))));
}

}  // namespace
}  // namespace offstage::test
