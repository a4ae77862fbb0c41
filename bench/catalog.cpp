#include "catalog.hpp"

#include <array>

namespace warpsmith::bench {

std::string to_string(const Shape& shape) {
  std::string text;
  for (const std::int64_t size : shape) {
    text += (text.empty() ? "" : "x") + std::to_string(size);
  }
  return text;
}

std::span<const LibraryKernel> catalog() {
  static const std::array kernels = {gemm_entry(),
                                     gemm_swiglu_entry(),
                                     gemm_fp8_entry(),
                                     gemm_fp8_promoted_entry(),
                                     grouped_gemm_entry(),
                                     rms_norm_entry(),
                                     rms_norm_residual_entry(),
                                     rms_norm_backward_entry(),
                                     layer_norm_entry(),
                                     softmax_entry(),
                                     swiglu_entry(),
                                     attention_entry(),
                                     attention_causal_entry(),
                                     vector_add_entry(),
                                     map_entry(),
                                     reduce_entry(),
                                     histogram_entry(),
                                     tiled_gemm_entry()};
  return kernels;
}

}  // namespace warpsmith::bench
