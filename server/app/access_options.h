// The options of offstage-server that concern ports, TLS and tokens.
#pragma once

#include <CLI/CLI.hpp>

#include "server/rpc/access.h"

namespace offstage::server {

// Parsing then writes to `access`.
void add_access_options(CLI::App& app, Access& access);

// After parsing. Throws CLI::ValidationError if other machines could reach an unguarded server without --insecure.
void check_exposure(const Access& access);

}  // namespace offstage::server
