#pragma once

#include <string_view>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// Throws for a directive that the assembler does not know. `name` is in lower case.
void require_known_directive(Node directive, std::string_view name);

/// Whether it puts words among the code, which may be instructions.
bool emits_words(std::string_view name);

}  // namespace warpsmith::amdgcn
