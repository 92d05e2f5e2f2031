#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include "renderer/present/desktop.h"

namespace offstage::present {

bool connect_desktop() { return glfwInit() == GLFW_TRUE; }

// Only the thread that made a window can destroy it, and a desktop that ends takes its processes with it.
bool window_lost(GLFWwindow* /*window*/) { return false; }

}  // namespace offstage::present
