// What GLFW leaves to each operating system. Only the window thread calls these.
#pragma once

struct GLFWwindow;

namespace offstage::present {

// glfwInit, with whatever must come before and after it. False if that failed.
bool connect_desktop();

// Whether another program destroyed the window, or the desktop went away, without asking it to close.
bool window_lost(GLFWwindow* window);

}  // namespace offstage::present
