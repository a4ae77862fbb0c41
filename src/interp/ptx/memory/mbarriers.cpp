// The mbarrier instructions. An arrival's token has the phase in its low half, and in its high half
// the arrivals that were pending.
#include "interp/machine/barriers.hpp"
#include "interp/ptx/memory/memory_operands.hpp"

namespace warpsmith::interp {
namespace {

// Runs `act(execution, access)` for each set of lanes that name the same mbarrier.
template <class F>
Action on_mbarrier(AddressOperand address, F act) {
  return [=](Execution& execution) {
    const Row bases = execution.row(address.base);
    for_each_alike(
        execution.lanes, [&](unsigned lane) { return bases[lane]; },
        [&](LaneMask lanes) {
          act(execution, mbarrier_access(execution.site_of(lanes), address.in.space,
                                         address.value(execution, first_lane(lanes)),
                                         address.in.may_be_remote));
        });
  };
}

Action decode_init(Decoder& in, SpaceModifier space) {
  const AddressOperand address = in.address(space);
  return on_mbarrier(address, [count = in.source(u32)](Execution& execution, const Access& access) {
    init_mbarrier(execution.cluster, access, execution.word(count, first_lane(access.site.lanes)));
  });
}

Action decode_inval(Decoder& in, SpaceModifier space) {
  return on_mbarrier(in.address(space), [](Execution& execution, const Access& access) {
    execution.cluster.mbarriers.erase(use_mbarrier(execution.cluster, access));
  });
}

// Even a relaxed operation releases the asynchronous reads that its thread has waited for.
Clock released_by(Execution& execution, LaneMask lanes, bool is_relaxed) {
  Clock known = execution.warp.clocks.release(lanes);
  if (!is_relaxed) {
    return known;
  }
  Clock released = known.published(Mark::block_fence);
  released.join(known.marked(Mark::none, Agent::product));
  released.join(known.marked(Mark::none, Agent::tensor_core));
  released.join(known.marked(Mark::none, Agent::bulk_read));
  released.join(known.marked(Mark::none, Agent::previous_launch));
  released.join(known.elapsed());
  return released;
}

struct Update {
  bool is_relaxed = false;
  bool drops = false;
  bool must_not_complete = false;
  std::int64_t sign_of_bytes = 1;
  Slot token = Slot::sink;
  Slot arrivals = Slot::zero;
  Slot bytes = Slot::zero;

  void operator()(Execution& execution, const Access& access) const {
    Cluster& cluster = execution.cluster;
    const std::uint32_t address = use_mbarrier(cluster, access);
    Clock released = released_by(execution, access.site.lanes, is_relaxed);
    for_each_lane(access.site.lanes, [&](unsigned lane) {
      Mbarrier& barrier = mbarrier_at(cluster, access.site, address);
      const std::uint64_t phase = barrier.phase;
      const std::uint64_t state =
          static_cast<std::uint32_t>(phase) | static_cast<std::uint64_t>(barrier.pending) << 32U;
      barrier.expected -= drops ? execution.word(arrivals, lane) : 0;
      update_mbarrier(cluster, execution.site(lane), address,
                      {execution.word(arrivals, lane), sign_of_bytes * execution.word(bytes, lane),
                       std::exchange(released, {})});
      if (must_not_complete && barrier.phase != phase) {
        stop(cluster, execution.site(lane),
             {FindingKind::barrier, "this .noComplete arrival completes the phase",
              "leave out .noComplete, or raise the mbarrier's count"});
      }
      execution.row(token)[lane] = state;
    });
  }
};

Action decode_update(Decoder& in, SpaceModifier space, bool is_relaxed) {
  const std::string_view arrival = in.take_any({"arrive", "arrive_drop"});
  const std::string_view transfer = in.take_any({"expect_tx", "complete_tx"});
  if (arrival.empty() && transfer.empty()) {
    in.unsupported();
  }
  Update update = {is_relaxed || arrival.empty(), arrival == "arrive_drop", in.take("noComplete"),
                   transfer == "complete_tx" ? -1 : 1};
  if (!arrival.empty()) {
    update.token = in.destination(b64);
    update.arrivals = Slot::one;
  }
  const AddressOperand address = in.address(space);
  if (in.has_operand()) {
    (transfer.empty() ? update.arrivals : update.bytes) = in.source(u32);
  }
  return on_mbarrier(address, update);
}

// A wait that would fail blocks instead, until the phase completes or the scheduler times it out.
Action decode_wait(Decoder& in, SpaceModifier space) {
  const bool is_by_parity = in.take("parity");
  const Slot result = in.destination(pred);
  const AddressOperand address = in.address(space);
  const Slot awaited = in.source(is_by_parity ? u32 : b64);
  if (in.has_operand()) {
    in.source(u32);  // A hint of how long to sleep.
  }
  return on_mbarrier(address, [=](Execution& execution, const Access& access) {
    Warp& warp = execution.warp;
    const LaneMask lanes = access.site.lanes;
    const std::uint32_t at = use_mbarrier(execution.cluster, access);
    const Mbarrier& barrier = mbarrier_at(execution.cluster, access.site, at);
    const LaneMask passed = lanes_with(lanes, [&](unsigned lane) {
      return barrier.phase % 2 != execution.word(awaited, lane) % 2;
    });
    execution.wait(lanes & ~passed & ~warp.timed_out, {Wait::On::mbarrier, at});
    warp.timed_out &= ~lanes;
    // On a GPU the wait can give up, so it orders nothing unless the kernel looks at its result.
    if (passed != 0 && instruction_of(execution).has_reader) {
      warp.clocks.acquire(passed, barrier.completed);
      note_passed_wait(execution, at, barrier.phase);
    }
    for_each_lane(lanes & execution.lanes,
                  [&](unsigned lane) { execution.row(result)[lane] = passed >> lane & 1U; });
  });
}

Action decode_mbarrier(Decoder& in) {
  in.require_any({"b64"});
  if (in.take("pending_count")) {
    const Slot count = in.destination(u32);
    return for_lanes([](Bits token) { return token >> 32U; }, count, in.source(b64));
  }
  const bool is_relaxed = in.take("relaxed");
  take_ordering(in, Strength::block);
  const SpaceModifier space = in.take_space();
  if (in.take("init")) {
    return decode_init(in, space);
  }
  if (in.take("inval")) {
    return decode_inval(in, space);
  }
  const bool waits = !in.take_any({"try_wait", "test_wait"}).empty();
  return waits ? decode_wait(in, space) : decode_update(in, space, is_relaxed);
}

}  // namespace

void add_mbarriers(DecoderTable& table) {
  table["mbarrier"] = decode_mbarrier;
}

}  // namespace warpsmith::interp
