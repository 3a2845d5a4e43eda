#include "cli/reports/svg_plot.hpp"

#include <algorithm>
#include <cmath>

#include "base/text/escape.hpp"
#include "base/text/format.hpp"
#include "model/arithmetic.hpp"

namespace kp {
namespace svg_plot {
namespace {

constexpr double width = 480;
constexpr double height = 290;
constexpr double left = 64;
constexpr double right = width - 28;
constexpr double top = 12;
constexpr double bottom = height - 46;

/// Round values that enclose all lines: powers of two, or steps of 1, 2 or 5 from 0.
std::vector<double> grid_values(const Plot& plot) {
  constexpr double most_steps = 6;
  double least = 1;
  double most = 0;
  for (const PlotLine& line : plot.lines) {
    for (const std::optional<double>& value : line.values) {
      least = std::min(least, value.value_or(1));
      most = std::max(most, value.value_or(0));
    }
  }
  if (most < 1e-9) most = 1;  // Nothing to show, and too little to step through.
  std::vector<double> grid;
  if (plot.is_logarithmic) {
    const double first = std::floor(std::log2(least));
    const double step = std::max(1.0, std::ceil((std::log2(most) - first) / most_steps));
    while (grid.size() < 2 || grid.back() < most)
      grid.push_back(std::exp2(first + step * static_cast<double>(grid.size())));
    return grid;
  }
  double step = std::pow(10, std::floor(std::log10(most / most_steps)));
  for (const double factor : {2.0, 2.5, 2.0}) step *= most > step * most_steps ? factor : 1;
  while (grid.size() < 2 || grid.back() < most * 0.999)
    grid.push_back(step * static_cast<double>(grid.size()));
  return grid;
}

class Drawing {
 public:
  explicit Drawing(const Plot& plot) : plot_(plot), grid_(grid_values(plot)) {}

  std::string axes() const {
    std::string svg;
    for (const double value : grid_) {
      svg += formatted(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
          left, y_of(value), right, left - 8, plot_.value_text(value));
    }
    constexpr double character_width = 7;
    double free_from = -width;
    for (std::size_t tick = 0; tick < plot_.ticks.size(); ++tick) {
      const std::string& label = plot_.ticks[tick].label;
      const double half = character_width * static_cast<double>(label.size() + 1) / 2;
      if (x_of(tick) - half < free_from) continue;
      free_from = x_of(tick) + half;
      svg += formatted(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x_of(tick),
                       bottom + 18, html_text(label));
    }
    return svg + formatted(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)",
                           (left + right) / 2, height - 6, html_text(plot_.x_title));
  }

  std::string line(const PlotLine& line) const {
    std::string path;
    std::string points;
    for (std::size_t tick = 0; tick < line.values.size(); ++tick) {
      if (!line.values[tick]) continue;
      const double value = *line.values[tick];
      const bool continues = tick > 0 && line.values[tick - 1];
      path += formatted("{}{:.1f} {:.1f}", continues ? 'L' : 'M', x_of(tick), y_of(value));
      points += formatted(
          R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5"><title>{} at {}: {}</title></circle>)",
          x_of(tick), y_of(value), html_text(line.name), html_text(plot_.ticks[tick].label),
          plot_.value_text(value));
    }
    return formatted("<g class=\"{}\"><path d=\"{}\"/>{}</g>\n", line.style, path, points);
  }

 private:
  double x_of(std::size_t tick) const {
    const double first = plot_.ticks.front().position;
    return left + (right - left) * ratio(plot_.ticks[tick].position - first,
                                         plot_.ticks.back().position - first);
  }

  double y_of(double value) const {
    const auto scaled = [&](double each) { return plot_.is_logarithmic ? std::log2(each) : each; };
    const double first = scaled(grid_.front());
    return bottom - (bottom - top) * ratio(scaled(value) - first, scaled(grid_.back()) - first);
  }

  const Plot& plot_;
  std::vector<double> grid_;
};

}  // namespace
}  // namespace svg_plot

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char byte : printable(text)) {
    const bool is_markup = byte == '<' || byte == '>' || byte == '&' || byte == '"';
    escaped += is_markup ? formatted("&#{};", static_cast<int>(byte)) : std::string(1, byte);
  }
  return escaped;
}

std::string to_html_figure(const Plot& plot) {
  const svg_plot::Drawing drawing(plot);
  std::string lines;
  std::string legend;
  for (const PlotLine& line : plot.lines) {
    lines += drawing.line(line);
    legend += formatted(R"(<li class="{}"><span>{}</span></li>)", line.style, html_text(line.name));
  }
  return formatted(
      "<figure><figcaption>{0}</figcaption>\n"
      "<svg viewBox=\"0 0 {1} {2}\" role=\"img\" aria-label=\"{0}\">{3}\n{4}</svg>\n"
      "<ul>{5}</ul></figure>\n",
      html_text(plot.title), svg_plot::width, svg_plot::height, drawing.axes(), lines, legend);
}

}  // namespace kp
