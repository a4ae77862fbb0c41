#include "runtime/description/row_folding.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/core.h>

namespace warpsmith {
namespace {

bool folds_rows(const TensorDescription& described) {
  return described.folds_rows && !described.shape.empty();
}

// All but the tensor's last `kept` dimensions.
std::span<const std::int64_t> leading_sizes(const Tensor& tensor, std::size_t kept) {
  return {tensor.shape.begin(), tensor.shape.end() - std::min(kept, tensor.shape.size())};
}

}  // namespace

bool needs_folding(TensorList expected, std::span<const Tensor> tensors) {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (folds_rows(*expected[i]) && tensors[i].shape.size() != expected[i]->shape.size()) {
      return true;
    }
  }
  return false;
}

RowFolding::RowFolding(const KernelDescription& kernel, TensorList expected,
                       std::span<const Tensor> tensors)
    : kernel_(kernel), expected_(expected), tensors_(tensors) {
  bool is_first = true;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (!folds(i)) {
      continue;
    }
    if (is_first) {
      leading_ = leading_sizes(tensors[i], expected[i]->shape.size() - 1);
      is_first = false;
    }
    require_leading(*expected[i], tensors[i]);
  }
}

void RowFolding::keep_uneven_rows_apart() {
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    if (folds(i)) {
      find_breaks(*expected_[i], tensors_[i]);
    }
  }
}

void RowFolding::add_to(KernelArguments& arguments) const {
  for (std::size_t i = 0; i < tensors_.size(); ++i) {
    if (folds(i)) {
      arguments.add(folded(*expected_[i], tensors_[i]));
    } else {
      arguments.add(tensors_[i]);
    }
  }
}

bool RowFolding::folds(std::size_t index) const {
  return index < expected_.size() && folds_rows(*expected_[index]);
}

void RowFolding::require_leading(const TensorDescription& described, const Tensor& tensor) const {
  const std::size_t kept = described.shape.size() - 1;
  const std::size_t rank = tensor.shape.size();
  if (rank < kept) {
    refuse_call(kernel_.name, fmt::format("'{}' must have rank {} or more, but has rank {}",
                                          described.name, kept, rank));
  }
  if (tensor.strides.size() != 0 && tensor.strides.size() != rank) {
    refuse_call(kernel_.name, fmt::format("'{}' has rank {}, but {} strides", described.name, rank,
                                          tensor.strides.size()));
  }
  if (!std::ranges::equal(leading_sizes(tensor, kept), leading_)) {
    std::vector wanted(leading_.begin(), leading_.end());
    wanted.insert(wanted.end(), tensor.shape.end() - kept, tensor.shape.end());
    refuse_call(kernel_.name, fmt::format("'{}' must have the shape {}, but has {}", described.name,
                                          to_string(Extents(wanted)), to_string(tensor.shape)));
  }
}

void RowFolding::find_breaks(const TensorDescription& described, const Tensor& tensor) {
  std::optional<std::size_t> inner;
  for (std::size_t d = leading_.size(); d-- > 0;) {
    if (!stride_matters(tensor, d)) {
      continue;
    }
    std::int64_t even = 0;
    const bool is_break =
        inner && (__builtin_mul_overflow(leading_[*inner], tensor.stride(*inner), &even) ||
                  tensor.stride(d) != even);
    inner = d;
    if (!is_break) {
      continue;
    }
    breaks_.set(d);
    if (!kernel_.takes_nested_rows) {
      refuse_call(kernel_.name,
                  fmt::format("'{}' must have evenly spaced rows, so the stride of dimension {} "
                              "must be {}, but is {}",
                              described.name, d, even, tensor.stride(d)));
    }
    if (breaks_.count() >= nested_row_dimensions) {
      refuse_call(kernel_.name,
                  fmt::format("with the strides {} of '{}', the rows do not fold into {} "
                              "dimensions; make the tensors contiguous",
                              to_string(tensor.strides), described.name, nested_row_dimensions));
    }
  }
}

Tensor RowFolding::folded(const TensorDescription& described, const Tensor& tensor) const {
  const std::size_t row_dimensions = breaks_.any() ? nested_row_dimensions : 1;
  std::array<std::int64_t, Extents::max_rank + nested_row_dimensions> sizes = {};
  std::array<std::int64_t, Extents::max_rank + nested_row_dimensions> strides = {};
  std::size_t rank = row_dimensions;
  std::int64_t row_elements = 1;
  bool overflows = false;
  for (std::size_t d = leading_.size(); d < tensor.shape.size(); ++d, ++rank) {
    sizes[rank] = tensor.shape[d];
    strides[rank] = tensor.stride(d);
    overflows = overflows || __builtin_mul_overflow(row_elements, sizes[rank], &row_elements);
  }
  std::fill_n(sizes.begin(), row_dimensions, 1);
  std::fill_n(strides.begin(), row_dimensions, row_elements);
  std::size_t into = row_dimensions - 1;
  std::int64_t rows = 1;
  for (std::size_t d = leading_.size(); d-- > 0 && !overflows;) {
    into -= breaks_[d] ? 1 : 0;
    if (stride_matters(tensor, d) && sizes[into] == 1) {
      strides[into] = tensor.stride(d);
    }
    overflows = leading_[d] < 0 || __builtin_mul_overflow(rows, leading_[d], &rows) ||
                __builtin_mul_overflow(sizes[into], leading_[d], &sizes[into]);
  }
  if (overflows) {
    refuse_call(kernel_.name, fmt::format("'{}' cannot have the shape {}", described.name,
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
