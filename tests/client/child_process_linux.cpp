// What a child gets from its parent.
#include "client/lib/child_process.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

namespace offstage::client {
namespace {

TEST(ChildProcess, HasItsOwnProcessGroupAndInputAndNoOtherHandle) {
  const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 77);
  ASSERT_EQ(inheritable, 77);
  ChildProcess shell("/bin/sh", {"-c", "test ! -e /proc/$$/fd/77 && test -p /proc/$$/fd/0 && kill -0 -$$"});
  close(inheritable);
  EXPECT_EQ(shell.wait(), "exit status 0") << shell.read();
}

}  // namespace
}  // namespace offstage::client
