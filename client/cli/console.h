// What the command prints and writes. Results go to standard output, and words for people to standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "common/error.h"

namespace offstage::cli {

// Each prints one line. A name from a file may hold anything, so the text goes through printable().
void print_result(std::string_view text);
void print_note(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

// What a private server printed last keeps its lines, indented so that none passes for a message of its own.
void print_error(const Error& error);

// For text of our own that has several lines, and none from a file.
void print_results(std::string_view lines);
void print_notes(std::string_view lines);

// Both take the bytes as they are.
void print_file(std::string_view bytes);
std::string read_standard_input();

// "1 frame", "2 frames".
std::string counted(uint64_t count, std::string_view noun);

// After this, Ctrl+C and the other signals that end the program wait until no Saving is left.
void catch_interrupts();

class Saving {
 public:
  Saving();
  ~Saving();
  Saving(const Saving&) = delete;
  Saving& operator=(const Saving&) = delete;
};

// Writes a file atomically, and leaves no temporary file behind when interrupted.
void save(const std::filesystem::path& path, std::string_view bytes);

// A line that is redrawn while standard error is a terminal. It shows nothing for a single, quick frame.
class ProgressBar {
 public:
  explicit ProgressBar(uint64_t total);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void advance(uint64_t frames = 1);
  void advance_within(double share);  // Of the next frame.
  void skip(uint64_t frames);         // They will not be rendered after all.
  void hide();                        // Until the next advance, so that a message has the line to itself.

 private:
  void draw();

  using Clock = std::chrono::steady_clock;
  uint64_t total_;
  uint64_t done_ = 0;
  double share_ = 0;
  std::size_t drawn_columns_ = 0;
  Clock::time_point first_at_;  // The rate leaves out the first frame, which also imports and compiles.
  Clock::time_point drawn_at_;
};

}  // namespace offstage::cli
