// Starting another program.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace offstage::client {

// The folder that holds the running program, with links resolved.
std::filesystem::path executable_folder();

// The child never outlives this process, however that ends, and does not get the terminal's Ctrl+C. Its standard
// input is a pipe that stays open and empty. It inherits no other files, but on Windows those marked to be inherited.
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
