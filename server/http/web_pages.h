// Keeps pages in a browser from driving the server.
#pragma once

#include <optional>
#include <string>

#include "server/observe/call_record.h"
#include "server/rpc/access.h"

namespace offstage::server::http {

// Why the request must be refused, if it may come from one.
std::optional<std::string> web_page_problem(const Origin& origin, const Access& access);

}  // namespace offstage::server::http
