#include "interp/ptx/tcgen05/issue.hpp"

#include <fmt/core.h>

#include "interp/ptx/tcgen05/hazards.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

// Returns what is wrong with the swizzle that bits 61 to 63 name, or "".
std::string_view fault_in_swizzle(unsigned code, const OperandFormat& format) {
  const bool needs_wide_atom = format.is_mn_major && format.element == Element::tf32;
  if (code != 1 && code % 2 != 0) {
    return "which does not exist";
  }
  if (needs_wide_atom && code != 1) {
    return "but a transposed tf32 operand needs mode 1, the 128-byte swizzle in 32-byte atoms";
  }
  return !needs_wide_atom && code == 1 ? "which is only for a transposed tf32 operand" : "";
}

}  // namespace

unsigned take_cta_group(Decoder& in) {
  const unsigned blocks = in.require_any({"cta_group::1", "cta_group::2"}).back() - '0';
  in.program().cta_groups.try_emplace(blocks, in.program().steps.size());
  return blocks;
}

AddressOperand take_tensor_address(Decoder& in) {
  return in.address({Space::shared});  // Both kinds of address have 32 bits.
}

std::uint32_t first_of_group(const Execution& execution, unsigned blocks) {
  const Cluster& cluster = execution.cluster;
  const std::map<unsigned, std::uint32_t>& groups = program_of(execution).cta_groups;
  if (const auto other = groups.find(3 - blocks); other != groups.end()) {
    stop(cluster, execution.site(),
         {FindingKind::tensor_memory,
          fmt::format("this has .cta_group::{}, but the instruction at {} has .cta_group::{}",
                      blocks, cluster.grid.findings.line_in_words(other->second), other->first),
          "give every tcgen05 instruction of the kernel the same .cta_group"});
  }
  if (cluster.blocks.size() % blocks != 0) {
    stop(cluster, execution.site(),
         {FindingKind::launch,
          fmt::format(".cta_group::2 needs pairs of blocks, but the cluster has {}",
                      count_of(cluster.blocks.size(), "block")),
          "launch clusters of an even number of blocks"});
  }
  return execution.warp.block / blocks * blocks;
}

Epoch start_warp_wide(Execution& execution) {
  const Epoch epoch = execution.warp.clocks.now(all_lanes);
  execution.warp.clocks.synchronize(all_lanes, all_lanes);
  return epoch;
}

std::uint32_t uniform_word(Execution& execution, Slot slot, std::string_view what) {
  const std::uint32_t first = execution.word(slot, 0);
  const LaneMask others =
      lanes_with(all_lanes, [&](unsigned lane) { return execution.word(slot, lane) != first; });
  if (others != 0) {
    report(execution.cluster, {FindingKind::tensor_memory, execution.site_of(others)},
           [&]() -> Explanation {
             return {fmt::format("{} is {:#x} in this thread, but {:#x} in lane 0", what,
                                 execution.word(slot, first_lane(others)), first),
                     "give the whole warp the same value; a load or a store finds each thread's "
                     "lane itself"};
           });
  }
  return first;
}

Issue::Issue(Execution& execution, unsigned lane, TensorOperation operation, unsigned blocks)
    : execution(execution),
      lane(lane),
      first_rank(first_of_group(execution, blocks)),
      end_rank(first_rank + blocks),
      operation_(operation),
      epoch_(execution.warp.clocks.now(lane_bit(lane))) {
  for (std::uint32_t rank = first_rank; rank < end_rank; ++rank) {
    if (execution.cluster.blocks[rank].living_warps == 0) {
      stop(execution.cluster, site(),
           {FindingKind::tensor_memory,
            fmt::format("this works for both blocks of the pair, but block {} has exited", rank),
            "end the kernel with a cluster barrier, and then tcgen05.dealloc in both blocks"});
    }
  }
}

Descriptor Issue::descriptor(Slot slot, const OperandFormat& format) const {
  Cluster& cluster = execution.cluster;
  const std::uint64_t bits = execution.row(slot)[lane];
  const auto swizzle = static_cast<unsigned>(bits >> 61U);
  if (const std::string_view fault = fault_in_swizzle(swizzle, format); !fault.empty()) {
    stop(cluster, site(),
         {FindingKind::layout,
          fmt::format("the descriptor {:#x} has the swizzle mode {}, {}", bits, swizzle, fault),
          "set bits 61 to 63 to 0 for no swizzle, 2 for 128 bytes, 4 for 64, 6 for 32, or 1 for "
          "transposed tf32"});
  }
  if ((bits >> 52U & 1U) != 0) {
    Refusal{FindingKind::unsupported,
            "the CPU device cannot run a descriptor whose leading field is an absolute address"}(
        execution);
  }
  if ((bits >> 46U & 7U) != 1) {
    report(cluster, {FindingKind::layout, site()}, [&]() -> Explanation {
      return {fmt::format("the descriptor {:#x} has {} in bits 46 to 48, where tcgen05 needs 1",
                          bits, bits >> 46U & 7U),
              "set bit 46, which a descriptor for wgmma does not have"};
    });
  }
  Descriptor result(bits, format);
  if (swizzle == 1) {
    result.swizzle = Swizzle::bytes128;
    result.atom = SwizzleAtom::bytes32;
  }
  return result;
}

const std::byte* Issue::read_shared(std::uint32_t rank, std::span<const std::uint32_t> units,
                                    std::vector<Access>& flawed) const {
  return execution.cluster.read_units(
      {.site = site(),
       .space = Space::shared,
       .size = unit_bytes,
       .path = Path::async_proxy,
       .epoch = completion_of(epoch_, Agent::tensor_core, execution.warp.index),
       .flawed = &flawed},
      rank, units);
}

}  // namespace warpsmith::interp
