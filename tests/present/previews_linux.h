// What the tests of the Preview call and of `offstage preview` share: a desktop, a server on it, and a scene.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <string>

#include "client/lib/client.h"
#include "tests/present/desktop_linux.h"
#include "tests/present/eventually.h"

namespace offstage::test {

// For a server, or a command that starts its own.
std::vector<std::string> server_arguments();

// In checked mode, on the tests' desktop.
const client::LocalServer& desktop_server();

// A red box, labelled "box", and a grey sphere on dark blue, at 96x64.
extern const char* const kJobText;

std::array<int, 3> pixel(const golden::Picture& picture, uint32_t x, uint32_t y);

// Waits for the window to hold exactly this picture.
testing::AssertionResult shows(const DesktopWindow& window, const golden::Picture& expected);

// For a picture from a reported camera. Its numbers are rounded, which may change any pixel by one level, and tip an
// edge's sample in a few.
testing::AssertionResult nearly_shows(const DesktopWindow& window, const golden::Picture& expected);

}  // namespace offstage::test
