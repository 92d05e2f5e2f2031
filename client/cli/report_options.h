// The reports that `check` and `compare` can write.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "client/cli/command.h"
#include "client/cli/console.h"
#include "client/cli/overwrite_guard.h"
#include "client/golden/report.h"
#include "common/files.h"

namespace offstage::cli {

// The options that it hands out refer to it, so it must outlive them and stay in place.
struct ReportOptions {
  std::vector<Option> options() {
    return {
        {"--report", "FILE.html", "Write a page with expected, actual, difference and a slider",
         [this](const std::string& text) { html = path_from_utf8(text); }},
        {"--junit", "FILE.xml", "Write JUnit XML", [this](const std::string& text) { junit = path_from_utf8(text); }}};
  }

  void claim_outputs(OverwriteGuard& guard) const {
    if (!html.empty()) guard.add_output(html);
    if (!junit.empty()) guard.add_output(junit);
  }

  void write(std::string_view title, std::string_view subtitle, std::span<const golden::CaseResult> results) const {
    if (!html.empty()) save(html, golden::html_report(title, subtitle, results));
    if (!junit.empty()) save(junit, golden::junit_xml(title, results));
  }

  std::filesystem::path html;
  std::filesystem::path junit;
};

}  // namespace offstage::cli
