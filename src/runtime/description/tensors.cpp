// Derives the shapes and types of tensors from their descriptions.
#include <fmt/core.h>

#include "runtime/description/parts.hpp"

namespace warpsmith {
Type TensorDescription::dtype_beside(Type first) const {
  if (const auto* rule = std::get_if<Type (*)(Type)>(&dtype)) {
    return (*rule)(first);
  }
  const auto* fixed = std::get_if<Type>(&dtype);
  return fixed != nullptr ? *fixed : first;
}

Tensor shaped_tensor(const KernelDescription& kernel, const TensorDescription& described,
                     Type first, const SymbolValues& symbols) {
  std::vector<std::int64_t> sizes;
  try {
    for (const Expr& size : described.shape) {
      sizes.push_back(evaluate(size, symbols));
    }
  } catch (const Error& error) {
    refuse_call(kernel.name, fmt::format("the shape of '{}' is unknown: {}", described.name,
                                         error.diagnostic().message));
  }
  return {.dtype = described.dtype_beside(first), .shape = Extents(sizes)};
}

}  // namespace warpsmith
