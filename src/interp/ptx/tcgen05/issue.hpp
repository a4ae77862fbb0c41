// What the `tcgen05` instructions share: who issues them, and for which blocks.
#pragma once

#include <cstdint>

#include "interp/ptx/decoder.hpp"
#include "interp/ptx/matrix/descriptor.hpp"
#include "interp/ptx/tcgen05/tensor_memory.hpp"

namespace warpsmith::interp {

/// Takes `.cta_group::1` or `.cta_group::2`, and returns the number.
unsigned take_cta_group(Decoder& in);
AddressOperand take_tensor_address(Decoder& in);

/// Checks that the instruction may use `.cta_group`, and returns the rank of the group's first
/// block.
std::uint32_t first_of_group(const Execution& execution, unsigned blocks);

/// Returns the epoch of an instruction that a whole warp has gathered at. Any one of its lanes
/// passes the epoch on.
Epoch start_warp_wide(Execution& execution);
/// Returns lane 0's value, and reports a lane that has another.
std::uint32_t uniform_word(Execution& execution, Slot slot, std::string_view what);

/// An `mma`, `cp` or `shift`, which one thread issues for a block or a pair.
class Issue {
 public:
  Issue(Execution& execution, unsigned lane, TensorOperation operation, unsigned blocks);

  Site site() const { return execution.site(lane); }
  std::uint32_t word(Slot slot) const { return execution.word(slot, lane); }
  TensorAddress address(const AddressOperand& operand) const {
    return TensorAddress(operand.value(execution, lane));
  }
  TensorAccess access(Use use, const Region& region) const {
    return {operation_, site(), epoch_, use, region};
  }

  /// Checks a shared-memory descriptor, which differs from `wgmma`'s in a few bits.
  Descriptor descriptor(Slot slot, const OperandFormat& format) const;
  /// Checks a read of a block's shared memory, and returns that memory.
  const std::byte* read_shared(std::uint32_t rank, std::span<const std::uint32_t> units,
                               std::vector<Access>& flawed) const;

  Execution& execution;
  const unsigned lane;
  const std::uint32_t first_rank;
  const std::uint32_t end_rank;

 private:
  TensorOperation operation_;
  Epoch epoch_;
};

}  // namespace warpsmith::interp
