// What the files that decode `cp` offer each other.
#pragma once

#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {

/// Takes the rest of a copy or reduction that has `.bulk`.
Action bulk_copy(Decoder& in);

/// A shared address with its block's rank.
std::uint32_t full_shared_address(Execution& execution, const AddressOperand& operand,
                                  unsigned lane);

}  // namespace warpsmith::interp
