// Branches, calls and the stack.
#include <algorithm>

#include <fmt/core.h>

#include "interp/ptx/calls.hpp"
#include "interp/ptx/convergence.hpp"
#include "interp/ptx/lanes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

Action decode_bra(Decoder& in) {
  in.take("uni");
  return [target = in.label()](Execution& execution) {
    execution.warp.go_to(target, execution.lanes);
    execution.lanes = 0;
  };
}

Action decode_brx(Decoder& in) {
  in.require_any({"idx"});
  in.take("uni");
  const Slot index = in.source(u32);
  return [index, targets = in.label_list()](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const std::uint32_t chosen = execution.word(index, lane);
      if (chosen >= targets.size()) {
        stop(execution.cluster, execution.site(lane),
             {FindingKind::out_of_bounds,
              fmt::format("the branch index is {}, but the list has only {}", chosen,
                          count_of(targets.size(), "target")),
              "clamp the index, or branch away first if it is too large"});
      }
      execution.warp.next_step[lane] = targets[chosen];
    });
    execution.lanes = 0;
  };
}

Action decode_call(Decoder& in) {
  in.take("uni");
  const auto list = [&](bool is_written) {
    return in.next_is(ptx::Kind::list) ? in.passed_list(is_written) : std::vector<Passed>();
  };
  std::vector<Passed> results = list(true);
  const Slot function = in.source(u64);
  std::vector<Passed> arguments = list(false);
  if (in.has_operand()) {
    in.skip_operand();
  }
  in.facts().call = Call{function, std::move(arguments), std::move(results)};
  return [](Execution& execution) {
    const Call& made = *instruction_of(execution).call;
    for_each_lane(execution.lanes, [&](unsigned lane) {
      call(execution, lane, execution.row(made.function)[lane], made.arguments, made.results);
    });
    execution.lanes = 0;
  };
}

Action decode_ret(Decoder& in) {
  in.take("uni");
  return return_or_exit;
}

Action decode_trap(Decoder& /*in*/) {
  return [](Execution& execution) {
    stop(execution.cluster, execution.site(),
         {FindingKind::trap, "the kernel trapped",
          "trace this thread (--trace) to see what led here"});
  };
}

// A thread sleeps only while it waits for another, so the other threads run next.
Action decode_nanosleep(Decoder& in) {
  in.require_any({"u32"});
  return [time = in.source(u32)](Execution& execution) {
    constexpr std::uint32_t longest = 1'000'000;
    execution.cluster.time_slept +=
        std::min(execution.word(time, first_lane(execution.lanes)), longest);
    execution.ends_turn = true;
  };
}

Action decode_pmevent(Decoder& in) {
  in.take("mask");
  in.literal();
  return do_nothing;
}

Type take_address_type(Decoder& in) {
  return in.take_type([](Type type) { return type == u32 || type == u64; });
}

Action decode_alloca(Decoder& in) {
  const Type type = take_address_type(in);
  const Slot address = in.destination(type);
  const Slot size = in.source(type);
  const auto alignment =
      static_cast<std::uint64_t>(std::max<std::int64_t>(in.has_operand() ? in.literal() : 0, 8));
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      execution.row(address)[lane] =
          allocate_local(execution, lane, extended(execution.row(size)[lane], type), alignment);
    });
  };
}

Action decode_stacksave(Decoder& in) {
  return [top = in.destination(take_address_type(in))](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      execution.row(top)[lane] = execution.warp.stack(lane).bytes.size();
    });
  };
}

Action decode_stackrestore(Decoder& in) {
  return [top = in.source(take_address_type(in))](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      std::vector<std::byte>& stack = execution.warp.stack(lane).bytes;
      if (execution.word(top, lane) > stack.size()) {
        stop(execution.cluster, execution.site(lane),
             {FindingKind::out_of_bounds,
              "this restores the stack pointer to memory that has already been released",
              "pass a value that stacksave returned in the same function call"});
      }
      stack.resize(execution.word(top, lane));
    });
  };
}

}  // namespace

void add_control_flow(DecoderTable& table) {
  table["bra"] = decode_bra;
  table["brx"] = decode_brx;
  table["call"] = decode_call;
  table["ret"] = decode_ret;
  table["exit"] = [](Decoder& /*in*/) -> Action {
    return exit_threads;
  };
  table["trap"] = decode_trap;
  table["brkpt"] = decode_trap;
  table["nanosleep"] = decode_nanosleep;
  table["pmevent"] = decode_pmevent;
  table["alloca"] = decode_alloca;
  table["stacksave"] = decode_stacksave;
  table["stackrestore"] = decode_stackrestore;
}

}  // namespace warpsmith::interp
