// What a server's address says about where a call goes.
#pragma once

#include <string_view>

namespace offstage::client {

// Loopback or a Unix socket, by its spelling alone: a name is never looked up.
bool stays_on_this_machine(std::string_view address);

}  // namespace offstage::client
