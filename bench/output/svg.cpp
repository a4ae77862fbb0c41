#include "bench/output/svg.hpp"

#include <fmt/core.h>

namespace warpsmith::bench {
namespace {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>') {
      safe += fmt::format("&#{};", int{letter});
    } else {
      // XML has no way to write most control characters, and SVG shows the others as a space.
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return safe;
}

}  // namespace

Svg::Svg(int width, int height, int font_size)
    : elements_(fmt::format(
          "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
          "font-family='sans-serif' font-size='{2}'>\n"
          "<rect width='100%' height='100%' fill='#fff'/>\n",
          width, height, font_size)) {}

void Svg::text(double x, double y, std::string_view content, std::string_view style) {
  elements_ += fmt::format("<text x='{:g}' y='{:g}' {}>{}</text>\n", x, y, style, escaped(content));
}

void Svg::rectangle(double x, double y, double width, double height, std::string_view style) {
  elements_ += fmt::format("<rect x='{:g}' y='{:g}' width='{:g}' height='{:g}' {}/>\n", x, y, width,
                           height, style);
}

void Svg::vertical_line(double x, double top, double bottom, std::string_view style) {
  elements_ += fmt::format("<path d='M{:g} {:g}V{:g}' {}/>\n", x, top, bottom, style);
}

}  // namespace warpsmith::bench
