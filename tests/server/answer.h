// A call's responses and status as they come, without the client library in between.
#pragma once

#include <gmock/gmock.h>
#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "offstage/v1/service.grpc.pb.h"
#include "proto/status.h"
#include "tests/server/harness.h"

namespace offstage::test {

inline constexpr const char* kQuads = R"("objects": [{"model": "quads.gltf"}])";
inline constexpr const char* kBox = R"("objects": [{"shape": "BOX"}])";

struct Answer {
  std::vector<v1::RenderResponse> responses;
  grpc::Status status;

  std::vector<std::string> missing() const {
    const auto& hashes = responses.at(0).missing().sha256();
    return {hashes.begin(), hashes.end()};
  }
  const v1::Frame& last_frame() const { return responses.at(responses.size() - 1).frame(); }
};

template <typename Stream>
Answer read_all(Stream& stream) {
  Answer answer;
  for (v1::RenderResponse response; stream.Read(&response);) answer.responses.push_back(response);
  answer.status = stream.Finish();
  return answer;
}

inline Answer plain(const v1::RenderJob& job) {
  grpc::ClientContext context;
  const auto stub = v1::RenderService::NewStub(connection().channel());
  return read_all(*stub->Render(&context, job));
}

inline void expect_error(const Answer& answer, grpc::StatusCode code, std::string_view reason,
                         const std::string& words) {
  SCOPED_TRACE(answer.status.error_message());
  const std::optional<Error> error = reported_error(answer.status);
  ASSERT_TRUE(error) << "expected " << words;
  EXPECT_EQ(answer.status.error_code(), code);
  EXPECT_EQ(reason_name(error->reason()), reason);
  EXPECT_THAT(error->what(), testing::HasSubstr(words));
  for (const v1::RenderResponse& response : answer.responses) EXPECT_FALSE(response.has_frame());
}

inline v1::Counters counters() { return connection().info().counters(); }

}  // namespace offstage::test
