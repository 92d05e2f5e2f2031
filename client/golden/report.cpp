#include "client/golden/report.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>

#include "proto/utf8.h"

namespace offstage::golden {
namespace {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif }
body { max-width: 1500px; margin: 2em auto; padding: 0 1.5em; overflow-wrap: anywhere }
h1 { font-size: 1.5em; margin: 0 }
h2 { font-size: 1.05em; display: inline; margin: 0 .6em }
header p { margin: .2em 0 }
details { border-top: 1px solid #8884; padding: .6em 0 }
details:first-of-type { margin-top: 1.2em }
summary { cursor: pointer }
.outcome { display: inline-block; min-width: 5em; text-align: center; border-radius: 4px; color: #fff;
           background: #c62828; font-size: .85em; font-weight: 600 }
.ok .outcome { background: #2e7d32 }
.orphan .outcome { background: #8d6e00 }
.note { margin: .4em 0; padding: .2em .7em; border-left: 3px solid #e6a700; background: #e6a70020 }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(max(240px, 23%), 1fr)); gap: 1em;
            margin: .8em 0 }
figure { margin: 0 }
figcaption { opacity: .75; font-size: .9em }
img { display: block; width: 100%; box-sizing: border-box; border: 1px solid #8886;
      background: repeating-conic-gradient(#ccc 0 25%, #fff 0 50%) 0 0 / 16px 16px }
img.enlarged { image-rendering: pixelated }
.full .pictures { display: block; overflow-x: auto }
.full figure { width: max-content; margin-bottom: 1em }
.full img { width: auto }
.wipe { position: relative; --at: 50% }
.wipe img + img { position: absolute; top: 0; clip-path: inset(0 0 0 var(--at)) }
.wipe::after { content: ""; position: absolute; inset: 0 auto 0 var(--at); width: 1px; background: #c62828 }
input[type=range] { width: 100%; margin: .4em 0 }
)css";

// The slider borrows the first two pictures, so that the page holds each only once.
constexpr std::string_view kScript = R"js(
for (const wipe of document.querySelectorAll(".wipe")) {
  const [expected, actual] = wipe.closest(".pictures").querySelectorAll("img");
  wipe.append(expected.cloneNode(), actual.cloneNode());
  wipe.nextElementSibling.oninput = event => wipe.style.setProperty("--at", event.target.value + "%");
}
document.querySelector("header input").onchange = event => document.body.classList.toggle("full", event.target.checked);
onload = () => { for (const img of document.images) img.classList.toggle("enlarged", img.naturalWidth <= 256); };
)js";

// For element text and quoted attributes, in XML and HTML. Neither may hold control codes or invalid UTF-8.
std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : valid_utf8(text)) {
    if (std::string_view("<>&\"'\n\t").find(letter) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? '?' : letter;
    }
  }
  return escaped;
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');  // OpenSSL ends it with a NUL, which a string has room for.
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string figure(std::string_view caption, const std::string& png) {
  if (png.empty()) return "";
  return fmt::format(
      "<figure><figcaption>{0}</figcaption><img alt=\"{0}\" src=\"data:image/png;base64,{1}\"></figure>\n", caption,
      base64(png));
}

std::string html_case(const CaseResult& result) {
  const char* ok = result.outcome == Outcome::kOrphan ? "class=\"orphan\"" : "class=\"ok\"";
  std::string html =
      fmt::format("<details {}><summary><span class=\"outcome\">{}</span><h2>{}</h2>{}</summary>\n",
                  result.ok() ? ok : "open", outcome_name(result.outcome), escape(result.name), escape(result.message));
  for (const std::string& note : result.notes) html += fmt::format("<p class=\"note\">{}</p>\n", escape(note));
  html += "<div class=\"pictures\">\n";
  html += figure("Expected", result.expected_png);
  html += figure("Actual", result.actual_png);
  html += figure("Difference: red fails, blue passes", result.difference_png);
  if (!result.difference_png.empty()) {
    html +=
        "<figure><figcaption>Expected on the left, actual on the right</figcaption><div class=\"wipe\"></div>"
        "<input type=\"range\" step=\"any\" aria-label=\"Where expected ends and actual begins\"></figure>\n";
  }
  return html + "</div></details>\n";
}

std::ptrdiff_t count(std::span<const CaseResult> results, Outcome outcome) {
  return std::ranges::count(results, outcome, &CaseResult::outcome);
}

}  // namespace

std::string tally(std::span<const CaseResult> results) {
  const std::ptrdiff_t orphans = count(results, Outcome::kOrphan);
  const std::ptrdiff_t cases = std::ssize(results) - orphans;
  std::string text =
      fmt::format("{} {}: {} passed", cases, cases == 1 ? "case" : "cases", count(results, Outcome::kPassed));
  for (const auto& [outcome, words] :
       {std::pair{Outcome::kUpdated, "updated"}, std::pair{Outcome::kFailed, "failed"},
        std::pair{Outcome::kMissing, "without a golden"}, std::pair{Outcome::kError, "in error"}}) {
    if (count(results, outcome) > 0) text += fmt::format(", {} {}", count(results, outcome), words);
  }
  if (orphans > 0) text += fmt::format("; {} {}", orphans, orphans == 1 ? "orphan" : "orphans");
  return text;
}

std::string junit_xml(std::string_view suite, std::span<const CaseResult> results) {
  std::string cases;
  double seconds = 0;
  for (const CaseResult& result : results) {
    seconds += result.seconds;
    cases += fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n", escape(suite),
                         escape(result.name), result.seconds);
    if (result.outcome == Outcome::kOrphan) {
      cases += fmt::format("      <skipped message=\"orphan: {}\"/>\n", escape(result.message));
    } else if (result.ok()) {
      cases += fmt::format("      <system-out>{}</system-out>\n", escape(describe(result)));
    } else {
      cases +=
          fmt::format("      <{0} message=\"{1}\">{2}</{0}>\n", result.outcome == Outcome::kError ? "error" : "failure",
                      escape(result.message), escape(describe(result)));
    }
    cases += "    </testcase>\n";
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n"
      "</testsuites>\n",
      escape(suite), results.size(), count(results, Outcome::kFailed) + count(results, Outcome::kMissing),
      count(results, Outcome::kError), count(results, Outcome::kOrphan), seconds, cases);
}

std::string html_report(std::string_view title, std::string_view subtitle, std::span<const CaseResult> results) {
  std::string html = fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\"><title>{0}</title><style>{1}</style>\n"
      "<header><h1>{0}</h1><p>{2}</p><p>{3}</p>"
      "<label><input type=\"checkbox\"> Show pictures at full size</label></header>\n",
      escape(title), kStyle, tally(results), escape(subtitle));
  for (const bool ok : {false, true}) {
    for (const CaseResult& result : results) {
      if (result.ok() == ok) html += html_case(result);
    }
  }
  return html + fmt::format("<script>{}</script></html>\n", kScript);
}

}  // namespace offstage::golden
