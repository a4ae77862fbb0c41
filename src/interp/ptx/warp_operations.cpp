// Instructions that exchange values between the lanes of a warp.
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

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
  in.require_any({"sync"});
  in.require_any({"b32"});
  const char mode = in.require_any({"up", "down", "bfly", "idx"})[0];
  const std::pair<Slot, Slot> results = in.destination_pair(b32);
  const Slot a = in.source(b32);
  const Slot b = in.source(b32);
  const Slot c = in.source(b32);
  const Slot members = in.source(b32);
  return [=](Execution& execution) {
    if (!execution.gather(execution.row(members))) {
      return;
    }
    const Row values = execution.row(a);
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const std::optional<unsigned> source = shuffle_source(
          mode, static_cast<int>(lane), execution.row(b)[lane], execution.row(c)[lane]);
      execution.row(results.first)[lane] = values[source.value_or(lane)];
      execution.row(results.second)[lane] = source ? 1 : 0;
    });
  };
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
  in.require_any({"sync"});
  const std::string_view mode = in.require_any({"all", "any", "uni", "ballot"});
  const Type type = mode == "ballot" ? b32 : pred;
  in.require_any({to_string(type)});
  const Slot d = in.destination(type);
  const Predicate a = in.predicate();
  const Slot members = in.source(b32);
  return [=](Execution& execution) {
    execution.gather(execution.row(members));
    const LaneMask in_favour = execution.warp.lanes_where(a);
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const LaneMask voters = execution.lanes & static_cast<LaneMask>(execution.row(members)[lane]);
      execution.row(d)[lane] = vote_result(mode, voters, in_favour & voters);
    });
  };
}

// An H100 elects the lowest lane.
Action decode_elect(Decoder& in) {
  in.require_any({"sync"});
  const std::pair<Slot, Slot> results = in.destination_pair(b32);
  const Slot members = in.source(b32);
  return [=](Execution& execution) {
    execution.gather(execution.row(members));
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const LaneMask voters = execution.lanes & static_cast<LaneMask>(execution.row(members)[lane]);
      const auto leader = static_cast<unsigned>(std::countr_zero(voters));
      execution.row(results.first)[lane] = leader;
      execution.row(results.second)[lane] = lane == leader ? 1 : 0;
    });
  };
}

}  // namespace

void add_warp_operations(DecoderTable& table) {
  table["shfl"] = decode_shfl;
  table["vote"] = decode_vote;
  table["elect"] = decode_elect;
}

}  // namespace warpsmith::interp
