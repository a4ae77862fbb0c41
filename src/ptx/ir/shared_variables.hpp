// The names by which findings refer to a `.shared` variable.
#pragma once

#include "ptx/ir/symbol_table.hpp"
#include "support/shared_names.hpp"

namespace warpsmith::ptx {

/// Starts the name of the one symbol that the builder declares for all dynamic shared memory.
inline constexpr std::string_view builder_shared_prefix = "$shared$";

/// The variable itself, and the parts that the comments before its declaration name. Offsets are
/// from the start of the variable.
SharedNames names_of_shared(const Symbol& symbol);

}  // namespace warpsmith::ptx
