#pragma once

#include <string>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

/// Decodes a quoted string, with its escape sequences.
std::string text_of_string(Node string);

}  // namespace warpsmith::amdgcn
