// The options of offstage-server that concern load and faults.
#pragma once

#include <CLI/CLI.hpp>

#include "server/context.h"

namespace offstage::server {

// Parsing then writes to `options`.
void add_load_options(CLI::App& app, Options& options);

// After parsing. A private server refuses its only client nothing, waits for it for ever, and does not drain.
void use_private_defaults(const CLI::App& app, LoadOptions& load);

// Lowers the budgets that were not given to a share of the memory that the server may use.
void fit_to_memory(const CLI::App& app, Options& options);

}  // namespace offstage::server
