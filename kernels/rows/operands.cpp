#include "rows/operands.hpp"

#include <functional>
#include <numeric>

#include <fmt/core.h>

#include "common/common.hpp"

namespace warpsmith::kernels::rows {
namespace {

Requirement in_whole_accesses(const Expr& elements, const Variant& variant) {
  return {elements % (variant.alignment() / size_of(variant.dtype)) == 0,
          fmt::format("this variant moves {} bytes at a time", variant.alignment())};
}

}  // namespace

std::vector<Expr> row_sizes(const Variant& variant) {
  if (variant.has_nested_rows) {
    return {symbol("outer_rows"), symbol("middle_rows"), symbol("inner_rows")};
  }
  return {symbol("rows")};
}

Expr row_count(const Variant& variant) {
  const std::vector<Expr> sizes = row_sizes(variant);
  return std::accumulate(sizes.begin() + 1, sizes.end(), sizes.front(), std::multiplies());
}

std::vector<Expr> row_strides(const Variant& variant, const std::string& matrix) {
  const Expr inner = symbol(matrix + "_stride");
  if (variant.has_nested_rows) {
    return {symbol(matrix + "_outer_stride"), symbol(matrix + "_middle_stride"), inner};
  }
  return {inner};
}

Signature start_of_signature(const Variant& variant) {
  const Expr rows = row_count(variant);
  const Expr width = symbol("width");
  const bool is_resident = variant.coverage == Coverage::resident;
  const Expr row_blocks = variant.coverage == Coverage::split
                              ? ceil_div(width, variant.chunk_elements())
                              : Expr(variant.cluster_blocks);
  return {.requirements = {in_whole_accesses(width, variant),
                           {rows <= max_size, "the row count must be below 2^31"},
                           {width <= (is_resident ? variant.most_resident_width() : max_size),
                            "this variant was planned for narrower rows"}},
          .grid = {select(width > 0, ceil_div(rows, variant.block_rows()) * row_blocks, 0), 1, 1},
          .block = {static_cast<std::uint32_t>(variant.block_threads())},
          .cluster = {static_cast<std::uint32_t>(variant.cluster_blocks)},
          .dependent = variant.dependent_launch};
}

TensorSpec vector_spec(const Variant& variant, const std::string& name, Type dtype) {
  return {name, Direction::input, dtype, {symbol("width")}, {}, variant.alignment(dtype)};
}

TensorSpec matrix_spec(Signature& signature, const Variant& variant, const std::string& name,
                       Direction direction, Type dtype) {
  TensorSpec matrix = {name,
                       direction,
                       dtype,
                       row_sizes(variant),
                       row_strides(variant, name),
                       variant.alignment(dtype)};
  for (const Expr& stride : matrix.strides) {
    signature.requirements.push_back(in_whole_accesses(stride, variant));
  }
  matrix.shape.push_back(symbol("width"));
  matrix.strides.emplace_back(1);
  if (direction == Direction::input) {
    return matrix;
  }
  for (const TensorSpec& earlier : signature.tensors) {
    if (earlier.direction == Direction::input && earlier.shape.size() > 1) {
      matrix.may_be.push_back(earlier.name);
    }
  }
  return matrix;
}

pass::Value in_bytes(const Expr& stride, Type dtype) {
  return {s64, stride * size_of(dtype)};
}

}  // namespace warpsmith::kernels::rows
