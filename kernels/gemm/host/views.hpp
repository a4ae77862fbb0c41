// A caller's tensors may have any leading dimensions, and may lack those along which they are
// shared. A kernel takes matrices, or batches of them.
#pragma once

#include <span>
#include <vector>

#include "warpsmith/kernels/epilogue.hpp"
#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::kernels::gemms {

/// Each takes the tensors of a call, and returns views of the same elements for the kernel.
std::vector<Tensor> gemm_views(std::span<const Tensor> tensors, const Epilogue& epilogue);
std::vector<Tensor> blockwise_views(std::span<const Tensor> tensors, const Epilogue& epilogue);
std::vector<Tensor> grouped_views(std::span<const Tensor> tensors, const Epilogue& epilogue);

}  // namespace warpsmith::kernels::gemms
