#include "warpsmith/tile/shared_layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::tile {
namespace {

constexpr int unit_bytes = 16;
constexpr int pattern_rows = 8;
constexpr int banks = 32;

int log2_of(int power) {
  return std::countr_zero(static_cast<unsigned>(power));
}

int passes_for(const std::set<int>& words) {
  std::array<int, banks> in_bank = {};
  for (const int word : words) {
    ++in_bank.at(word % banks);
  }
  return std::ranges::max(in_bank);
}

}  // namespace

SharedLayout::SharedLayout(Type dtype, Shape shape, Swizzle swizzle, Location where)
    : dtype_(dtype), shape_(shape), swizzle_(swizzle) {
  if (shape.rows < 1 || shape.rows > 256 || shape.rows % pattern_rows != 0) {
    throw Error(
        FindingKind::layout,
        fmt::format("a SharedLayout needs a multiple of 8 rows, up to 256, not {}", shape.rows),
        where);
  }
  const std::int64_t row_bytes = std::int64_t{shape.columns} * size_of(dtype);
  if (row_bytes < 1 || row_bytes > 65536 || row_bytes % span() != 0) {
    throw Error(FindingKind::layout,
                fmt::format("a SharedLayout's row must be a multiple of {} bytes (the width of its "
                            "panels) and at most 64 KiB, but has {} bytes",
                            span(), row_bytes),
                where);
  }
}

int SharedLayout::span() const {
  return std::max(static_cast<int>(swizzle_), unit_bytes);
}

std::uint32_t SharedLayout::bytes() const {
  return shape_.rows * shape_.columns * size_of(dtype_);
}

std::uint32_t SharedLayout::alignment() const {
  return pattern_rows * span();
}

Shape SharedLayout::box() const {
  return {shape_.rows, span() / size_of(dtype_)};
}

Layout SharedLayout::layout() const {
  const int width = box().columns;
  const Modes columns = {{width, 1}, {shape_.columns / width, shape_.rows * width}};
  return Layout::of({{{shape_.rows, width}}, coalesce(Layout::of({columns})).modes(0)})
      .swizzled({log2_of(span() / unit_bytes), log2_of(unit_bytes / size_of(dtype_)), 3});
}

pass::Map SharedLayout::map(std::string tensor, int rank) const {
  std::vector<std::uint32_t> sizes(std::max(rank, 2) - 2, 1);
  sizes.push_back(box().rows);
  sizes.push_back(box().columns);
  return {std::move(tensor), sizes, swizzle_};
}

ptx::MatrixLayout SharedLayout::k_major() const {
  const std::uint32_t panel_bytes = shape_.rows * span();
  return {swizzle_, swizzle_ == Swizzle::none ? panel_bytes : 0, alignment()};
}

// Without a swizzle, the descriptor's leading and stride offsets swap roles.
ptx::MatrixLayout SharedLayout::mn_major() const {
  const std::uint32_t panel_bytes = shape_.rows * span();
  if (swizzle_ == Swizzle::none) {
    return {swizzle_, alignment(), panel_bytes};
  }
  return {swizzle_, panel_bytes, alignment()};
}

int bank_conflicts(const Fragment& fragment, int run, const Layout& matrix, Type dtype) {
  if (run < 1 || fragment.values() % run != 0 || size_of(dtype) == 0) {
    throw Error(FindingKind::layout,
                fmt::format("a thread's {} cannot be divided into accesses of {} elements of {}",
                            count_of(fragment.values(), "value"), run, to_string(dtype)));
  }
  const int lanes = std::clamp(4 * banks / (run * size_of(dtype)), 1, banks);
  int worst = 1;
  for (int first_value = 0; first_value < fragment.values(); first_value += run) {
    for (int first = 0; first < fragment.threads(); first += lanes) {
      std::set<int> words;
      for (int i = 0; i < std::min(lanes, fragment.threads() - first) * run; ++i) {
        const Cell cell = fragment.cell(first + i / run, first_value + i % run);
        const int byte = matrix.at({cell.row, cell.column}) * size_of(dtype);
        for (int part = 0; part < size_of(dtype); part += 4) {
          words.insert((byte + part) / 4);
        }
      }
      worst = std::max(worst, passes_for(words));
    }
  }
  return worst;
}

}  // namespace warpsmith::tile
