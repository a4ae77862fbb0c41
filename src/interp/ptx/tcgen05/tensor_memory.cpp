#include "interp/ptx/tcgen05/tensor_memory.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "interp/ptx/tcgen05/hazards.hpp"

namespace warpsmith::interp {
namespace {

constexpr std::string_view mind_the_columns =
    "allocate more columns, or check the address and the shape; a 16-bit accumulator takes a whole "
    "column for each element";

std::string describe_access(const TensorAccess& access) {
  return fmt::format("this {} {}", verb_of(access),
                     describe_columns(access, access.region.column, access.region.end()));
}

// Returns the last allocation that starts at the column or before it, or null.
const Allocation* allocation_before(const TensorMemory& memory, unsigned column) {
  const auto after = memory.allocations.upper_bound(column);
  return after == memory.allocations.begin() ? nullptr : &std::prev(after)->second;
}

Explanation explain_unallocated(const Cluster& cluster, const TensorMemory& memory,
                                const TensorAccess& access) {
  const FindingLog& log = cluster.grid.findings;
  const unsigned column = access.region.column;
  const Allocation* nearest = allocation_before(memory, column);
  const std::optional<std::uint32_t> freed = memory.freed_at.at(column / allocation_unit);
  if (freed && (nearest == nullptr || column >= nearest->end())) {
    return {fmt::format("{}, after the tcgen05.dealloc at {}", describe_access(access),
                        log.line_in_words(*freed)),
            "put a barrier between every warp's last access and tcgen05.dealloc"};
  }
  if (nearest == nullptr) {
    return {describe_access(access) + ", which the block has not allocated",
            "run tcgen05.alloc first, and then a barrier before other warps use its address"};
  }
  return {fmt::format("{}, but the allocation from {} has only columns {} to {}",
                      describe_access(access), log.line_in_words(nearest->own.site.point()),
                      nearest->own.column, nearest->end() - 1),
          std::string(mind_the_columns)};
}

void check_allocation(Cluster& cluster, const TensorMemory& memory, const TensorAccess& access) {
  const Allocation* allocation = allocation_before(memory, access.region.column);
  if (allocation == nullptr || access.region.end() > allocation->end()) {
    report(cluster, {FindingKind::tensor_memory, access.site},
           [&] { return explain_unallocated(cluster, memory, access); });
    return;
  }
  // Neither block of a pair goes on before both have their columns, so either one may tell.
  const WarpClocks& clocks = cluster.warp_at(access.site).clocks;
  if (clocks.come_after(access.site.lanes, allocation->own.epoch) ||
      clocks.come_after(access.site.lanes, allocation->peers.epoch)) {
    return;
  }
  const std::uint32_t step = allocation->own.site.step;
  report(cluster, {FindingKind::tensor_memory, access.site, step}, [&]() -> Explanation {
    return {fmt::format("{}, but nothing orders it after the tcgen05.alloc at {}",
                        describe_access(access), cluster.grid.findings.line_in_words(step)),
            "put a barrier between tcgen05.alloc and the first access by any other warp"};
  });
}

}  // namespace

void Quarter::clear(unsigned column, unsigned columns) {
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    std::fill_n(cells_at(lane, column).first, columns, unset_register);
  }
  std::fill_n(&unwritten_.at(column), columns, all_lanes);
  std::fill_n(&spoiled_.at(column), columns, Spoiled());
}

Spoiled Quarter::spoiled_in(const TensorAccess& reader, unsigned column) const {
  const LaneMask unwritten = unwritten_[column] & reader.region.lanes;
  const LaneMask spoiled = spoiled_[column].lanes & reader.region.lanes;
  if (spoiled != 0) {
    return {spoiled | unwritten, spoiled_[column].cause};
  }
  if (unwritten == 0) {
    return {};
  }
  const unsigned lane = reader.region.quarter * warp_size + first_lane(unwritten);
  const bool adds = reader.operation == TensorOperation::mma && reader.use != Use::read;
  const Access cause = {.site = reader.site,
                        .address = lane << 16U | column,
                        .flaw = adds ? Flaw::unwritten_accumulator : Flaw::unwritten_cell};
  return {unwritten, std::make_shared<const Access>(cause)};
}

Spoiled Quarter::spoiled_in(const TensorAccess& reader) const {
  Spoiled all;
  for (unsigned column = reader.region.column; column < reader.region.end(); ++column) {
    all = all.joined(spoiled_in(reader, column));
  }
  return all;
}

void Quarter::note_write(unsigned column, LaneMask lanes, const Spoiled& values) {
  unwritten_[column] &= ~lanes;
  Spoiled& held = spoiled_[column];
  held.lanes &= ~lanes;
  if ((values.lanes & lanes) != 0) {
    held = {held.lanes | (values.lanes & lanes), values.cause};
  }
}

TensorMemory& tensor_memory_of(Cluster& cluster, std::uint32_t rank) {
  std::shared_ptr<TensorMemory>& memory = state_of(cluster.blocks[rank]).tensor_memory;
  if (memory == nullptr) {
    memory = std::make_shared<TensorMemory>();
  }
  return *memory;
}

Quarter& access_cells(Cluster& cluster, const TensorAccess& access) {
  if (access.region.end() > tensor_columns) {
    stop(cluster, access.site,
         {FindingKind::tensor_memory,
          fmt::format("{}, which has only {} columns", describe_access(access), tensor_columns),
          "take the address from tcgen05.alloc, and add the column to its low 16 bits"});
  }
  TensorMemory& memory = tensor_memory_of(cluster, access.region.rank);
  check_allocation(cluster, memory, access);
  Quarter& quarter = memory.quarters.at(access.region.quarter);
  check_order(cluster, access, quarter.history);
  record(access, quarter.history);
  return quarter;
}

std::string describe_columns(const TensorAccess& access, unsigned first, unsigned end) {
  const std::uint32_t rank = access.region.rank;
  return fmt::format("{} of {} tensor memory",
                     end == first + 1 ? fmt::format("column {}", first)
                                      : fmt::format("columns {} to {}", first, end - 1),
                     rank == access.site.block ? "the block's" : fmt::format("block {}'s", rank));
}

std::string_view verb_of(const TensorAccess& access) {
  if (access.operation == TensorOperation::dealloc) {
    return "frees";
  }
  return access.use == Use::read ? "reads" : "writes";
}

}  // namespace warpsmith::interp
