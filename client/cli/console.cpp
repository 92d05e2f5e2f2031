#include "client/cli/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>

#include "client/cli/terminal.h"
#include "common/error.h"
#include "common/files.h"

namespace offstage::cli {
namespace {

// A signal handler can reach nothing but globals.
std::atomic<int> saves_under_way = 0;
std::atomic<int> pending_signal = 0;

void end_if_interrupted() {
  const int number = pending_signal;
  if (number == 0 || saves_under_way > 0) return;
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

bool put_line(std::FILE* stream, std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
  return put(stream, text + "\n");
}

}  // namespace

void print_result(std::string_view text) {
  if (!put_line(stdout, std::string(text))) throw Error(Reason::kFileAccess, "cannot write to standard output");
}

void print_note(std::string_view text) { put_line(stderr, std::string(text)); }
void print_warning(std::string_view text) { put_line(stderr, fmt::format("offstage: warning: {}", text)); }
void print_error(std::string_view text) { put_line(stderr, fmt::format("offstage: error: {}", text)); }

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) {
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);  // As in a shell's background job.
  }
}

void save(const std::filesystem::path& path, std::string_view bytes) {
  struct Saving {
    Saving() { ++saves_under_way; }
    ~Saving() {
      --saves_under_way;
      end_if_interrupted();
    }
  } const saving;
  write_file(path, bytes);
}

ProgressBar::ProgressBar(uint64_t total) : total_(total) { draw(); }

ProgressBar::~ProgressBar() { hide(); }

void ProgressBar::advance(uint64_t frames) {
  if (done_ == 0) first_at_ = Clock::now();
  done_ += frames;
  if (drawn_columns_ == 0 || Clock::now() - drawn_at_ > std::chrono::milliseconds(100)) draw();
}

void ProgressBar::skip(uint64_t frames) { total_ -= std::min(frames, total_ - done_); }

void ProgressBar::hide() {
  if (drawn_columns_ > 0) put(stderr, fmt::format("\r{:{}}\r", "", drawn_columns_));
  drawn_columns_ = 0;
}

void ProgressBar::draw() {
  const int columns = total_ > 1 ? terminal_width() : 0;
  if (columns < 2) return;
  drawn_at_ = Clock::now();
  std::string text = fmt::format("{}/{} frames", done_, total_);
  if (done_ > 1 && done_ <= total_) {
    const double rate = static_cast<double>(done_ - 1) / std::chrono::duration<double>(drawn_at_ - first_at_).count();
    const auto left = static_cast<uint64_t>(static_cast<double>(total_ - done_) / rate);
    text += fmt::format(", {:.1f} a second, {}:{:02} left", rate, left / 60, left % 60);
  }
  const auto width = static_cast<std::size_t>(std::clamp(columns - 54, 5, 40));
  const std::string filled(std::min<uint64_t>(width, width * done_ / total_), '#');
  std::string line = fmt::format("[{:-<{}}] {}", filled, width, text);
  drawn_columns_ = std::min<std::size_t>(std::max(drawn_columns_, line.size()), columns - 1);
  line.resize(drawn_columns_, ' ');
  put(stderr, "\r" + line);
}

}  // namespace offstage::cli
