// Draws a report as SVG.
#include <algorithm>

#include <fmt/core.h>

#include "bench/output/report_files.hpp"
#include "bench/output/svg.hpp"

namespace warpsmith::bench {
namespace {

constexpr int chart_width = 900;
constexpr int bars_start = 330;
constexpr int longest_bar = 330;
constexpr int row_height = 22;
constexpr int top = 56;

constexpr std::string_view centred = "text-anchor='middle'";

double speed_of(const Result& result) {
  return result.baseline ? result.baseline->rested / result.ours.rested : 0;
}

void draw_row(Svg& svg, const Result& result, int y, double unit) {
  const std::string name = to_string(*result.kernel, result.problem);
  const double speed = speed_of(result);
  std::string figure = fmt::format("{:.2f}x {}", speed, result.kernel->baseline);
  if (!result.baseline) {
    figure = result.mismatch ? "wrong, so not timed"
                             : fmt::format("{:.1f} us; no baseline here", result.ours.rested);
  }
  svg.text(bars_start - 8, y + 13, name, "text-anchor='end'");
  svg.rectangle(bars_start, y, speed * unit, 16, speed >= 1 ? "fill='#2f7d5b'" : "fill='#c9772b'");
  svg.text(bars_start + std::max(speed, 1.0) * unit + 8, y + 13, figure);
}

}  // namespace

std::string to_svg(const Report& report) {
  double fastest = 1.2;
  for (const Result& result : report.results) {
    fastest = std::max(fastest, speed_of(result));
  }
  const double unit = longest_bar / fastest;
  const int bottom = top + row_height * static_cast<int>(report.results.size());
  Svg svg(chart_width, bottom + 12, 13);
  svg.text(chart_width / 2.0, 22,
           fmt::format("Speed over the baseline's on {}: longer is faster",
                       report.device ? report.device->name : "no GPU"),
           centred);
  int y = top;
  for (const Result& result : report.results) {
    draw_row(svg, result, y, unit);
    y += row_height;
  }
  svg.vertical_line(bars_start + unit, top - 6, bottom, "stroke='black' stroke-dasharray='3'");
  svg.text(bars_start + unit, top - 10, "1.00", centred);
  return svg.document();
}

}  // namespace warpsmith::bench
