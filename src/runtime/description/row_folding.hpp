// Folds the leading dimensions of a call's tensors into the rows that a kernel sees.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>

#include "runtime/description/parts.hpp"
#include "warpsmith/runtime/arguments.hpp"

namespace warpsmith {

/// False if the kernel can take the tensors as they are.
bool needs_folding(TensorList expected, std::span<const Tensor> tensors);

class RowFolding {
 public:
  /// There may be more or fewer tensors than expected. Throws unless those with `folds_rows` have
  /// the same leading dimensions.
  RowFolding(const KernelDescription& kernel, TensorList expected, std::span<const Tensor> tensors);

  /// Reads the strides, and throws if the kernel cannot take rows that are spaced like these.
  /// Without this call, only the sizes of the folded tensors are meaningful.
  void keep_uneven_rows_apart();

  /// Adds all the tensors, folded or not.
  void add_to(KernelArguments& arguments) const;

 private:
  bool folds(std::size_t index) const;
  void require_leading(const TensorDescription& described, const Tensor& tensor) const;
  void find_breaks(const TensorDescription& described, const Tensor& tensor);
  Tensor folded(const TensorDescription& described, const Tensor& tensor) const;

  const KernelDescription& kernel_;
  TensorList expected_;
  std::span<const Tensor> tensors_;
  std::span<const std::int64_t> leading_;
  /// The leading dimensions whose stride, in some tensor, does not continue that of the later ones.
  std::bitset<Extents::max_rank> breaks_;
};

}  // namespace warpsmith
