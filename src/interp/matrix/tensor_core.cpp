#include "interp/matrix/tensor_core.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstring>
#include <limits>

namespace warpsmith::interp {
namespace {

struct Format {
  std::string_view name;
  unsigned bits;
  int least_exponent;  // The smallest exponent of a normal number.
};

constexpr std::array<Format, 18> formats = {{{"b1", 1, 0},
                                             {"u4", 4, 0},
                                             {"s4", 4, 0},
                                             {"e2m1", 4, 0},
                                             {"e2m3", 6, 0},
                                             {"e3m2", 6, -2},
                                             {"u8", 8, 0},
                                             {"s8", 8, 0},
                                             {"e4m3", 8, -6},
                                             {"e5m2", 8, -14},
                                             {"ue4m3", 8, -6},
                                             {"ue8m0", 8, -127},
                                             {"f16", 16, -14},
                                             {"bf16", 16, -126},
                                             {"tf32", 32, -126},
                                             {"f32", 32, -126},
                                             {"s32", 32, 0},
                                             {"f64", 64, -1022}}};

double single(std::uint64_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

// The tensor core aligns every term to the largest, drops the bits that are shifted out, adds
// exactly, and truncates the sum. With fp8, Hopper's keeps far fewer bits.
double truncated_sum(const Arithmetic& arithmetic, std::span<const double> a,
                     std::span<const double> b, double before) {
  const bool is_narrow = bits_of(arithmetic.a) == 8 && !arithmetic.has_wide_sums;
  const auto exponent = [](double value, Element element) {
    return std::max(std::ilogb(value),
                    formats.at(static_cast<std::size_t>(element)).least_exponent);
  };
  int largest = before == 0 ? -1000 : exponent(before, Element::f32);
  for (std::size_t k = 0; k < a.size(); ++k) {
    if (a[k] != 0 && b[k] != 0) {
      largest = std::max(largest, exponent(a[k], arithmetic.a) + exponent(b[k], arithmetic.b));
    }
  }
  const auto cut = [](double value, int unit) {
    return std::ldexp(std::trunc(std::ldexp(value, -unit)), unit);
  };
  const int unit = largest - (is_narrow ? 13 : 25);
  double sum = cut(before, unit);
  for (std::size_t k = 0; k < a.size(); ++k) {
    sum += cut(arithmetic.is_negated ? -a[k] * b[k] : a[k] * b[k], unit);
  }
  return sum == 0 ? sum : cut(sum, exponent(sum, Element::f32) - (is_narrow ? 13 : 23));
}

double fused_sum(std::span<const double> a, std::span<const double> b, double sum, int rounding) {
  const int outer = std::fegetround();
  std::fesetround(rounding);
  for (std::size_t k = 0; k < a.size(); ++k) {
    sum = std::fma(a[k], b[k], sum);
  }
  std::fesetround(outer);
  return sum;
}

// K is a multiple of 4. Four sums keep the processor's pipeline full.
double dot(std::span<const double> a, std::span<const double> b) {
  std::array<double, 4> sums = {};
  for (std::size_t k = 0; k < a.size(); k += 4) {
    sums = {sums[0] + a[k] * b[k], sums[1] + a[k + 1] * b[k + 1], sums[2] + a[k + 2] * b[k + 2],
            sums[3] + a[k + 3] * b[k + 3]};
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Decoding these formats takes far longer than looking them up.
std::vector<float> values_of_format(Type type) {
  std::vector<float> values(std::size_t{1} << (8 * size_of(type)));
  for (std::size_t bits = 0; bits < values.size(); ++bits) {
    values[bits] = static_cast<float>(decode_float(type, bits));
  }
  return values;
}

template <Type type>
double looked_up(std::uint64_t bits) {
  static const std::vector<float> values = values_of_format(type);
  return values[bits & (values.size() - 1)];
}

double element_of_product(const Arithmetic& arithmetic, bool like_hardware,
                          std::span<const double> a, std::span<const double> b, double before) {
  if (arithmetic.d == Element::f64) {
    return fused_sum(a, b, before, arithmetic.rounding);
  }
  // For single bits, a xor b is a * a + b * b - 2 * a * b.
  const double products =
      arithmetic.is_exclusive_or ? dot(a, a) + dot(b, b) - 2 * dot(a, b) : dot(a, b);
  const double sum = arithmetic.is_negated ? before - products : before + products;
  if (arithmetic.saturates) {
    return std::clamp<double>(sum, std::numeric_limits<std::int32_t>::min(),
                              std::numeric_limits<std::int32_t>::max());
  }
  return like_hardware && arithmetic.d == Element::f32 && std::isfinite(sum)
             ? truncated_sum(arithmetic, a, b, before)
             : sum;
}

}  // namespace

std::optional<Element> element_named(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &Format::name);
  return found == formats.end() ? std::nullopt
                                : std::optional(static_cast<Element>(found - formats.begin()));
}

std::string_view name_of(Element element) {
  return formats.at(static_cast<std::size_t>(element)).name;
}

unsigned bits_of(Element element) {
  return formats.at(static_cast<std::size_t>(element)).bits;
}

double decode(Element element, std::uint64_t bits) {
  const unsigned spare = 64 - bits_of(element);
  switch (element) {
    case Element::bf16:
      return single(bits << 16U);
    case Element::f32:
      return single(bits);
    case Element::tf32:
      return single(bits & ~std::uint64_t{0x1FFF});  // The low bits are ignored, not rounded.
    case Element::f16:
      return looked_up<f16>(bits);
    case Element::e5m2:
      return looked_up<e5m2>(bits);
    case Element::e4m3:
      return looked_up<e4m3>(bits);
    case Element::ue4m3:
      return looked_up<e4m3>(bits & 0x7FU);
    case Element::ue8m0:
      return looked_up<ue8m0>(bits);
    case Element::e2m1:
      return looked_up<e2m1>(bits & 0xFU);
    case Element::e2m3:
      return looked_up<e2m3>(bits & 0x3FU);
    case Element::e3m2:
      return looked_up<e3m2>(bits & 0x3FU);
    case Element::f64:
      return std::bit_cast<double>(bits);
    case Element::s4:
    case Element::s8:
    case Element::s32:
      return static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    default:
      return static_cast<double>(bits << spare >> spare);
  }
}

std::uint64_t packed_element(const std::byte* bytes, unsigned bits, unsigned index) {
  // An element of six bits may cross any boundary, so the word starts at the element if it can.
  const unsigned first_byte = std::min(index * bits / 8, 8U);
  std::uint64_t word = 0;
  std::memcpy(&word, bytes + first_byte, sizeof word);
  return word >> (index * bits - 8 * first_byte);
}

void decode_unit(Element element, unsigned count, const std::byte* bytes, double* to,
                 std::size_t stride) {
  if (element == Element::bf16) {
    std::array<std::uint16_t, 8> halves = {};
    std::memcpy(halves.data(), bytes, sizeof halves);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < halves.size(); ++i) {
      to[i * stride] = single(std::uint64_t{halves[i]} << 16U);
    }
    return;
  }
  const unsigned bits = bits_of(element);
  for (unsigned i = 0; i < count; ++i) {
    to[i * stride] = decode(element, packed_element(bytes, bits, i));
  }
}

std::uint64_t encode(Element element, double value) {
  switch (element) {
    case Element::f32:
      return std::isnan(value) ? 0x7FFFFFFF
                               : std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Element::s32:
      return static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
    case Element::f16:
      return encode_float(f16, value);
    default:
      return std::bit_cast<std::uint64_t>(value);
  }
}

Matrix Matrix::transposed() const {
  Matrix result(columns, rows);
  for (unsigned i = 0; i < rows; ++i) {
    for (unsigned j = 0; j < columns; ++j) {
      result.at(j, i) = line(i)[j];
    }
  }
  return result;
}

Matrix Matrix::columns_from(unsigned first, unsigned count) const {
  Matrix result(rows, count);
  for (unsigned i = 0; i < rows; ++i) {
    std::ranges::copy(line(i).subspan(first, count), &result.at(i, 0));
  }
  return result;
}

void multiply_add(const Arithmetic& arithmetic, bool like_hardware, const Matrix& a,
                  const Matrix& b, Matrix& d) {
  const Matrix columns = b.transposed();
  for (unsigned row = 0; row < d.rows; ++row) {
    for (unsigned column = 0; column < d.columns; ++column) {
      double& element = d.at(row, column);
      element =
          element_of_product(arithmetic, like_hardware, a.line(row), columns.line(column), element);
    }
  }
}

}  // namespace warpsmith::interp
