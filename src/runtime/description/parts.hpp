// Helpers shared by the calls of a described kernel and by its presets.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "warpsmith/runtime/description.hpp"
#include "warpsmith/runtime/formula.hpp"

namespace warpsmith {

using TensorList = std::span<const TensorDescription* const>;

[[noreturn]] void refuse_call(const std::string& kernel, const std::string& reason);

std::optional<Number> default_of(const ScalarDescription& scalar, std::span<const Tensor> tensors);

/// For each of the kernel's options, whether the call has it.
SymbolValues option_symbols(const KernelDescription& kernel, const KernelCall& call);

/// A packed tensor with no memory.
Tensor shaped_tensor(const KernelDescription& kernel, const TensorDescription& described,
                     Type first, const SymbolValues& symbols);

}  // namespace warpsmith
