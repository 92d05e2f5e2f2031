// A person at the tests' X desktop, played by xdotool.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/golden/picture.h"
#include "client/lib/child_process.h"
#include "tests/present/desktop.h"

namespace offstage::test {

// An X server on a display number that it finds free.
class VirtualDisplay {
 public:
  VirtualDisplay();
  ~VirtualDisplay();
  VirtualDisplay(const VirtualDisplay&) = delete;
  VirtualDisplay& operator=(const VirtualDisplay&) = delete;

  const std::string& name() const { return name_; }  // For DISPLAY.

 private:
  client::ChildProcess server_;
  std::string name_;
};

inline constexpr uint32_t kScreenWidth = 400;
inline constexpr uint32_t kScreenHeight = 300;

// Its output, without the last line end. The words are separated by spaces.
std::string xdotool(const std::string& words);

// Whether a window's title matches this regular expression, which has no spaces.
bool window_exists(const std::string& title);

class DesktopWindow {
 public:
  // Waits for it, and gives it the focus. `title` is as in window_exists().
  explicit DesktopWindow(const std::string& title);

  const std::string& id() const { return id_; }
  std::string title() const;
  golden::Picture screenshot() const;  // Empty if it is not on the screen.

  void press(const std::string& key) const;
  void drag(int button, int right, int down) const;
  void scroll_up(int notches) const;

 private:
  std::string id_;
};

}  // namespace offstage::test
