// The one writer of SVG, for charts and for the command line's pictures.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::bench {

/// A drawing on white. A `style` is attributes, such as "fill='red'", and is written as it is.
class Svg {
 public:
  Svg(int width, int height, int font_size);

  /// The content may be any text: it is escaped.
  void text(double x, double y, std::string_view content, std::string_view style = "");
  void rectangle(double x, double y, double width, double height, std::string_view style);
  void vertical_line(double x, double top, double bottom, std::string_view style);

  std::string document() const { return elements_ + "</svg>\n"; }

 private:
  std::string elements_;
};

}  // namespace warpsmith::bench
