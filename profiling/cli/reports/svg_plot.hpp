// Line plots as inline SVG, for a page with no script.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// Any bytes as text of an element, or of an attribute in double quotes.
std::string html_text(std::string_view text);

struct PlotLine {
  std::string name;
  std::string style;                          ///< A class of the page's, which sets `color`.
  std::vector<std::optional<double>> values;  ///< One for each tick. Not negative.
};

struct PlotTick {
  double position = 0;  ///< On any scale, in rising order.
  std::string label;
};

struct Plot {
  std::string title;
  std::string x_title;
  std::vector<PlotTick> ticks;
  std::string (*value_text)(double);
  bool is_logarithmic = false;  ///< Else the values' axis starts at 0.
  std::vector<PlotLine> lines{};
};

/// A `<figure>` with the plot and its legend.
std::string to_html_figure(const Plot& plot);

}  // namespace kp
