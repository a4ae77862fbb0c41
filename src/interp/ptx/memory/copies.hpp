// Declarations shared by the files that decode `cp`.
#pragma once

#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {

/// Decodes the rest of a copy or reduction that has `.bulk`.
Action bulk_copy(Decoder& in);

/// Checks that a mask of ranks names only blocks of the cluster.
void check_multicast_mask(const Cluster& cluster, Site site, std::uint16_t blocks);

/// Returns the operand's shared address, including its block's rank.
std::uint32_t full_shared_address(Execution& execution, const AddressOperand& operand,
                                  unsigned lane);

}  // namespace warpsmith::interp
