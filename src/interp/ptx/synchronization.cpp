// Barriers and fences.
#include "interp/machine/barriers.hpp"
#include "interp/ptx/convergence.hpp"
#include "interp/ptx/memory/memory_operands.hpp"
#include "interp/ptx/register_pool.hpp"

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
  const bool waits = in.require_any({"arrive", "wait"}) == "wait";
  return [=, is_aligned = in.facts().is_aligned](Execution& execution) {
    if (is_aligned && !execution.gather_warp(Meeting::at_any_like_it)) {
      return;
    }
    if (waits) {
      wait_at_cluster_barrier(execution);
    } else {
      arrive_at_cluster_barrier(execution, is_relaxed);
    }
  };
}

void arrive(Execution& execution, BarrierArrival arrival) {
  arrival.is_aligned = instruction_of(execution).is_aligned;
  if (arrival.is_aligned && arrival.threads == 0) {
    state_of(execution.warp).last_barrier = execution.step;
  }
  arrive_at_block_barrier(execution, arrival);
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
      arrive(execution, {.barrier = execution.word(number, lane),
                         .threads = execution.word(threads, lane),
                         .waits = true,
                         .in_favour = execution.warp.lanes_where(vote)});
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
      arrive(execution, {execution.word(number, lane), execution.word(threads, lane), waits});
    }
  };
}

// The alias proxy is not modelled as separate from the generic proxy.
Action decode_proxy_fence(Decoder& in) {
  const std::string_view proxy =
      in.require_any({"async", "async::generic", "alias", "tensormap::generic"});
  const Space space = in.take_space().space;
  const bool acquires = in.has("acquire");
  const Ordering ordering = take_ordering(in, Strength::device);
  // This form is a release fence too, for use before a relaxed barrier.
  const bool releases = proxy == "async::generic" && ordering.releases;
  in.take_any({"sync_restrict::shared::cta", "sync_restrict::shared::cluster"});
  if (in.has_operand()) {
    in.address({});
    in.literal();
  }
  std::vector<Mark> marks;
  if (proxy.starts_with("async") && space != Space::global) {
    marks.push_back(Mark::shared_proxy_fence);
  }
  if (proxy.starts_with("async") && space != Space::shared) {
    marks.push_back(Mark::global_proxy_fence);
  }
  if (proxy.starts_with("tensormap")) {
    marks.push_back(acquires ? Mark::map_acquire : Mark::map_release);
  }
  return [=](Execution& execution) {
    for (const Mark mark : marks) {
      execution.warp.clocks.mark(execution.lanes, mark);
    }
    if (releases) {
      fence(execution, ordering.strength);
    }
  };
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

// The launch before this one has in fact ended, so the wait only orders accesses.
Action decode_griddepcontrol(Decoder& in) {
  if (in.require_any({"wait", "launch_dependents"}) != "wait") {
    return do_nothing;
  }
  return [](Execution& execution) {
    if (execution.cluster.grid.launch.previous != nullptr) {
      execution.warp.clocks.acquire(execution.lanes, Clock(end_of_previous_launch));
    }
  };
}

Action decode_setmaxnreg(Decoder& in) {
  const bool is_increase = in.require_any({"inc", "dec"}) == "inc";
  for (const char* modifier : {"sync", "aligned", "u32"}) {
    in.require_any({modifier});
  }
  const auto count = static_cast<std::uint32_t>(in.literal());
  in.program().most_registers_asked = std::max(in.program().most_registers_asked, count);
  return [=](Execution& execution) {
    if (gather_whole_warp(execution)) {
      change_registers(execution, is_increase, count);
    }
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
