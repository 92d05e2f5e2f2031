#include "tests/present/desktop_linux.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <fmt/format.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "tests/present/eventually.h"

namespace offstage::test {
namespace {

constexpr const char* kLauncher = "/usr/bin/env";  // It searches the PATH.

// openbox keeps a log in its cache folder, and reads its user's settings.
class WindowManager {
 public:
  WindowManager() {
    const std::string answers = "get_num_desktops";
    if (!eventually([&] { return xdotool(answers).find_first_not_of("0123456789") == std::string::npos; })) {
      throw std::runtime_error("openbox did not start: " + xdotool(answers));
    }
  }
  ~WindowManager() {
    process_.kill();
    process_.wait();
    std::error_code ignored;
    std::filesystem::remove_all(home_, ignored);
  }
  WindowManager(const WindowManager&) = delete;
  WindowManager& operator=(const WindowManager&) = delete;

 private:
  std::filesystem::path home_ = std::filesystem::temp_directory_path() / fmt::format("offstage-openbox-{}", getpid());
  client::ChildProcess process_{
      kLauncher, {"XDG_CACHE_HOME=" + home_.string(), "XDG_CONFIG_HOME=" + home_.string(), "openbox", "--sm-disable"}};
};

std::string find_window(const std::string& title) {
  const std::string found = xdotool("search --limit 1 --name " + title);
  return found.find_first_not_of("0123456789") == std::string::npos ? found : "";
}

}  // namespace

VirtualDisplay::VirtualDisplay()
    : server_(kLauncher, {"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
                          fmt::format("{}x{}x24", kScreenWidth, kScreenHeight)}) {
  // It prints the number on a line of its own once it is ready, perhaps after warnings.
  std::string output;
  for (std::string more; !(more = server_.read()).empty();) {
    output += more;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line) && !lines.eof();) {
      if (line.empty() || line.find_first_not_of("0123456789") != std::string::npos) continue;
      name_ = ":" + line;
      return;
    }
  }
  throw std::runtime_error("Xvfb did not start: " + output);
}

VirtualDisplay::~VirtualDisplay() {
  server_.ask_to_stop();  // So that it removes its socket.
  server_.wait();
}

void use_test_desktop() {
  static const VirtualDisplay display;
  setenv("DISPLAY", display.name().c_str(), 1);
  unsetenv("WAYLAND_DISPLAY");
  static const WindowManager manager;
}

int64_t memory_bytes() {
  malloc_trim(0);
  int64_t pages = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> pages >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

std::string xdotool(const std::string& words) {
  std::vector<std::string> arguments{"xdotool"};
  std::istringstream stream(words);
  for (std::string word; stream >> word;) arguments.push_back(word);
  client::ChildProcess child(kLauncher, arguments);
  std::string output;
  for (std::string more; !(more = child.read()).empty();) output += more;
  if (output.ends_with('\n')) output.pop_back();
  return output;
}

bool window_exists(const std::string& title) { return !find_window(title).empty(); }

DesktopWindow::DesktopWindow(const std::string& title) {
  const auto focused = [&] {
    id_ = find_window(title);
    return !id_.empty() && xdotool(fmt::format("windowactivate {} getwindowfocus", id_)) == id_;
  };
  if (!eventually(focused)) throw std::runtime_error("no window has the title " + title);
}

std::string DesktopWindow::title() const { return xdotool("getwindowname " + id_); }

golden::Picture DesktopWindow::screenshot() const {
  // A window that changes between the two requests is no reason to end the process.
  XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
  const std::unique_ptr<Display, decltype(&XCloseDisplay)> display(XOpenDisplay(nullptr), &XCloseDisplay);
  const Window window = std::stoul(id_);
  XWindowAttributes place;
  if (!display || XGetWindowAttributes(display.get(), window, &place) == 0) return {};
  XImage* image = XGetImage(display.get(), window, 0, 0, place.width, place.height, AllPlanes, ZPixmap);
  if (image == nullptr) return {};

  golden::Picture picture{static_cast<uint32_t>(place.width), static_cast<uint32_t>(place.height)};
  for (int y = 0; y < place.height; ++y) {
    for (int x = 0; x < place.width; ++x) {
      const unsigned long rgb = XGetPixel(image, x, y);
      for (const unsigned long channel : {rgb >> 16, rgb >> 8, rgb, 255UL}) picture.rgba.push_back(channel & 255);
    }
  }
  XDestroyImage(image);
  return picture;
}

void DesktopWindow::press(const std::string& key) const { xdotool(fmt::format("windowactivate {} key {}", id_, key)); }

void DesktopWindow::drag(int button, int right, int down) const {
  xdotool(fmt::format("mousemove --window {0} 30 30 mousedown {1} mousemove --window {0} {2} {3} mouseup {1}", id_,
                      button, 30 + right, 30 + down));
}

void DesktopWindow::scroll_up(int notches) const {
  xdotool(fmt::format("mousemove --window {} 30 30 click --repeat {} --delay 1 4", id_, notches));
}

}  // namespace offstage::test
