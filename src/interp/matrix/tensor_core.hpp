// The arithmetic of matrix products.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "warpsmith/support/type.hpp"

namespace warpsmith::interp {

enum class Element : std::uint8_t {
  b1,
  u4,
  s4,
  e2m1,
  e2m3,
  e3m2,
  u8,
  s8,
  e4m3,
  e5m2,
  ue4m3,
  ue8m0,
  f16,
  bf16,
  tf32,
  f32,
  s32,
  f64
};

std::optional<Element> element_named(std::string_view name);
std::string_view name_of(Element element);
unsigned bits_of(Element element);

/// A double holds any element exactly. Only the low bits of `bits` count.
double decode(Element element, std::uint64_t bits);
/// Element `index` of those of `bits` bits that are packed in 16 bytes, in the low bits.
std::uint64_t packed_element(const std::byte* bytes, unsigned bits, unsigned index);
/// Decodes the first `count` elements in 16 bytes, to every `stride`th double from `to` on.
void decode_unit(Element element, unsigned count, const std::byte* bytes, double* to,
                 std::size_t stride);
/// Supports f16, f32, s32 and f64.
std::uint64_t encode(Element element, double value);

struct Matrix {
  Matrix(unsigned rows, unsigned columns)
      : rows(rows), columns(columns), values(std::size_t{rows} * columns) {}

  double& at(unsigned row, unsigned column) { return values[std::size_t{row} * columns + column]; }
  std::span<const double> line(unsigned row) const {
    return std::span(values).subspan(std::size_t{row} * columns, columns);
  }
  Matrix transposed() const;
  /// Returns a copy of `count` columns.
  Matrix columns_from(unsigned first, unsigned count) const;

  unsigned rows;
  unsigned columns;
  std::vector<double> values;
};

struct Arithmetic {
  Element a;
  Element b;
  Element d;
  bool is_negated = false;
  bool saturates = false;
  bool is_exclusive_or = false;
  int rounding = 0;  ///< A mode of <cfenv>, for f64.
  /// Whether sums of fp8 products keep as many bits as those of f16 do, as on Blackwell.
  bool has_wide_sums = false;
};

/// Adds the product of `a` (M x K) and `b` (K x N) to `d` (M x N).
void multiply_add(const Arithmetic& arithmetic, bool like_hardware, const Matrix& a,
                  const Matrix& b, Matrix& d);

}  // namespace warpsmith::interp
