// cp.async.bulk: starts TMA copies, and waits for them.
#include <fmt/core.h>

#include "interp/barriers.hpp"
#include "interp/findings.hpp"
#include "interp/ptx/lanes.hpp"
#include "interp/tma.hpp"

namespace warpsmith::interp {
namespace {

using Kind = Synchronization::Kind;

// `[map, {x, y}]`, or `[address]` with a size.
struct GlobalOperand {
  std::size_t rank;  // 0 for contiguous bytes.
  Slot map = Slot::zero;
  std::vector<Slot> corner = {};
  AddressOperand address = {};
  Slot bytes = Slot::zero;

  void decode_place(Decoder& in) {
    if (rank == 0) {
      address = in.address({Space::global});
    } else {
      std::tie(map, corner) = in.tensor(rank);
    }
  }

  void decode_size(Decoder& in) { bytes = rank == 0 ? in.source(u32) : Slot::zero; }

  GlobalSide locate(Execution& execution, unsigned lane, bool is_store) const {
    if (rank == 0) {
      return {.address = address.value(execution, lane),
              .bytes = static_cast<std::uint32_t>(execution.row(bytes)[lane])};
    }
    std::vector<std::int64_t> coordinates;
    coordinates.reserve(rank);
    for (const Slot slot : corner) {
      coordinates.push_back(static_cast<std::int32_t>(execution.row(slot)[lane]));
    }
    return locate_box(execution.cluster, execution.site(lane), execution.row(map)[lane],
                      coordinates, is_store);
  }
};

std::uint32_t full_shared_address(Execution& execution, const AddressOperand& operand,
                                  unsigned lane) {
  Access access = {
      execution.site(lane), Space::shared,           operand.value(execution, lane), 0, 1, false,
      Agent::bulk_copy,     operand.in.may_be_remote};
  execution.cluster.resolve(access);
  return static_cast<std::uint32_t>(access.address);
}

void take_cache_hint(Decoder& in) {
  if (in.take("L2::cache_hint")) {
    in.source(b64);
  }
}

void start_load(Cluster& cluster, Site site, const GlobalSide& from, std::uint32_t to,
                std::uint32_t mbarrier) {
  const auto land = [&cluster, site, from, to, mbarrier] {
    const std::int64_t bytes = copy_to_shared(cluster, site, from, to);
    update_mbarrier(cluster, site, locate_mbarrier(cluster, site, Space::shared, mbarrier, true), 0,
                    -bytes);
  };
  cluster.pending_loads.push_back({mbarrier, land});
  ++cluster.progress;
}

// A multicast writes, and signals, at the same offsets in every block of its mask.
void start_multicast(Cluster& cluster, Site site, const GlobalSide& from, std::uint32_t to,
                     std::uint32_t mbarrier, std::uint16_t blocks) {
  if (blocks >> cluster.blocks.size() != 0) {
    report(cluster, site, "out-of-bounds",
           fmt::format("the multicast mask {:#x} names a block outside this cluster of {}", blocks,
                       cluster.blocks.size()));
  }
  for_each_lane(blocks, [&](unsigned rank) {
    start_load(cluster, site, from, shared_address(rank, to), shared_address(rank, mbarrier));
  });
}

Action bulk_load(Decoder& in, SpaceModifier space, GlobalOperand from) {
  in.require_any({"mbarrier::complete_tx::bytes"});
  const bool is_multicast = in.take("multicast::cluster");
  const AddressOperand to = in.address(space);
  from.decode_place(in);
  from.decode_size(in);
  const AddressOperand mbarrier = in.address(space);
  const Slot blocks = is_multicast ? in.source(b16) : Slot::zero;
  take_cache_hint(in);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const GlobalSide side = from.locate(execution, lane, false);
      const std::uint32_t data = full_shared_address(execution, to, lane);
      const std::uint32_t signal = full_shared_address(execution, mbarrier, lane);
      if (is_multicast) {
        start_multicast(execution.cluster, execution.site(lane), side, data, signal,
                        static_cast<std::uint16_t>(execution.row(blocks)[lane]));
      } else {
        start_load(execution.cluster, execution.site(lane), side, data, signal);
      }
    });
  };
}

Action bulk_store(Decoder& in, SpaceModifier space, GlobalOperand to) {
  in.require_any({"bulk_group"});
  to.decode_place(in);
  const AddressOperand from = in.address(space);
  to.decode_size(in);
  take_cache_hint(in);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      execution.warp.bulk_stores[lane].add(
          [&cluster = execution.cluster, site = execution.site(lane),
           data = full_shared_address(execution, from, lane),
           side = to.locate(execution, lane, true)] { copy_to_global(cluster, site, data, side); });
    });
  };
}

void commit_stores(Execution& execution) {
  for_each_lane(execution.lanes, [&](unsigned lane) { execution.warp.bulk_stores[lane].commit(); });
  execution.synchronize(Kind::bulk_commit);
}

// A store reads and writes in one step here, so `.read` waits for no less.
Action wait_for_stores(Decoder& in) {
  in.take("read");
  return [left = static_cast<std::size_t>(in.literal())](Execution& execution) {
    for_each_lane(execution.lanes,
                  [&](unsigned lane) { execution.warp.bulk_stores[lane].complete(left); });
    execution.synchronize(Kind::bulk_wait);
  };
}

Action decode_cp(Decoder& in) {
  in.require_any({"async"});
  in.require_any({"bulk"});
  if (in.take("commit_group")) {
    return commit_stores;
  }
  if (in.take("wait_group")) {
    return wait_for_stores(in);
  }
  GlobalOperand global = {0};
  if (in.take("tensor")) {
    global.rank = in.require_any({"1d", "2d", "3d", "4d", "5d"})[0] - '0';
    in.take("tile");
  }
  const SpaceModifier to = in.take_space();
  const SpaceModifier from = in.take_space();
  if (to.space == Space::shared && from.space == Space::global) {
    return bulk_load(in, to, global);
  }
  if (to.space == Space::global && from.space == Space::shared) {
    return bulk_store(in, from, global);
  }
  in.unsupported();
}

}  // namespace

void add_bulk_copies(DecoderTable& table) {
  table["cp"] = decode_cp;
}

}  // namespace warpsmith::interp
