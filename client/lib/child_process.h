// Starting another program.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace offstage::client {

// The folder that holds the running program, with links resolved.
std::filesystem::path executable_folder();

// On PATH. The name has no ".exe".
std::optional<std::filesystem::path> find_program(const std::string& name);

// The child never outlives this process, however that ends, and does not get the terminal's Ctrl+C. Its standard
// input is a pipe that stays open. It inherits no other files, but on Windows those marked to be inherited.
class ChildProcess {
 public:
  // `program` has no ".exe". The calling thread must outlive the object: Linux ends the child with that thread.
  ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments);
  ~ChildProcess();  // Kills the child if it still runs.
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  // To its standard input. False if it takes no more.
  bool write(std::string_view bytes);
  void close_input();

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
