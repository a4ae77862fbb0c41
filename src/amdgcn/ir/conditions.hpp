#pragma once

#include "amdgcn/ir/symbols.hpp"

namespace warpsmith::amdgcn {

/// Returns the branch of an `.if` block that is assembled, or the null node.
Node chosen_body(Node block, const Symbols& symbols);

/// The one operand of a directive such as `.rept`. Throws if it has none, or more.
Node only_argument(Node directive);

}  // namespace warpsmith::amdgcn
