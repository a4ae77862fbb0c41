// cp.async.bulk and cp.reduce.async.bulk: start TMA copies.
#include <fmt/core.h>

#include "interp/ptx/memory/copies.hpp"
#include "interp/ptx/memory/memory_operands.hpp"
#include "interp/ptx/memory/tma.hpp"

namespace warpsmith::interp {
namespace {

// The source of a load or the destination of a store. It is either `[map, {x, y}]`, or `[address]`
// with a size.
struct ExtentOperand {
  std::size_t rank = 0;  // 0 for contiguous bytes.
  std::optional<AtomicOperation::Kind> reduction = {};
  Type reduced_type = b32;
  Slot map = Slot::zero;
  std::vector<Slot> corner = {};
  AddressOperand address = {};
  Slot bytes = Slot::zero;
  bool has_four_rows = false;

  void decode_place(Decoder& in, SpaceModifier space) {
    if (rank == 0) {
      address = in.address(space);
    } else {
      std::tie(map, corner) = in.tensor(has_four_rows ? 5 : rank);
    }
  }

  void decode_size(Decoder& in) { bytes = rank == 0 ? in.source(u32) : Slot::zero; }

  Extent locate(Execution& execution, unsigned lane, bool is_store) const {
    if (rank == 0) {
      const bool is_shared = address.in.space == Space::shared;
      return {.space = address.in.space,
              .address = is_shared ? full_shared_address(execution, address, lane)
                                   : address.value(execution, lane),
              .bytes = execution.word(bytes, lane)};
    }
    std::vector<std::int64_t> coordinates;
    coordinates.reserve(corner.size());
    for (const Slot slot : corner) {
      coordinates.push_back(static_cast<std::int32_t>(execution.word(slot, lane)));
    }
    return locate_box(execution.cluster, execution.site(lane), execution.row(map)[lane],
                      coordinates, {is_store, reduction.has_value(), has_four_rows});
  }

  Reduction reduction_for(const Extent& extent) const {
    return reduction
               ? Reduction({*reduction, extent.map ? extent.map->dtype : reduced_type, !extent.map})
               : std::nullopt;
  }
};

// `group` is the number of blocks that act as one, which is 2 for a pair.
void check_mbarrier_block(Cluster& cluster, Site site, std::uint32_t data, std::uint32_t mbarrier,
                          unsigned group) {
  if ((data >> 24U) / group == (mbarrier >> 24U) / group) {
    return;
  }
  stop(cluster, site,
       {FindingKind::barrier,
        group == 1 ? "a copy's mbarrier must be in the block that it copies to"
                   : "a copy's mbarrier must be in the pair of blocks that it copies to",
        "map both addresses to that block with mapa"});
}

// A multicast writes at the same offset in every block of its mask. Each of them signals the member
// of its group that has the place in it which the mbarrier's block has in its own.
void start_multicast(Cluster& cluster, Site site, const Extent& from, SharedSide to,
                     std::uint32_t mbarrier, std::uint16_t blocks, unsigned group) {
  check_multicast_mask(cluster, site, blocks);
  for_each_lane(blocks, [&](unsigned rank) {
    const unsigned signalled = rank / group * group + (mbarrier >> 24U) % group;
    start_bulk_load(cluster, site, from, {shared_address(rank, to.address), to.array},
                    shared_address(signalled, mbarrier), std::nullopt);
  });
}

Action bulk_load(Decoder& in, SpaceModifier to_space, SpaceModifier from_space,
                 ExtentOperand from) {
  in.require_any({"mbarrier::complete_tx::bytes"});
  const bool is_multicast = !in.take_any({"multicast::cluster", "multicast::cluster::16b"}).empty();
  const unsigned group = in.take_any({"cta_group::1", "cta_group::2"}) == "cta_group::2" ? 2 : 1;
  const AddressOperand to = in.address(to_space);
  from.decode_place(in, from_space);
  from.decode_size(in);
  const AddressOperand mbarrier =
      in.address({to_space.space, to_space.may_be_remote || group == 2});
  const Slot blocks = is_multicast ? in.source(b16) : Slot::zero;
  take_cache_hints(in);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Extent extent = from.locate(execution, lane, false);
      const SharedSide data = {full_shared_address(execution, to, lane), to.array_in(execution)};
      const std::uint32_t signal = full_shared_address(execution, mbarrier, lane);
      if (is_multicast) {
        start_multicast(execution.cluster, execution.site(lane), extent, data, signal,
                        static_cast<std::uint16_t>(execution.word(blocks, lane)), group);
      } else {
        check_mbarrier_block(execution.cluster, execution.site(lane), data.address, signal, group);
        start_bulk_load(execution.cluster, execution.site(lane), extent, data, signal,
                        from.reduction_for(extent));
      }
    });
  };
}

Action bulk_store(Decoder& in, SpaceModifier from_space, ExtentOperand to) {
  in.require_any({"bulk_group"});
  to.decode_place(in, {Space::global});
  const AddressOperand from = in.address(from_space);
  to.decode_size(in);
  take_cache_hints(in);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const Extent extent = to.locate(execution, lane, true);
      start_bulk_store(execution.cluster, execution.site(lane),
                       {full_shared_address(execution, from, lane), from.array_in(execution)},
                       extent, to.reduction_for(extent));
    });
  };
}

Action bulk_prefetch(Decoder& in, ExtentOperand from) {
  in.require_any({"L2"});
  from.decode_place(in, in.take_space());
  from.decode_size(in);
  take_cache_hints(in);
  return do_nothing;
}

}  // namespace

void check_multicast_mask(const Cluster& cluster, Site site, std::uint16_t blocks) {
  if (blocks >> cluster.blocks.size() != 0) {
    stop(cluster, site,
         {FindingKind::out_of_bounds,
          fmt::format("the multicast mask {:#x} names a block outside this cluster of {}", blocks,
                      cluster.blocks.size()),
          "launch with the cluster size that the kernel was written for"});
  }
}

Action bulk_copy(Decoder& in) {
  ExtentOperand extent;
  in.take("weak");  // This is the default.
  if (in.take("tensor")) {
    extent.rank = in.require_any({"1d", "2d", "3d", "4d", "5d"})[0] - '0';
    in.take("tile");
    extent.has_four_rows = !in.take_any({"tile::gather4", "tile::scatter4"}).empty();
  }
  if (in.take("prefetch")) {
    return bulk_prefetch(in, extent);
  }
  if (in.take("reduce")) {
    extent.reduction = take_atomic_kind(in);
    extent.reduced_type =
        extent.rank == 0 ? in.take_type([](Type t) { return size_of(t) >= 2; }) : b32;
  }
  const SpaceModifier to = in.take_space();
  const SpaceModifier from = in.take_space();
  if (to.space == Space::shared && (from.space == Space::global || from.space == Space::shared)) {
    return bulk_load(in, to, from, extent);
  }
  if (to.space == Space::global && from.space == Space::shared) {
    return bulk_store(in, from, extent);
  }
  in.unsupported();
}

}  // namespace warpsmith::interp
