#include "client/cli/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "client/cli/scratch_file.h"
#include "client/cli/terminal.h"
#include "common/files.h"
#include "common/text.h"

namespace offstage::cli {
namespace {

constexpr uint64_t kMostInputGib = 8;  // As for a file.

// A signal handler can reach nothing but globals.
std::atomic<int> saves_under_way = 0;
std::atomic<int> pending_signal = 0;

void end_if_interrupted() {
  const int number = pending_signal;
  if (number == 0 || saves_under_way > 0) return;
  ScratchFile::remove_latest();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void on_signal(int number) {
  pending_signal = number;
  end_if_interrupted();
}

bool put(std::FILE* stream, std::string_view text) {
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
}

bool put_line(std::FILE* stream, std::string_view text) { return put(stream, printable(text) + "\n"); }

template <typename Print>
void for_each_line(std::string_view text, Print print) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    print(text.substr(start, end - start));
    start = end + 1;
  }
}

}  // namespace

void print_result(std::string_view text) {
  if (!put_line(stdout, text)) throw Error(Reason::kFileAccess, "cannot write to standard output");
}

void print_file(std::string_view bytes) {
  use_binary_streams();
  if (!put(stdout, bytes)) throw Error(Reason::kFileAccess, "cannot write to standard output");
}

std::string read_standard_input() {
  use_binary_streams();
  std::string bytes;
  std::vector<char> block(1 << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stdin)) {
    bytes.append(block.data(), count);
    if (bytes.size() > kMostInputGib << 30)
      throw Error(Reason::kLimitExceeded,
                  fmt::format("standard input has more than the limit of {} GiB", kMostInputGib));
  }
  if (std::ferror(stdin) != 0) throw Error(Reason::kFileAccess, "cannot read standard input");
  return bytes;
}

void print_note(std::string_view text) { put_line(stderr, text); }
void print_warning(std::string_view text) { put_line(stderr, fmt::format("offstage: warning: {}", text)); }
void print_error(std::string_view text) { put_line(stderr, fmt::format("offstage: error: {}", text)); }

void print_error(const Error& error) {
  const std::string_view text = error.what();
  const std::size_t end = error.reason() == Reason::kUnavailable ? text.find('\n') : std::string_view::npos;
  print_error(text.substr(0, end));
  if (end == std::string_view::npos) return;
  for_each_line(text.substr(end + 1), [](std::string_view line) { print_note(fmt::format("  {}", line)); });
}

void print_results(std::string_view lines) { for_each_line(lines, print_result); }
void print_notes(std::string_view lines) { for_each_line(lines, print_note); }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void catch_interrupts() {
  survive_file_size_limit();
  for (const int number : ending_signals()) {
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);  // As in a shell's background job.
  }
}

Saving::Saving() {
  // A handler on another thread may have found none under way just now, and be about to end the program.
  if (saves_under_way++ > 0 || pending_signal == 0) return;
  --saves_under_way;
  end_if_interrupted();
}

Saving::~Saving() {
  --saves_under_way;
  end_if_interrupted();
}

void save(const std::filesystem::path& path, std::string_view bytes) {
  const Saving saving;
  write_file(path, bytes);
}

ProgressBar::ProgressBar(uint64_t total) : total_(total) { draw(); }

ProgressBar::~ProgressBar() { hide(); }

void ProgressBar::advance(uint64_t frames) {
  if (done_ == 0) first_at_ = Clock::now();
  done_ += frames;
  if (frames > 0) share_ = 0;
  if (drawn_columns_ == 0 || Clock::now() - drawn_at_ > std::chrono::milliseconds(100)) draw();
}

void ProgressBar::advance_within(double share) {
  share_ = std::clamp(share, 0.0, 1.0);
  draw();
}

void ProgressBar::skip(uint64_t frames) { total_ -= std::min(frames, total_ - done_); }

void ProgressBar::hide() {
  if (drawn_columns_ > 0) put(stderr, fmt::format("\r{:{}}\r", "", drawn_columns_));
  drawn_columns_ = 0;
}

void ProgressBar::draw() {
  const int columns = total_ > 1 || (total_ == 1 && share_ > 0) ? terminal_width() : 0;
  if (columns < 2) return;
  drawn_at_ = Clock::now();
  std::string text = total_ > 1 ? fmt::format("{}/{} frames", done_, total_) : fmt::format("{:.0f}%", 100 * share_);
  if (done_ > 1 && done_ <= total_) {
    const double rate = static_cast<double>(done_ - 1) / std::chrono::duration<double>(drawn_at_ - first_at_).count();
    const auto left = static_cast<uint64_t>(static_cast<double>(total_ - done_) / rate);
    text += fmt::format(", {:.1f} a second, {}:{:02} left", rate, left / 60, left % 60);
  }
  const auto width = static_cast<std::size_t>(std::clamp(columns - 54, 5, 40));
  const double whole = std::min((static_cast<double>(done_) + share_) / static_cast<double>(total_), 1.0);
  const std::string filled(static_cast<std::size_t>(whole * static_cast<double>(width)), '#');
  std::string line = fmt::format("[{:-<{}}] {}", filled, width, text);
  drawn_columns_ = std::min<std::size_t>(std::max(drawn_columns_, line.size()), columns - 1);
  line.resize(drawn_columns_, ' ');
  put(stderr, "\r" + line);
}

}  // namespace offstage::cli
