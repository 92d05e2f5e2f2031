// The options of offstage-server that concern load and faults.
#pragma once

#include <CLI/CLI.hpp>

#include "server/context.h"

namespace offstage::server {

// Parsing then writes to `options`.
void add_load_options(CLI::App& app, Options& options);

// After parsing. A private server refuses its only client nothing, waits for it for ever, and does not drain.
void use_private_defaults(const CLI::App& app, LoadOptions& load);

}  // namespace offstage::server
