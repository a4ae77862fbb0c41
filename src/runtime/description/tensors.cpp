// Derives the shapes and types of tensors from their descriptions.
#include <algorithm>

#include <fmt/core.h>

#include "runtime/description/parts.hpp"

namespace warpsmith {
namespace {

void require_leading(const KernelDescription& kernel, const TensorDescription& described,
                     const Tensor& tensor, std::span<const std::int64_t> leading) {
  const std::size_t kept = described.shape.size() - 1;
  const std::span sizes(tensor.shape.begin(), tensor.shape.end());
  if (sizes.size() < kept) {
    refuse_call(kernel.name, fmt::format("'{}' must have rank {} or more, but has rank {}",
                                         described.name, kept, sizes.size()));
  }
  if (tensor.strides.size() != 0 && tensor.strides.size() != sizes.size()) {
    refuse_call(kernel.name, fmt::format("'{}' has rank {}, but {} strides", described.name,
                                         sizes.size(), tensor.strides.size()));
  }
  if (!std::ranges::equal(sizes.first(sizes.size() - kept), leading)) {
    std::vector wanted(leading.begin(), leading.end());
    wanted.insert(wanted.end(), tensor.shape.end() - kept, tensor.shape.end());
    refuse_call(kernel.name, fmt::format("'{}' must have the shape {}, but has {}", described.name,
                                         to_string(Extents(wanted)), to_string(tensor.shape)));
  }
}

}  // namespace

Type TensorDescription::dtype_beside(Type first) const {
  if (const auto* rule = std::get_if<Type (*)(Type)>(&dtype)) {
    return (*rule)(first);
  }
  const auto* fixed = std::get_if<Type>(&dtype);
  return fixed != nullptr ? *fixed : first;
}

Tensor shaped_tensor(const KernelDescription& kernel, const TensorDescription& described,
                     Type first, const SymbolValues& symbols) {
  std::vector<std::int64_t> sizes;
  try {
    for (const Expr& size : described.shape) {
      sizes.push_back(evaluate(size, symbols));
    }
  } catch (const Error& error) {
    refuse_call(kernel.name, fmt::format("the shape of '{}' is unknown: {}", described.name,
                                         error.diagnostic().message));
  }
  return {.dtype = described.dtype_beside(first), .shape = Extents(sizes)};
}

Tensor with_folded_rows(const KernelDescription& kernel, const TensorDescription& described,
                        const Tensor& tensor, std::span<const std::int64_t> leading) {
  require_leading(kernel, described, tensor, leading);
  const std::size_t rank = described.shape.size();
  std::array<std::int64_t, Extents::max_rank + 1> sizes = {1};
  std::array<std::int64_t, Extents::max_rank + 1> strides = {1};
  for (std::size_t d = 1; d < rank; ++d) {
    sizes[d] = tensor.shape[leading.size() + d - 1];
    strides[d] = tensor.stride(leading.size() + d - 1);
  }
  std::int64_t& rows = sizes[0];
  std::int64_t& row_stride = strides[0];
  bool overflows = false;
  for (std::size_t d = 1; d < rank; ++d) {
    overflows = overflows || __builtin_mul_overflow(row_stride, sizes[d], &row_stride);
  }
  for (std::size_t d = leading.size(); d-- > 0;) {
    std::int64_t even = 0;
    if (stride_matters(tensor, d) && rows == 1) {
      row_stride = tensor.stride(d);
    } else if (stride_matters(tensor, d) &&
               (__builtin_mul_overflow(rows, row_stride, &even) || tensor.stride(d) != even)) {
      refuse_call(kernel.name,
                  fmt::format("'{}' must have evenly spaced rows, so the stride of dimension {} "
                              "must be {}, but is {}",
                              described.name, d, even, tensor.stride(d)));
    }
    overflows = overflows || leading[d] < 0 || __builtin_mul_overflow(rows, leading[d], &rows);
  }
  if (overflows) {
    refuse_call(kernel.name, fmt::format("'{}' cannot have the shape {}", described.name,
                                         to_string(tensor.shape)));
  }
  return {tensor.data,
          tensor.device,
          tensor.dtype,
          Extents(std::span(sizes).first(rank)),
          Extents(std::span(strides).first(rank)),
          tensor.owner};
}

}  // namespace warpsmith
