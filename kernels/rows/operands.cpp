#include "rows/operands.hpp"

#include <fmt/core.h>

#include "common/common.hpp"

namespace warpsmith::kernels::rows {
namespace {

Requirement in_whole_accesses(const Expr& elements, const Variant& variant) {
  return {elements % (variant.alignment() / size_of(variant.dtype)) == 0,
          fmt::format("this variant moves {} bytes at a time", variant.alignment())};
}

Expr row_stride(const std::string& matrix) {
  return symbol(matrix + "_stride");
}

}  // namespace

Signature start_of_signature(const Variant& variant) {
  const Expr rows = symbol("rows");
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

TensorSpec vector_spec(const Variant& variant, const std::string& name) {
  return {name, Direction::input, variant.dtype, {symbol("width")}, {}, variant.alignment()};
}

TensorSpec matrix_spec(Signature& signature, const Variant& variant, const std::string& name,
                       Direction direction) {
  const Expr width = symbol("width");
  const Expr stride = row_stride(name);
  TensorSpec matrix = {name,        direction,          variant.dtype, {symbol("rows"), width},
                       {stride, 1}, variant.alignment()};
  signature.requirements.push_back(in_whole_accesses(stride, variant));
  if (direction == Direction::input) {
    return matrix;
  }
  signature.requirements.push_back(
      {stride >= width, fmt::format("the rows of {} must not overlap", name)});
  for (const TensorSpec& earlier : signature.tensors) {
    if (earlier.direction == Direction::input && earlier.shape.size() == 2) {
      matrix.may_be.push_back(earlier.name);
    }
  }
  return matrix;
}

pass::Value stride_bytes(const Variant& variant, const std::string& matrix) {
  return {s64, row_stride(matrix) * size_of(variant.dtype)};
}

}  // namespace warpsmith::kernels::rows
