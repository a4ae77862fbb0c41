// Chooses the decoder of a `tcgen05` instruction, and has those that wait for the others.
#include <optional>
#include <vector>

#include "interp/machine/barriers.hpp"
#include "interp/ptx/matrix/matrix_operands.hpp"
#include "interp/ptx/memory/copies.hpp"
#include "interp/ptx/tcgen05/decoders.hpp"
#include "interp/ptx/tcgen05/hazards.hpp"
#include "interp/ptx/tcgen05/issue.hpp"
#include "interp/ptx/tcgen05/loads_in_flight.hpp"

namespace warpsmith::interp {
namespace {

Action decode_wait_for_loads(Decoder& in) {
  require_warp_wide(in);
  return [](Execution& execution) {
    if (gather_whole_warp(execution)) {
      finish_tensor_loads(execution, state_of(execution.warp).tensor_work.last_load);
    }
  };
}

Action decode_wait_for_stores(Decoder& in) {
  require_warp_wide(in);
  return [](Execution& execution) {
    if (gather_whole_warp(execution)) {
      const Epoch done =
          completion_of(start_warp_wide(execution), Agent::tensor_store, execution.warp.index);
      execution.warp.clocks.acquire(all_lanes, Clock(done));
    }
  };
}

struct Commit {
  unsigned blocks;
  AddressOperand mbarrier;
  std::optional<Slot> multicast;

  void operator()(Execution& execution) const {
    first_of_group(execution, blocks);
    for_each_lane(execution.lanes, [&](unsigned lane) { commit(execution, lane); });
  }

  void commit(Execution& execution, unsigned lane) const {
    Cluster& cluster = execution.cluster;
    Warp& warp = execution.warp;
    const Site site = execution.site(lane);
    const std::vector<std::uint32_t> targets = mbarriers(execution, lane);
    for (const std::uint32_t target : targets) {
      use_mbarrier(cluster, mbarrier_access(site, Space::shared, target, true));
    }
    Clock done(completion_of(warp.clocks.now(site.lanes), Agent::tensor_core, warp.index));
    done.join(state_of(warp).tensor_work.queued_behind[lane]);
    done.join(warp.clocks.release(site.lanes));
    // The commits of one thread arrive in order.
    const std::uint32_t thread = (warp.block * warp_size + warp.index) * warp_size + lane;
    for (const std::uint32_t target : targets) {
      signal_later(cluster, site, target, {1, 0, done}, thread);
    }
  }

  std::vector<std::uint32_t> mbarriers(Execution& execution, unsigned lane) const {
    const std::uint32_t named = full_shared_address(execution, mbarrier, lane);
    if (!multicast) {
      return {named};
    }
    const auto ranks = static_cast<std::uint16_t>(execution.word(*multicast, lane));
    check_multicast_mask(execution.cluster, execution.site(lane), ranks);
    std::vector<std::uint32_t> all;
    for_each_lane(ranks, [&](unsigned rank) { all.push_back(shared_address(rank, named)); });
    return all;
  }
};

Action decode_commit(Decoder& in) {
  in.require_any({"mbarrier::arrive::one"});
  in.require_any({"b64"});
  const bool is_multicast = !in.take_any({"multicast::cluster", "multicast::cluster::16b"}).empty();
  return Commit{take_cta_group(in), in.address(in.take_space()),
                is_multicast ? std::optional(in.source(b16)) : std::nullopt};
}

// Barriers order tensor memory without the two fences, which compilers leave out. With this one, a
// relaxed store to a flag does too.
Action decode_fence_before_sync(Decoder& /*in*/) {
  return [](Execution& execution) {
    WarpClocks& clocks = execution.warp.clocks;
    const Clock known = clocks.release(execution.lanes);
    Clock fenced;
    for (const Agent agent : {Agent::tensor_core, Agent::tensor_load, Agent::tensor_store}) {
      fenced.join(known.marked(Mark::block_fence, agent));
    }
    clocks.acquire(execution.lanes, std::move(fenced));
  };
}

Action decode_tcgen05(Decoder& in) {
  static const DecoderTable verbs = {
      {"alloc", decode_alloc},
      {"dealloc", decode_dealloc},
      {"relinquish_alloc_permit", decode_relinquish},
      {"ld", decode_tensor_load},
      {"st", decode_tensor_store},
      {"wait::ld", decode_wait_for_loads},
      {"wait::st", decode_wait_for_stores},
      {"cp", decode_tensor_copy},
      {"shift", decode_tensor_shift},
      {"mma", decode_tensor_mma},
      {"commit", decode_commit},
      {"fence::before_thread_sync", decode_fence_before_sync},
      {"fence::after_thread_sync", [](Decoder& /*in*/) -> Action { return do_nothing; }}};
  const std::string_view verb =
      in.take_if([](std::string_view word) { return verbs.contains(word); });
  if (verb.empty()) {
    in.unsupported();
  }
  return verbs.at(verb)(in);
}

}  // namespace

void add_tcgen05(DecoderTable& table) {
  table["tcgen05"] = decode_tcgen05;
}

}  // namespace warpsmith::interp
