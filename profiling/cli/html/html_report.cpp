#include "cli/html/html_report.hpp"

#include <string_view>

#include "cli/reports/reports.hpp"

namespace kp {
namespace {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): only the list knows its length.
constexpr char page_bytes[] = {
#include "page_bytes.inc"
};
constexpr std::string_view data_placeholder = "{\"placeholder\": true}";

}  // namespace

std::string to_html(const Summary& summary, const std::vector<Finding>& findings) {
  const std::string_view page(page_bytes, sizeof page_bytes);
  const std::size_t place = page.find(data_placeholder);
  std::string html(page.substr(0, place));
  // Only a `<` can end a script element or start a comment in it, and JSON has one only in strings.
  for (const char byte : to_page_json(summary, findings)) {
    if (byte == '<') {
      html += "\\u003c";
    } else {
      html += byte;
    }
  }
  return html.append(page.substr(place + data_placeholder.size()));
}

}  // namespace kp
