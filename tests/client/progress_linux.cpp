// The progress bar, on a pseudo-terminal.
#include <gmock/gmock.h>
#include <pty.h>
#include <unistd.h>

#include <array>

#include "client/cli/console.h"

namespace offstage::cli {
namespace {

void count_to(uint64_t total, double share = 0) {
  ProgressBar bar(total);
  if (share > 0) bar.advance_within(share);
  bar.hide();
  bar.advance();
}

std::string on_terminal(uint64_t total, double share = 0) {
  int screen = -1, terminal = -1;
  const winsize size{.ws_row = 24, .ws_col = 74};
  if (openpty(&screen, &terminal, nullptr, nullptr, &size) != 0) return "no terminal";
  const int saved = dup(STDERR_FILENO);
  dup2(terminal, STDERR_FILENO);
  count_to(total, share);
  dup2(saved, STDERR_FILENO);
  close(saved);
  close(terminal);
  std::string shown;
  std::array<char, 256> buffer{};
  for (ssize_t got = 0; (got = read(screen, buffer.data(), buffer.size())) > 0;) shown.append(buffer.data(), got);
  close(screen);
  return shown;
}

TEST(ProgressBar, ShowsOnlyOnATerminalAndForManyFramesOrASlowOne) {
  EXPECT_THAT(on_terminal(4),
              testing::AllOf(testing::HasSubstr("\r[#####---------------] 1/4 frames"), testing::EndsWith(" \r")));
  EXPECT_EQ(on_terminal(1), "");
  EXPECT_THAT(on_terminal(1, 0.4), testing::HasSubstr("\r[########------------] 40%"));
  testing::internal::CaptureStderr();
  count_to(4);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

}  // namespace
}  // namespace offstage::cli
