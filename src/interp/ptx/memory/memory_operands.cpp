#include "interp/ptx/memory/memory_operands.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace warpsmith::interp {
namespace {

static_assert(std::endian::native == std::endian::little, "device memory is little-endian");

// A copy whose size the compiler knows is several times faster.
template <class F>
void with_host_type(std::size_t size, const F& act) {
  if (size == 4) {
    act(std::uint32_t{});
  } else if (size == 8) {
    act(std::uint64_t{});
  } else if (size == 2) {
    act(std::uint16_t{});
  } else {
    act(std::uint8_t{});
  }
}

bool is_progression(const Row& values, Bits step) {
  Bits differences = 0;
  Bits expected = values[0];
  for (const Bits value : values) {
    differences |= value ^ expected;
    expected += step;
  }
  return differences == 0;
}

}  // namespace

Registers::Registers(Type type, std::vector<Slot> slots) : type(type), slots(std::move(slots)) {
  if (type == b128) {
    this->type = b64;
    this->slots.push_back(this->slots[0] + 1);
  }
}

void Registers::read(const Execution& execution, LaneMask lanes, std::byte* to,
                     std::size_t stride) const {
  with_host_type(size_of(type), [&](auto value) {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const Row& row = execution.row(slots[i]);
      std::byte* next = to + i * sizeof value;
      for_each_lane_unrolled(lanes, [&](unsigned lane) {
        std::memcpy(next, &row[lane], sizeof value);
        next += stride;
      });
    }
  });
}

void Registers::write(const Execution& execution, LaneMask lanes, const std::byte* from,
                      std::size_t stride) const {
  with_host_type(size_of(type), [&](auto value) {
    const Bits sign = is_signed(type) ? Bits{1} << (8 * sizeof value - 1) : 0;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      Row& row = execution.row(slots[i]);
      const std::byte* next = from + i * sizeof value;
      for_each_lane_unrolled(lanes, [&](unsigned lane) {
        decltype(value) loaded = 0;
        std::memcpy(&loaded, next, sizeof loaded);
        row[lane] = (loaded ^ sign) - sign;
        next += stride;
      });
    }
  });
}

void coalesce(Execution& execution, const AddressOperand& address, LaneMask lanes, Access& access) {
  Cluster::resolve(access);
  const Row& bases = execution.row(address.base);
  Bits last = bases[first_lane(lanes)];
  lanes &= lanes - 1;
  const Bits step = bases[first_lane(lanes)] - last;
  const bool repeats = step == 0 && access.use == Use::read;
  if (lanes == 0 || access.space == Space::local || (step != access.size && !repeats)) {
    return;
  }
  Access range = access;
  range.lane_bytes = static_cast<std::uint32_t>(step);
  if ((lanes | access.site.lanes) == all_lanes && is_progression(bases, step)) {
    range.site.lanes |= std::exchange(lanes, 0);
    range.size += (warp_size - 1) * range.lane_bytes;
  }
  for (; lanes != 0 && bases[first_lane(lanes)] == last + step; lanes &= lanes - 1) {
    range.site.lanes |= lane_bit(first_lane(lanes));
    range.size += range.lane_bytes;
    last += step;
  }
  if (repeats || execution.cluster.fits(range)) {
    access = range;
  }
}

std::size_t take_vector_width(Decoder& in, Type type) {
  const std::string_view vector = in.take_any({"v2", "v4", "v8"});
  const std::size_t count = vector.empty() ? 1 : vector[1] - std::size_t{'0'};
  if (count * size_of(type) > sizeof(LaneBytes) || (count > 1 && (type == b128 || type == pred))) {
    in.unsupported();
  }
  return count;
}

Ordering take_ordering(Decoder& in, Strength unnamed) {
  const std::string_view order =
      in.take_any({"weak", "volatile", "relaxed", "acquire", "release", "acq_rel", "sc"});
  const std::string_view scope = in.take_any({"cta", "cluster", "gpu", "sys"});
  in.take("mmio");
  Strength strength = order.empty() || order == "weak" ? unnamed : Strength::device;
  strength = scope == "cta" ? Strength::block : strength;
  return {strength, order == "release" || order == "acq_rel" || order == "sc", order == "volatile"};
}

std::optional<AtomicOperation::Kind> take_atomic_kind(Decoder& in) {
  // Halves never flush. On an f32, the modifier changes the result, so it is left to be refused.
  if (!in.has("f32")) {
    in.take("noftz");
  }
  static constexpr std::array<std::string_view, 9> names = {"add", "min", "max", "inc", "dec",
                                                            "and", "or",  "xor", "exch"};
  const auto* found =
      std::ranges::find_if(names, [&](std::string_view name) { return in.take(name); });
  return found == names.end()
             ? std::nullopt
             : std::optional(static_cast<AtomicOperation::Kind>(found - names.begin()));
}

void take_cache_hints(Decoder& in) {
  if (in.take("L2::cache_hint") && in.has_operand()) {
    in.source(b64);
  }
  in.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  const auto is_hint = [](std::string_view modifier) {
    return modifier.starts_with("L1::") || modifier.starts_with("L2::");
  };
  while (!in.take_if(is_hint).empty()) {
  }
}

}  // namespace warpsmith::interp
