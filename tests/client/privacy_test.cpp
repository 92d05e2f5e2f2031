// Who gets into a private server, and where its token goes.
#include <grpcpp/grpcpp.h>

#include "client/lib/child_process.h"
#include "client/lib/client.h"
#include "offstage/v1/service.grpc.pb.h"
#include "tests/client/programs.h"

namespace offstage::client {
namespace {

using testing::HasSubstr;
using testing::Not;

grpc::StatusCode ask(const std::shared_ptr<grpc::Channel>& channel, const Client* authority) {
  grpc::ClientContext context;
  if (authority != nullptr) authority->authorize(context);
  v1::ServerInfo info;
  return v1::RenderService::NewStub(channel)->GetInfo(&context, {}, &info).error_code();
}

TEST(PrivateServer, LetsInOnlyItsOwner) {
  const LocalServer server({.arguments = server_arguments()});
  const auto strangers = grpc::CreateChannel(server.address(), grpc::InsecureChannelCredentials());
  const Client own(server.address());
  EXPECT_EQ(ask(strangers, nullptr), grpc::StatusCode::UNAUTHENTICATED);
  EXPECT_EQ(ask(strangers, &own), grpc::StatusCode::OK);
}

TEST(PrivateServer, ItsOwnersChannelCarriesTheToken) {
  const Client own = Client::local({.arguments = server_arguments()});
  EXPECT_EQ(ask(own.channel(), nullptr), grpc::StatusCode::OK);
}

TEST(PrivateServer, ItsTokenGoesWithItsAddressOnlyInThisProcessAndIntoNoLog) {
  std::string log;
  std::optional<LocalServer> server(
      std::in_place,
      LocalServerOptions{.arguments = server_arguments(), .log = [&](std::string_view line) { log += line; }});
  const std::string address = server->address();
  const std::string token = server->token();
  ASSERT_GE(token.size(), 32U);
  const Client own(address);
  EXPECT_TRUE(own.info().checked());
  EXPECT_TRUE(Client(own.channel(), {.token = token}).info().checked());
  EXPECT_THAT(error_of([&] { Client(address, {.token = "another"}).info(); }), HasSubstr("not the server's"));
  EXPECT_THAT(run_offstage({"info", "--server", address}).output, HasSubstr("needs a token"));
  server.reset();
  EXPECT_THAT(log, testing::AllOf(HasSubstr("listening on"), Not(HasSubstr(token))));
  EXPECT_EQ(LocalServer::token_at(address), "");
}

// Making a client contacts nobody.
TEST(Token, GoesInTheClearOnlyWithinThisMachine) {
  for (const char* address : {"render.invalid:1", "localhost.invalid:1", "127.0.0.1.invalid:1", "dns:///127.invalid:1",
                              "dns://resolver.invalid/localhost:1", "localhost:1@render.invalid"}) {
    EXPECT_THAT(error_of([&] { Client(address, {.token = "secret"}); }), HasSubstr("in the clear")) << address;
  }
  for (const char* address : {"localhost:1", "127.3.20.255:1", "[::1]:1", "ipv4:127.0.0.1:1", "unix:absent"}) {
    EXPECT_EQ(error_of([&] { Client(address, {.token = "secret"}); }), "no error") << address;
  }
  EXPECT_EQ(error_of([] { Client("render.invalid:1", {.token = "secret", .insecure = true}); }), "no error");
  EXPECT_EQ(error_of([] { Client("render.invalid:1", {.tls = TlsOptions(), .token = "secret"}); }), "no error");
}

}  // namespace
}  // namespace offstage::client
