#include "tests/plan/summary.h"

namespace offstage::test {

std::vector<std::string> summary(const plan::Report& report) {
  std::vector<std::string> lines;
  for (const plan::PassReport& pass : report.passes) {
    std::string line = pass.name + (pass.queue == "direct" ? "" : " (" + pass.queue + ")");
    const char* separator = ": ";
    for (const plan::AttachmentReport& each : pass.attachments) {
      if (each.name.ends_with(" stencil") && each.begin == "NO_ACCESS" && each.end == "NO_ACCESS") continue;
      line += separator + each.name + " " + each.begin + "/" + each.end + (each.preserve_source ? "+PRESERVE" : "");
      separator = ", ";
    }
    lines.push_back(line);
  }
  return lines;
}

}  // namespace offstage::test
