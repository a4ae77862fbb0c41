// What the host sides of the library's kernels share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/ptx/builder.hpp"
#include "warpsmith/runtime/description.hpp"

namespace warpsmith::tile {
class Builder;
}

namespace warpsmith::kernels {

/// Sizes reach a kernel as 32-bit numbers, and TMA's coordinates are signed.
inline constexpr std::int64_t max_size = 0x7FFFFFFF;

/// Declares that `size` is at most `max_size`, so that a loop bound or `ceil_div` needs no overflow
/// guard.
inline Expr as_size(const Expr& size) {
  return assume_at_most(size, max_size);
}

[[noreturn]] void refuse(std::string_view kernel, const std::string& reason);
void require_size(std::string_view kernel, std::string_view name, std::int64_t size);
void require_matrix(std::string_view kernel, std::string_view name, const Tensor& tensor);
void require_alignment(std::string_view kernel, int alignment);

struct NamedTensor {
  std::string_view name;
  const Tensor& tensor;
};

/// Throws if `written` may overlap another tensor. An operation with several launches needs this
/// check, because no single launch sees all of its tensors.
void require_apart(std::string_view kernel, NamedTensor written,
                   std::initializer_list<NamedTensor> others);

/// The greatest power of two, up to 16, that divides every address.
int alignment_of(std::span<const Tensor> tensors);

/// The threads in a block of each portable kernel.
inline constexpr int portable_threads = 256;

/// The preset of a kernel on vectors, whose length is the symbol n.
KernelPreset vector_preset(std::string summary, Type dtype);

Plan portable_plan(const DeviceInfo& device, const std::string& kernel, std::string variant,
                   int threads, const std::function<void(tile::Builder&)>& body);

/// Fails the launch. The CPU device names the register in its finding.
void trap_if(tile::Builder& k, Reg condition);

/// Whether the library's kernels can be built for the target: sm_80 or later, or an AMD GPU.
bool is_supported(Target target);

}  // namespace warpsmith::kernels
