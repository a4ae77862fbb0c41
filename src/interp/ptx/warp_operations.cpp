// Instructions that exchange values between the lanes of a warp.
#include "interp/ptx/arithmetic/float_extremum.hpp"
#include "interp/ptx/memory/memory_operands.hpp"

namespace warpsmith::interp {
namespace {

// The member lanes may meet at different copies of the instruction. This executes the other copies
// for their lanes, and returns the lanes that are at this one.
LaneMask serve_other_copies(Execution& execution) {
  Warp& warp = execution.warp;
  const auto step_of = [&](unsigned lane) {
    return warp.next_step[lane];
  };
  const LaneMask here =
      lanes_with(execution.lanes, [&](unsigned lane) { return step_of(lane) == execution.step; });
  for_each_alike(execution.lanes & ~here, step_of, [&](LaneMask lanes) {
    Execution there(execution.cluster, warp, step_of(first_lane(lanes)), lanes);
    there.met = execution.lanes;
    execution.cluster.program.steps[there.step].action(there);
  });
  return here;
}

// Only the first result can be undefined. The second is a predicate.
void set_undefined_result(Execution& execution, LaneMask lanes, Undefined value) {
  for (const RegisterUse& operand : instruction_of(execution).registers) {
    if (operand.is_written) {
      values_of(execution).set_undefined(operand.slot, lanes, std::exchange(value, {}));
    }
  }
}

void make_offers(Execution& execution, Slot offer) {
  WarpState& state = state_of(execution.warp);
  const Row& values = execution.row(offer);
  for_each_lane(execution.lanes, [&](unsigned lane) { state.offered[lane] = values[lane]; });
  state.undefined_offers = state.undefined_offers.in(~execution.lanes)
                               .joined(state.values.undefined_in(offer).in(execution.lanes));
}

// Takes the member mask. Each lane stores its value in `WarpState::offered` and waits for its
// members. Then `take(execution, lane, members)` computes the lane's result from those values, and
// returns the lanes that it depends on.
template <class Take>
Action collective(Decoder& in, bool has_mask, Slot offer, Take take) {
  const Slot mask = has_mask ? in.source(b32) : Slot::sink;
  in.facts().flow = Flow::mixes;
  return [=](Execution& execution) {
    LaneMask here = execution.lanes;
    if (execution.met == 0) {
      make_offers(execution, offer);
      if (has_mask && execution.gather(execution.row(mask), Execution::Meeting::at_any_like_it)) {
        here = serve_other_copies(execution);
      }
      here &= execution.lanes;
      execution.met = execution.lanes;
    }
    const Undefined& offers = state_of(execution.warp).undefined_offers;
    Undefined spread = offers.in(0);
    Undefined absent = {0, execution.step, Cause::absent_lane};
    for_each_lane(here, [&](unsigned lane) {
      const LaneMask members = execution.met & (has_mask ? execution.word(mask, lane) : all_lanes);
      const LaneMask sources = take(execution, lane, members);
      spread.lanes |= (sources & offers.lanes) != 0 ? lane_bit(lane) : 0;
      absent.lanes |= (sources & ~members) != 0 ? lane_bit(lane) : 0;
    });
    set_undefined_result(execution, here, spread.joined(absent));
  };
}

// The lane to read, by the manual's rule for `shfl.sync`. Empty if it is out of range.
std::optional<unsigned> shuffle_source(char mode, int lane, std::uint64_t b, std::uint64_t c) {
  const auto operand = static_cast<int>(b % warp_size);
  const auto segment = static_cast<int>((c >> 8U) % warp_size);
  const int first = lane & segment;
  const int bound = first | (static_cast<int>(c % warp_size) & ~segment);
  int source = first | (operand & ~segment);
  if (mode == 'u' || mode == 'd') {
    source = mode == 'u' ? lane - operand : lane + operand;
  } else if (mode == 'b') {
    source = lane ^ operand;
  }
  const bool is_in_range = mode == 'u' ? source >= bound : source <= bound;
  return is_in_range ? std::optional(static_cast<unsigned>(source)) : std::nullopt;
}

Action decode_shfl(Decoder& in) {
  const bool has_mask = in.take("sync");
  in.require_any({"b32"});
  const char mode = in.require_any({"up", "down", "bfly", "idx"})[0];
  const std::pair<Slot, Slot> results = in.destination_pair(b32);
  const Slot a = in.source(b32);
  const Slot b = in.source(b32);
  const Slot c = in.source(b32);
  return collective(in, has_mask, a, [=](Execution& execution, unsigned lane, LaneMask members) {
    const std::optional<unsigned> source = shuffle_source(
        mode, static_cast<int>(lane), execution.row(b)[lane], execution.row(c)[lane]);
    const unsigned from = source.value_or(lane);
    execution.row(results.first)[lane] = (members & lane_bit(from)) != 0
                                             ? state_of(execution.warp).offered[from]
                                             : execution.row(a)[from];
    execution.row(results.second)[lane] = source ? 1 : 0;
    return lane_bit(from);
  });
}

std::uint64_t vote_result(std::string_view mode, LaneMask voters, LaneMask in_favour) {
  if (mode == "ballot") {
    return in_favour;
  }
  if (mode == "any") {
    return in_favour != 0 ? 1 : 0;
  }
  return in_favour == voters || (mode == "uni" && in_favour == 0) ? 1 : 0;
}

Action decode_vote(Decoder& in) {
  const bool has_mask = in.take("sync");
  const std::string_view mode = in.require_any({"all", "any", "uni", "ballot"});
  const Type type = mode == "ballot" ? b32 : pred;
  in.require_any({to_string(type)});
  const Slot d = in.destination(type);
  const Predicate a = in.predicate();
  return collective(in, has_mask, a.slot,
                    [=](Execution& execution, unsigned lane, LaneMask members) {
                      const LaneMask in_favour = lanes_with(members, [&](unsigned other) {
                        return is_true(state_of(execution.warp).offered[other], a);
                      });
                      execution.row(d)[lane] = vote_result(mode, members, in_favour);
                      return members;
                    });
}

Action decode_match(Decoder& in) {
  in.require_any({"sync"});
  const bool needs_all = in.require_any({"any", "all"}) == "all";
  const Type type = in.take_type([](Type t) { return t == b32 || t == b64; });
  const std::pair<Slot, Slot> results = in.destination_pair(b32);
  return collective(
      in, true, in.source(type), [=](Execution& execution, unsigned lane, LaneMask members) {
        const Row& offered = state_of(execution.warp).offered;
        const LaneMask alike = lanes_with(members, [&](unsigned other) {
          return extended(offered[other] ^ offered[lane], type) == 0;
        });
        execution.row(results.first)[lane] = needs_all && alike != members ? 0 : alike;
        execution.row(results.second)[lane] = alike == members ? 1 : 0;
        return members;
      });
}

// `combine` folds each member's value into a result that starts as `first(own value)`.
template <class First, class Combine>
Action warp_reduction(Decoder& in, Type type, First first, Combine combine) {
  const Slot d = in.destination(type);
  return collective(
      in, true, in.source(type), [=](Execution& execution, unsigned lane, LaneMask members) {
        const Row& offered = state_of(execution.warp).offered;
        Bits result = first(offered[lane]);
        for_each_lane(members & ~lane_bit(lane),
                      [&](unsigned other) { result = combine(result, offered[other]); });
        execution.row(d)[lane] = result;
        return members;
      });
}

Action float_reduction(Decoder& in) {
  const bool is_min = in.require_any({"min", "max"}) == "min";
  const FloatExtremum extremum = {f32_format, is_min, false, in.take("NaN"), false};
  const auto combine = [=, kept = low_bits(in.take("abs") ? 31 : 32)](Bits a, Bits b) {
    return extremum(a & kept, b & kept);
  };
  return warp_reduction(in, f32, [=](Bits a) { return combine(a, a); }, combine);
}

Action decode_redux(Decoder& in) {
  in.require_any({"sync"});
  if (in.take("f32")) {
    return float_reduction(in);
  }
  const std::optional<AtomicOperation::Kind> kind = take_atomic_kind(in);
  if (!kind) {
    in.unsupported();
  }
  const AtomicOperation reduction = {
      *kind, in.take_type([](Type t) { return t == b32 || is_integer32(t); })};
  return warp_reduction(in, reduction.type, std::identity(),
                        [=](Bits a, Bits b) { return reduction.apply(a, b); });
}

// An H100 elects the lowest lane.
Action decode_elect(Decoder& in) {
  in.require_any({"sync"});
  const std::pair<Slot, Slot> results = in.destination_pair(b32);
  return collective(in, true, Slot::zero,
                    [=](Execution& execution, unsigned lane, LaneMask members) {
                      execution.row(results.first)[lane] = first_lane(members);
                      execution.row(results.second)[lane] = lane == first_lane(members) ? 1 : 0;
                      return LaneMask{0};
                    });
}

Action decode_activemask(Decoder& in) {
  in.require_any({"b32"});
  return [d = in.destination(b32)](Execution& execution) {
    for_each_lane(execution.lanes,
                  [&](unsigned lane) { execution.row(d)[lane] = execution.lanes; });
  };
}

}  // namespace

void add_warp_operations(DecoderTable& table) {
  table["shfl"] = decode_shfl;
  table["vote"] = decode_vote;
  table["match"] = decode_match;
  table["redux"] = decode_redux;
  table["elect"] = decode_elect;
  table["activemask"] = decode_activemask;
}

}  // namespace warpsmith::interp
