#pragma once

#include <array>
#include <cstddef>
#include <memory_resource>
#include <span>
#include <vector>

#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// Collects the arguments of one launch. It has inline storage for as many arguments as a signature
/// may have, so it does not allocate.
class KernelArguments {
 public:
  KernelArguments() {
    tensors_.reserve(most);
    scalars_.reserve(most);
  }

  void add(const Tensor& tensor) { tensors_.push_back(tensor); }
  void add(Number scalar) { scalars_.push_back(scalar); }
  void clear() {
    tensors_.clear();
    scalars_.clear();
  }

  std::span<const Tensor> tensors() const { return tensors_; }
  std::span<const Number> scalars() const { return scalars_; }

 private:
  static constexpr std::size_t most = 64;

  alignas(Tensor) std::array<std::byte, most * (sizeof(Tensor) + sizeof(Number))> storage_;
  std::pmr::monotonic_buffer_resource memory_{storage_.data(), storage_.size()};
  std::pmr::vector<Tensor> tensors_{&memory_};
  std::pmr::vector<Number> scalars_{&memory_};
};

}  // namespace warpsmith
