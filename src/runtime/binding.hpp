// Holds the tensors of one launch to a signature, and gives its symbols their values.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "warpsmith/runtime/tensor.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

/// It allocates only to throw.
class Binding {
 public:
  /// Throws, naming the argument, unless the tensors are as the signature says.
  Binding(std::string_view kernel, const Signature& signature, std::span<const Tensor> tensors,
          DeviceId device, int resident_clusters);

  std::int64_t evaluate(const Expr& expr) const;

  [[noreturn]] void refuse(const std::string& reason) const;

  /// " (M = 3, K = 8)", for the symbols in `expr`.
  std::string values_in(const Expr& expr) const;

 private:
  struct Entry {
    std::string_view name;
    std::int64_t value;
  };

  const Entry* find(std::string_view name) const;
  void offer(const Expr& expr, std::int64_t value);
  void check_kind(const TensorSpec& spec, const Tensor& tensor, DeviceId device) const;
  void check_layout(const TensorSpec& spec, const Tensor& tensor) const;

  std::string_view kernel_;
  std::array<Entry, 48> entries_ = {};
  std::size_t size_ = 0;
};

/// Frameworks give a dimension of size 1, or an empty tensor, any stride at all.
bool stride_matters(const Tensor& tensor, std::size_t dimension);

/// A tensor's stride, or its packed stride where the real one makes no difference.
std::int64_t effective_stride(const Tensor& tensor, std::size_t dimension);

}  // namespace warpsmith
