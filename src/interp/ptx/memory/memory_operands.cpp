#include "interp/ptx/memory/memory_operands.hpp"

#include <bit>
#include <cstring>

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

}  // namespace

Registers::Registers(Type type, std::vector<Slot> slots) : type(type), slots(std::move(slots)) {
  if (type == b128) {
    this->type = b64;
    this->slots.push_back(this->slots[0] + 1);
  }
}

void Registers::read(const Execution& execution, unsigned lane, std::byte* to) const {
  const std::size_t size = size_of(type);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    with_host_type(size, [&](auto value) {
      std::memcpy(to + i * size, &execution.row(slots[i])[lane], sizeof value);
    });
  }
}

void Registers::write(const Execution& execution, unsigned lane, const std::byte* from) const {
  const std::size_t size = size_of(type);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    with_host_type(size, [&](auto value) {
      std::memcpy(&value, from + i * size, sizeof value);
      execution.row(slots[i])[lane] = is_signed(type) ? extended(value, type) : value;
    });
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
  return {strength, order == "release" || order == "acq_rel" || order == "sc"};
}

std::optional<AtomicOperation::Kind> take_atomic_kind(Decoder& in) {
  in.take("noftz");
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
  in.take("nc");
  const auto is_hint = [](std::string_view modifier) {
    return modifier.starts_with("L1::") || modifier.starts_with("L2::");
  };
  while (!in.take_if(is_hint).empty()) {
  }
}

}  // namespace warpsmith::interp
