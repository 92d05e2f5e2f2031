// The reports of `check` and `compare`.
#include "client/golden/report.h"

#include <gmock/gmock.h>

namespace offstage::golden {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

Picture flat(uint32_t side, uint8_t value) { return {side, side, std::vector<uint8_t>(side * side * 4, value)}; }

TEST(Report, CountsOutcomesAndKeepsNamesAsText) {
  const std::vector<CaseResult> results{compare_case("same", flat(4, 9), flat(4, 9), {}),
                                        compare_case("<b>\"&\x01\xFF", flat(4, 9), flat(4, 99), {}),
                                        {.name = "broken", .message = "</script><script>", .actual_png = "Mans"}};
  const std::string xml = junit_xml("suite", results);
  EXPECT_THAT(xml, HasSubstr("tests=\"3\" failures=\"1\" errors=\"1\""));
  EXPECT_THAT(xml, HasSubstr("name=\"&#60;b&#62;&#34;&#38;?\xEF\xBF\xBD\""));
  const std::string html = html_report("<i>", "<u>", results);
  EXPECT_THAT(html, AllOf(Not(HasSubstr("<b>")), Not(HasSubstr("<i>")), Not(HasSubstr("<u>")),
                          Not(HasSubstr("</script><script>")), Not(HasSubstr("http"))));
  EXPECT_THAT(html, AllOf(HasSubstr("3 cases: 1 passed, 1 failed, 1 in error"), HasSubstr("base64,TWFucw==\"")));
  EXPECT_LT(html.find("<h2>broken"), html.find("<h2>same"));
}

}  // namespace
}  // namespace offstage::golden
