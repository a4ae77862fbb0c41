// Barriers and fences.
#include "interp/machine/barriers.hpp"
#include "interp/ptx/memory/memory_operands.hpp"

namespace warpsmith::interp {
namespace {

using Meeting = Execution::Meeting;

Action warp_barrier(Decoder& in) {
  in.require_any({"sync"});
  return [members = in.source(b32)](Execution& execution) {
    execution.gather(execution.row(members), Meeting::at_any_like_it);
  };
}

Action cluster_barrier(Decoder& in) {
  const bool is_relaxed = in.take_any({"relaxed", "release", "acquire"}) == "relaxed";
  if (in.require_any({"arrive", "wait"}) == "wait") {
    return wait_at_cluster_barrier;
  }
  return [is_relaxed](Execution& execution) {
    arrive_at_cluster_barrier(execution, is_relaxed);
  };
}

Action counting_barrier(Decoder& in) {
  const std::string_view mode = in.require_any({"popc", "and", "or"});
  const Slot result = in.destination(in.take_type([](Type t) { return t == u32 || t == pred; }));
  const Slot number = in.source(u32);
  const Slot threads = in.next_is_predicate() ? Slot::zero : in.source(u32);
  const Predicate vote = in.predicate();
  const auto tally = [mode](std::uint32_t voters, std::uint32_t in_favour) -> std::uint64_t {
    if (mode == "popc") {
      return in_favour;
    }
    const std::uint32_t needed = mode == "and" ? voters : 1;
    return in_favour >= needed ? 1 : 0;
  };
  return [=](Execution& execution) {
    if (execution.gather_warp()) {
      const unsigned lane = first_lane(execution.lanes);
      execution.warp.tally = tally;
      execution.warp.tally_slot = result;
      arrive_at_block_barrier(execution,
                              {execution.word(number, lane), execution.word(threads, lane), true,
                               execution.warp.lanes_where(vote)});
    }
  };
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
  if (in.take("red")) {
    return counting_barrier(in);
  }
  const bool waits = in.require_any({"sync", "arrive"}) == "sync";
  const Slot number = in.source(u32);
  const Slot threads = in.has_operand() ? in.source(u32) : Slot::zero;
  return [=](Execution& execution) {
    const unsigned lane = first_lane(execution.lanes);
    if (execution.gather_warp(Meeting::at_any_like_it)) {
      arrive_at_block_barrier(execution,
                              {execution.word(number, lane), execution.word(threads, lane), waits});
    }
  };
}

// Only the async proxy is modelled as separate from the generic proxy.
Action decode_proxy_fence(Decoder& in) {
  const std::string_view proxy =
      in.require_any({"async", "async::generic", "alias", "tensormap::generic"});
  const Space space = in.take_space().space;
  take_ordering(in, Strength::device);
  in.take_any({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  if (in.has_operand()) {
    in.address({});
    in.literal();
  }
  return proxy.starts_with("async") && space != Space::global ? proxy_fence : do_nothing;
}

Action decode_fence(Decoder& in) {
  if (in.take("proxy")) {
    return decode_proxy_fence(in);
  }
  const bool only_acquires = in.take("acquire");
  const Strength scope = take_ordering(in, Strength::device).strength;
  in.take_any({"gl", "sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  if (in.take("mbarrier_init")) {
    return barrier_init_fence;
  }
  if (only_acquires) {
    return do_nothing;  // The preceding strong read has already acquired.
  }
  return [scope](Execution& execution) {
    fence(execution, scope);
  };
}

// Launches run one after the other, so the grid before this one has ended.
Action decode_griddepcontrol(Decoder& in) {
  in.require_any({"wait", "launch_dependents"});
  return do_nothing;
}

// The CPU device does not limit registers, so this only synchronizes the warp.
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
  table["membar"] = decode_fence;
  table["griddepcontrol"] = decode_griddepcontrol;
  table["setmaxnreg"] = decode_setmaxnreg;
}

}  // namespace warpsmith::interp
