#include "tests/windows/screen.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_WIN32
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "common/files.h"
#include "renderer/encode/encode.h"
#include "tests/support/rendering.h"

namespace offstage::test {

HWND handle_of(const present::Window& window) { return glfwGetWin32Window(window.glfw()); }

frame::Result screenshot(const present::Window& window) {
  RECT area{};
  POINT corner{};
  GetClientRect(handle_of(window), &area);
  ClientToScreen(handle_of(window), &corner);
  const BITMAPINFO layout{.bmiHeader = {.biSize = sizeof(BITMAPINFOHEADER),
                                        .biWidth = area.right,
                                        .biHeight = -area.bottom,  // Top row first.
                                        .biPlanes = 1,
                                        .biBitCount = 32}};
  HDC screen = GetDC(nullptr);
  HDC memory = CreateCompatibleDC(screen);
  void* bits = nullptr;
  HBITMAP bitmap = CreateDIBSection(screen, &layout, DIB_RGB_COLORS, &bits, nullptr, 0);
  SelectObject(memory, bitmap);
  frame::Result shot;
  shot.width = static_cast<uint32_t>(area.right);
  shot.height = static_cast<uint32_t>(area.bottom);
  if (BitBlt(memory, 0, 0, area.right, area.bottom, screen, corner.x, corner.y, SRCCOPY) != FALSE) {
    GdiFlush();
    const auto* pixel = static_cast<const RGBQUAD*>(bits);
    for (uint32_t left = shot.width * shot.height; left > 0; --left, ++pixel) {
      shot.color.insert(shot.color.end(), {pixel->rgbRed, pixel->rgbGreen, pixel->rgbBlue, 255});
    }
  }
  DeleteDC(memory);
  DeleteObject(bitmap);
  ReleaseDC(nullptr, screen);
  return shot;
}

testing::AssertionResult shows(const present::Window& window, const frame::Result& expected) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  frame::Result shot = screenshot(window);
  while (shot.color != expected.color && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    shot = screenshot(window);
  }
  const std::string folder = environment_variable("OFFSTAGE_TEST_PICTURES");
  if (!folder.empty() && !shot.color.empty()) {
    std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    std::ranges::replace(name, '/', '.');
    write_file(path_from_utf8(fmt::format("{}/screenshot-{}.png", folder, name)),
               encode::png({shot.width, shot.height, 4, shot.color}));
  }
  if (shot.color == expected.color) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format("the {}x{} screenshot is up to {} levels from the {}x{} render",
                                                    shot.width, shot.height, largest_difference(shot, expected),
                                                    expected.width, expected.height);
}

}  // namespace offstage::test
