// What the server asks of the operating system.
#pragma once

#include <cstdint>
#include <filesystem>

namespace offstage::server {

// Call it first, before any thread starts. From then on, a request to stop is kept for wait_for_stop().
void prepare_process();

// Returns on Ctrl+C or a request to terminate and, with `watch_stdin`, when standard input closes.
void wait_for_stop(bool watch_stdin);

// Makes wait_for_stop() return. Any thread may call it.
void request_stop();

// Ends the process whatever its threads are doing.
[[noreturn]] void exit_at_once(int status);

// Offstage's folder within the user's cache folder. Empty if the user has none.
std::filesystem::path default_cache_folder();

}  // namespace offstage::server
