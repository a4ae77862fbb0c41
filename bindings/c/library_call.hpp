// The arguments of a library kernel that is called by name.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::capi {

struct LibraryCall {
  [[noreturn]] void refuse(const std::string& reason) const;

  /// The one scalar, if there is one.
  std::optional<float> scalar() const;

  /// A tensor as [rows, width]. It must be shaped like the first, with its rows evenly spaced.
  Tensor matrix(std::size_t index) const;

  std::string_view kernel;
  std::string_view tensor_names;  ///< "x, weight, y"
  std::string_view options;       ///< What follows the first '+'.
  std::span<const Tensor> tensors;
  std::span<const Number> scalars;
};

void call_gemm(const Stream& stream, const LibraryCall& call);
void call_grouped_gemm(const Stream& stream, const LibraryCall& call);

}  // namespace warpsmith::capi
