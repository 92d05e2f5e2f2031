// Starting another program: the part of a local server that differs between systems.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace offstage::client {

// The folder that holds the running program, with links resolved.
std::filesystem::path executable_folder();

// The child never outlives this process, however that ends, and does not get the terminal's Ctrl+C. It inherits no
// handles but its standard ones, and its standard input is a pipe that stays open and empty.
//
// No library that both systems package does all that. libuv has no way to set a death signal, and takes SIGCHLD from
// the program that links us; Boost.Process leaves each of these things to hooks, which would hold what is written here.
class ChildProcess {
 public:
  // `program` has no ".exe". The calling thread must outlive the object: Linux ends the child with that thread.
  ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments);
  ~ChildProcess();  // Kills the child if it still runs.
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // Waits for more of its standard output and error, which are joined. Empty once it has ended.
  std::string read();

  // Waits for its end, and describes it: "exit status 1", or the signal.
  std::string wait();

  // Any thread may call these at any time. The first sends SIGTERM or, on Windows, closes its standard input.
  void ask_to_stop();
  void kill();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace offstage::client
