// What a child gets from its parent.
#include "client/lib/child_process.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/client/scratch.h"

namespace offstage::client {
namespace {

TEST(ChildProcess, HasItsOwnProcessGroupAndInputAndNoOtherHandle) {
  const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 77);
  ASSERT_EQ(inheritable, 77);
  ChildProcess shell("/bin/sh", {"-c", "test ! -e /proc/$$/fd/77 && test -p /proc/$$/fd/0 && kill -0 -$$"});
  close(inheritable);
  EXPECT_EQ(shell.wait(), "exit status 0") << shell.read();
}

TEST(ChildProcess, GetsEachArgumentAsItIsAndJoinsItsOutputs) {
  ChildProcess shell("/bin/sh", {"-c", R"(printf '[%s]' "$@"; echo ! >&2; exit 3)", "sh", "", "a b\\", "\"c d\""});
  std::string output;
  for (std::string more; !(more = shell.read()).empty();) output += more;
  EXPECT_EQ(output, "[][a b\\][\"c d\"]!\n");
  EXPECT_EQ(shell.wait(), "exit status 3");
}

TEST(ChildProcess, SaysWhichSignalEndedItAndLeavesNoZombie) {
  {
    ChildProcess stopped("/bin/cat", {});
    ChildProcess killed("/bin/cat", {});
    const ChildProcess left("/bin/cat", {});
    stopped.ask_to_stop();
    killed.kill();
    EXPECT_EQ(stopped.wait(), "signal 15, Terminated");
    stopped.kill();
    EXPECT_EQ(stopped.wait(), "signal 15, Terminated");
    EXPECT_EQ(killed.wait(), "signal 9, Killed");
  }
  EXPECT_THAT(error_of([] { ChildProcess("/no/such", {}); }), testing::HasSubstr("\"/no/such\": No such file"));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace offstage::client
