#include "interp/ptx/matrix/matrix_operands.hpp"

#include <algorithm>
#include <cfenv>

#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

std::optional<Shape> shape_named(std::string_view name) {
  const std::size_t n = name.find('n');
  const std::size_t k = name.find('k');
  if (!name.starts_with('m') || k == std::string_view::npos || n > k) {
    return std::nullopt;
  }
  const auto size = [&](std::size_t letter, std::size_t end) {
    return parse_number<unsigned>(name.substr(letter + 1, end - letter - 1)).value_or(0);
  };
  const Shape shape = {size(0, n), size(n, k), size(k, name.size())};
  const auto fits = [](unsigned value, unsigned unit) {
    return value >= unit && value <= 256 && value % unit == 0;
  };
  return fits(shape.m, 8) && fits(shape.n, 8) && fits(shape.k, 4) ? std::optional(shape)
                                                                  : std::nullopt;
}

}  // namespace

void require_warp_wide(Decoder& in) {
  in.require_any({"sync"});
  in.take("aligned");
}

Shape take_shape(Decoder& in) {
  const std::optional<Shape> shape =
      shape_named(in.take_if([](std::string_view word) { return shape_named(word).has_value(); }));
  if (!shape) {
    in.unsupported();
  }
  return *shape;
}

Element take_element(Decoder& in) {
  const std::optional<Element> element = element_named(
      in.take_if([](std::string_view word) { return element_named(word).has_value(); }));
  if (!element) {
    in.unsupported();
  }
  return *element;
}

Arithmetic take_arithmetic(Decoder& in, Element d, Element a, Element b) {
  if (d != Element::f16 && d != Element::f32 && d != Element::s32 && d != Element::f64) {
    in.unsupported();
  }
  Arithmetic arithmetic = {a, b, d};
  arithmetic.saturates = d == Element::s32 && in.take("satfinite");
  if (a == Element::b1) {
    arithmetic.is_exclusive_or = in.require_any({"xor", "and"}) == "xor";
    in.require_any({"popc"});
  }
  static const std::map<std::string_view, int> modes = {{"", FE_TONEAREST},
                                                        {"rn", FE_TONEAREST},
                                                        {"rz", FE_TOWARDZERO},
                                                        {"rm", FE_DOWNWARD},
                                                        {"rp", FE_UPWARD}};
  arithmetic.rounding = modes.at(d == Element::f64 ? in.take_any({"rn", "rz", "rm", "rp"}) : "");
  return arithmetic;
}

Fragment take_fragment(Decoder& in, Fragment fragment, bool is_written, unsigned count) {
  const unsigned run = 4 * (fragment.is_accumulator ? 2 : fragment.packed());
  if (fragment.columns % run != 0 || (fragment.is_accumulator && fragment.packed() > 2)) {
    in.unsupported("this shape for these types");
  }
  count = std::max(count, fragment.least_registers());
  static const std::map<Element, Type> types = {
      {Element::f32, f32}, {Element::f64, f64}, {Element::s32, s32}};
  const Type type = types.contains(fragment.element) ? types.at(fragment.element) : b32;
  fragment.registers = is_written ? in.destinations(type, count) : in.sources(type, count);
  return fragment;
}

}  // namespace warpsmith::interp
