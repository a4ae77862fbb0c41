#pragma once

#include <string_view>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// Throws for a directive that the assembler does not know. `name` is in lower case.
void require_known_directive(Node directive, std::string_view name);

/// Whether the directive emits 32- or 64-bit words, which may be instructions.
bool emits_words(std::string_view name);

}  // namespace warpsmith::amdgcn
