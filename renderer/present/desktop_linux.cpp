// X11, which Wayland desktops offer too. Xlib answers any error by ending the process, and a server must outlive those.
#include "renderer/present/desktop.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

namespace offstage::present {

bool connect_desktop() {
#if GLFW_VERSION_MINOR >= 4
  // On Wayland a hidden window's Present never returns, and would hold the queue that batches need.
  glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() == GLFW_FALSE) return false;
  XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });
  XSetIOErrorHandler([](Display*) { return 0; });
  XSetIOErrorExitHandler(glfwGetX11Display(), [](Display*, void*) {}, nullptr);
  return true;
}

bool window_lost(GLFWwindow* window) {
  XWindowAttributes attributes;
  return XGetWindowAttributes(glfwGetX11Display(), glfwGetX11Window(window), &attributes) == 0;
}

}  // namespace offstage::present
