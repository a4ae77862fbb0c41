// The names by which findings refer to a `.shared` variable.
#pragma once

#include "ptx/ir/symbol_table.hpp"
#include "support/shared_names.hpp"

namespace warpsmith::ptx {

/// The variable itself, and the parts that the comments before its declaration name. Offsets are
/// from the start of the variable.
SharedNames names_of_shared(const Symbol& symbol);

}  // namespace warpsmith::ptx
