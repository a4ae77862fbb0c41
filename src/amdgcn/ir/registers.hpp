#pragma once

#include <optional>
#include <string_view>

#include "amdgcn/ir/instruction.hpp"

namespace warpsmith::amdgcn {

/// The registers that a prefix such as `v` or `ttmp` numbers.
std::optional<Registers> bank_named(std::string_view prefix);

/// `vcc`, `m0` and the like.
std::optional<Registers> special_named(std::string_view name);

}  // namespace warpsmith::amdgcn
