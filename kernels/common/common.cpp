#include "common/common.hpp"

#include <bit>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/tile/builder.hpp"

namespace warpsmith::kernels {

void refuse(std::string_view kernel, const std::string& reason) {
  throw Error(FindingKind::argument, fmt::format("{}: {}", kernel, reason));
}

void require_size(std::string_view kernel, std::string_view name, std::int64_t size) {
  if (size < 0 || size > max_size) {
    refuse(kernel, fmt::format("{} must be 0 to {}, but is {}", name, max_size, size));
  }
}

void require_matrix(std::string_view kernel, std::string_view name, const Tensor& tensor) {
  if (tensor.shape.size() != 2) {
    refuse(kernel,
           fmt::format("'{}' must have rank 2, but has rank {}", name, tensor.shape.size()));
  }
}

void require_alignment(std::string_view kernel, int alignment) {
  if (alignment < 1 || !std::has_single_bit(static_cast<unsigned>(alignment))) {
    refuse(kernel, fmt::format("an alignment must be a power of two, but is {}", alignment));
  }
}

void require_apart(std::string_view kernel, NamedTensor written,
                   std::initializer_list<NamedTensor> others) {
  for (const NamedTensor& other : others) {
    if (may_overlap(written.tensor, other.tensor)) {
      refuse(kernel, fmt::format("'{}' is written, and overlaps '{}'", written.name, other.name));
    }
  }
}

int alignment_of(std::span<const Tensor> tensors) {
  std::uintptr_t bits = 16;
  for (const Tensor& tensor : tensors) {
    bits |= reinterpret_cast<std::uintptr_t>(tensor.data);
  }
  return 1 << std::countr_zero(bits);
}

KernelPreset vector_preset(std::string summary, Type dtype) {
  return {.summary = std::move(summary), .sizes = {"n"}, .large = {dtype, {1 << 26}}};
}

Plan portable_plan(const DeviceInfo& device, const std::string& kernel, std::string variant,
                   int threads, const std::function<void(tile::Builder&)>& body) {
  if (!is_supported(Target(device.target, {}))) {
    refuse(kernel, "it needs sm_80 or later or an AMD GPU, but the target is " + device.target);
  }
  return {std::move(variant) + "." + device.target,
          [=, target = device.target] { return tile::build(kernel, target, threads, body); }};
}

void trap_if(tile::Builder& k, Reg condition) {
  if (k.is_amdgcn()) {
    k.if_(condition, [&] { k << amdgcn::s_trap(2); });
  } else {
    k.ptx().when(condition) << ptx::trap();
  }
}

bool is_supported(Target target) {
  return target.is_amd() || target.sm() >= 80;
}

}  // namespace warpsmith::kernels
