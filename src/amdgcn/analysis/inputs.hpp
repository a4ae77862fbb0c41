// The registers that the hardware sets when a kernel starts, as its descriptor asks.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// The assembler's default for a descriptor field that is left out.
std::int64_t usual_value(std::string_view field);

/// The default of `user_sgpr_count`.
std::int64_t implied_user_sgprs(const Descriptor& descriptor);

/// Each input with a name for it, such as "arguments" for the address of the argument segment.
std::vector<std::pair<std::string_view, Registers>> inputs_of(const Descriptor& descriptor,
                                                              Gpu gpu);

}  // namespace warpsmith::amdgcn
