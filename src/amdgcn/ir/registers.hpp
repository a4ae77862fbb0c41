#pragma once

#include <optional>
#include <string_view>

#include "amdgcn/ir/instruction.hpp"

namespace warpsmith::amdgcn {

/// Returns all the registers that have a prefix such as `v` or `ttmp`.
std::optional<Registers> bank_named(std::string_view prefix);

/// Looks up a named register such as `vcc` or `m0`.
std::optional<Registers> special_named(std::string_view name);

}  // namespace warpsmith::amdgcn
