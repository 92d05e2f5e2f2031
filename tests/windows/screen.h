// Reading a window's picture back from the desktop.
#pragma once

#include <gtest/gtest.h>

#include "renderer/d3d12.h"
#include "renderer/frame/result.h"
#include "renderer/present/window.h"

namespace offstage::test {

HWND handle_of(const present::Window& window);

// What the screen has where the window's client area is.
frame::Result screenshot(const present::Window& window);

// Whether the screen comes to show exactly this picture. The screenshot is kept in OFFSTAGE_TEST_PICTURES.
testing::AssertionResult shows(const present::Window& window, const frame::Result& expected);

}  // namespace offstage::test
