// Barriers, mbarriers and fences.
#include <fmt/core.h>

#include "interp/barriers.hpp"
#include "interp/findings.hpp"
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

using Kind = Synchronization::Kind;
using Meeting = Execution::Meeting;

// One host thread runs a cluster, so memory is sequentially consistent: every order is met.
void take_ordering(Decoder& in) {
  in.take_any({"relaxed", "acquire", "release", "acq_rel", "sc"});
  in.take_any({"cta", "cluster", "gpu", "sys"});
}

Action warp_barrier(Decoder& in) {
  in.require_any({"sync"});
  return [members = in.source(b32)](Execution& execution) {
    if (execution.gather(execution.row(members), Meeting::at_any_like_it)) {
      execution.synchronize(Kind::warp);
    }
  };
}

Action cluster_barrier(Decoder& in) {
  take_ordering(in);
  return in.require_any({"arrive", "wait"}) == "wait" ? wait_at_cluster_barrier
                                                      : arrive_at_cluster_barrier;
}

Action decode_barrier(Decoder& in) {
  in.take("aligned");
  if (in.take("warp")) {
    return warp_barrier(in);
  }
  if (in.take("cluster")) {
    return cluster_barrier(in);
  }
  in.take("cta");
  const bool waits = in.require_any({"sync", "arrive"}) == "sync";
  const Slot number = in.source(u32);
  const Slot threads = in.has_operand() ? in.source(u32) : Slot::zero;
  return [=](Execution& execution) {
    const unsigned lane = execution.first_lane();
    if (execution.gather_warp(Meeting::at_any_like_it)) {
      arrive_at_block_barrier(execution, extended(execution.row(number)[lane], u32),
                              extended(execution.row(threads)[lane], u32), waits);
    }
  };
}

Action decode_fence(Decoder& in) {
  const bool is_proxy = in.take("proxy");
  if (is_proxy) {
    in.require_any({"async"});
    in.take_space();
  } else {
    in.take("mbarrier_init");
    take_ordering(in);
  }
  return [is_proxy](Execution& execution) {
    execution.synchronize(is_proxy ? Kind::proxy_fence : Kind::fence);
  };
}

// Runs `act(execution, lane, full address)` for each lane.
template <class F>
Action on_mbarrier(AddressOperand address, F act) {
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      act(execution, lane,
          locate_mbarrier(execution.cluster, execution.site(lane), address.in.space,
                          address.value(execution, lane), address.in.may_be_remote));
    });
  };
}

std::int64_t count_in(const Execution& execution, Slot slot, unsigned lane) {
  return static_cast<std::uint32_t>(execution.row(slot)[lane]);
}

Action mbarrier_init(Decoder& in, SpaceModifier space) {
  const AddressOperand address = in.address(space);
  const Slot count = in.source(u32);
  return on_mbarrier(address, [count](Execution& execution, unsigned lane, std::uint32_t at) {
    const std::int64_t expected = count_in(execution, count, lane);
    if (expected < 1 || expected > max_mbarrier_count) {
      report(execution.cluster, execution.site(lane), "barrier",
             fmt::format("an mbarrier expects 1 to {} arrivals, not {}", max_mbarrier_count,
                         expected));
    }
    execution.cluster.mbarriers[at] = {.expected = expected, .pending = expected};
    execution.cluster.synchronize({execution.site(lane), Kind::mbarrier_init, at});
  });
}

Action mbarrier_inval(Decoder& in, SpaceModifier space) {
  return on_mbarrier(in.address(space),
                     [](Execution& execution, unsigned /*lane*/, std::uint32_t at) {
                       execution.cluster.mbarriers.erase(at);
                     });
}

// An arrival's state is the number of the phase that it arrived in.
Action mbarrier_update(Decoder& in, SpaceModifier space) {
  const bool arrives = in.take("arrive");
  const bool expects = in.take("expect_tx");
  if (!arrives && !expects) {
    in.unsupported();
  }
  const Slot state = arrives ? in.destination(b64) : Slot::sink;
  const AddressOperand address = in.address(space);
  const Slot bytes = expects ? in.source(u32) : Slot::zero;
  Slot count = arrives ? Slot::one : Slot::zero;
  if (!expects && in.has_operand()) {
    count = in.source(u32);
  }
  return on_mbarrier(address, [=](Execution& execution, unsigned lane, std::uint32_t at) {
    const std::uint64_t phase = mbarrier_at(execution.cluster, execution.site(lane), at).phase;
    update_mbarrier(execution.cluster, execution.site(lane), at, count_in(execution, count, lane),
                    count_in(execution, bytes, lane));
    execution.row(state)[lane] = phase;
  });
}

// A wait that would fail sleeps instead, until the phase ends or the scheduler times it out.
Action mbarrier_wait(Decoder& in, SpaceModifier space) {
  const bool is_by_parity = in.take("parity");
  const Slot result = in.destination(pred);
  const AddressOperand address = in.address(space);
  const Slot awaited = in.source(is_by_parity ? u32 : b64);
  if (in.has_operand()) {
    in.source(u32);  // A hint of how long to sleep.
  }
  return on_mbarrier(address, [=](Execution& execution, unsigned lane, std::uint32_t at) {
    const std::uint64_t phase = mbarrier_at(execution.cluster, execution.site(lane), at).phase;
    const bool is_over = phase % 2 != execution.row(awaited)[lane] % 2;
    const bool has_timed_out = (execution.warp.timed_out & lane_bit(lane)) != 0;
    execution.warp.timed_out &= ~lane_bit(lane);
    if (!is_over && !has_timed_out) {
      execution.wait(lane_bit(lane), {Wait::On::mbarrier, at});
      return;
    }
    execution.row(result)[lane] = is_over ? 1 : 0;
    if (is_over) {
      execution.cluster.synchronize({execution.site(lane), Kind::mbarrier_wait, at});
    }
  });
}

Action decode_mbarrier(Decoder& in) {
  in.require_any({"b64"});
  take_ordering(in);
  const SpaceModifier space = in.take_space();
  if (in.take("init")) {
    return mbarrier_init(in, space);
  }
  if (in.take("inval")) {
    return mbarrier_inval(in, space);
  }
  const bool waits = !in.take_any({"try_wait", "test_wait"}).empty();
  return waits ? mbarrier_wait(in, space) : mbarrier_update(in, space);
}

// Launches run one after the other, so the grid before this one has ended.
Action decode_griddepcontrol(Decoder& in) {
  in.require_any({"wait", "launch_dependents"});
  return [](Execution& /*execution*/) {
  };
}

// Registers are not scarce here.
Action decode_setmaxnreg(Decoder& in) {
  in.require_any({"inc", "dec"});
  for (const char* modifier : {"sync", "aligned", "u32"}) {
    in.require_any({modifier});
  }
  in.literal();
  return [](Execution& execution) {
    execution.gather_warp();
  };
}

}  // namespace

void add_synchronization(DecoderTable& table) {
  table["bar"] = decode_barrier;
  table["barrier"] = decode_barrier;
  table["fence"] = decode_fence;
  table["mbarrier"] = decode_mbarrier;
  table["griddepcontrol"] = decode_griddepcontrol;
  table["setmaxnreg"] = decode_setmaxnreg;
}

}  // namespace warpsmith::interp
