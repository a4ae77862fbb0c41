#include <cstring>

#include <fmt/core.h>

#include "interp/ptx/memory/copies.hpp"
#include "interp/ptx/memory/memory_operands.hpp"

namespace warpsmith::interp {
namespace {

using Width = Decoder::Width;

Type take_moved_type(Decoder& in) {
  return in.take_type([](Type t) { return is_word(t) || size_of(t) == 1 || t == b128; });
}

struct Load {
  Registers values;
  AddressOperand address;
  Ordering ordering;
  bool is_non_coherent;

  void operator()(Execution& execution) const {
    const Instruction& instruction = instruction_of(execution);
    Access first = address.access(execution, 0, values.bytes(), Use::read);
    std::vector<Access> flawed;
    first.flawed = &flawed;
    first.element_bytes = size_of(values.type);
    // The compare-and-swap fails if the value is stale, so the load that opens it needs no order.
    first.strength = instruction.opens_swap ? Strength::device : ordering.strength;
    first.path = path_of(instruction);
    values_of(execution).start_load(execution, address, values.slots, size_of(values.type));
    PollDigest digest;
    for (LaneMask lanes = execution.lanes; lanes != 0;) {
      Access access = first;
      access.site.lanes = lane_bit(first_lane(lanes));
      access.address = address.value(execution, first_lane(lanes));
      coalesce(execution, address, lanes, access);
      lanes &= ~access.site.lanes;
      values.write(execution, access.site.lanes, read(execution, access, digest),
                   access.lane_bytes);
    }
    if (ordering.strength != Strength::weak) {
      digest.finish(execution);
    }
    if (!flawed.empty()) {
      note_flaws(execution, flawed);
    }
  }

  Path path_of(const Instruction& instruction) const {
    if (ordering.is_volatile && !instruction.is_poll) {
      return Path::volatile_data;
    }
    return is_non_coherent ? Path::non_coherent : Path::plain;
  }

  const std::byte* read(Execution& execution, Access& access, PollDigest& digest) const {
    if (ordering.strength == Strength::weak) {
      return execution.cluster.access(access);
    }
    for_each_piece(access, [&](const Access& piece) { acquire_at(execution.cluster, piece); });
    const std::byte* bytes = execution.cluster.access(access);
    digest.add(access, bytes);
    return bytes;
  }

  void note_flaws(const Execution& execution, std::span<const Access> flawed) const {
    ValueFlow& flow = values_of(execution);
    Undefined value = flow.from_memory(execution, flawed, 0);
    if (may_copy_struct(instruction_of(execution)) &&
        std::ranges::all_of(flawed, &Access::is_beside_written)) {
      value.cause = Cause::padding;
    }
    const std::uint32_t size = size_of(values.type);
    for (std::size_t i = 0; i < values.slots.size(); ++i) {
      value.lanes = 0;
      for (const Access& piece : flawed) {
        const bool has_element = piece.size != size || piece.address % values.bytes() == i * size;
        value.lanes |= has_element ? piece.site.lanes : 0;
      }
      flow.add_undefined(values.slots[i], value);
    }
  }

  // A struct is copied as vectors, as integers from neighbouring addresses, or in a loop over its
  // bytes. Unoptimized code has generic addresses, and gives them offsets only in such a copy.
  bool may_copy_struct(const Instruction& instruction) const {
    const bool is_unoptimized_part = address.in.space == Space::generic && address.offset != 0;
    return values.slots.size() > 1 ||
           (!is_float(values.type) &&
            (values.bytes() == 1 || instruction.has_neighbour || is_unoptimized_part));
  }
};

Action decode_ld(Decoder& in) {
  const Ordering ordering = take_ordering(in, Strength::weak);
  const Type type = take_moved_type(in);
  Registers values(type, in.destinations(type, take_vector_width(in, type), Width::at_least));
  const AddressOperand address = in.address(in.take_space());
  const bool is_read_only = in.take("proxy::readonly");
  const bool is_non_coherent = in.take("nc") || is_read_only || in.opcode() == "ldu";
  take_cache_hints(in);
  in.facts().flow = Flow::loads;
  in.facts().moved = Moved{values.slots[0], address.base, address.offset, address.in.space};
  return Load{std::move(values), address, ordering, is_non_coherent};
}

struct Store {
  Registers values;
  AddressOperand address;
  Ordering ordering;

  void operator()(Execution& execution) const {
    std::array<std::byte, warp_size * sizeof(LaneBytes)> bytes;
    const LaneMask spoiling =
        values_of(execution).start_store(execution, address, values.slots, size_of(values.type));
    for (LaneMask lanes = execution.lanes; lanes != 0;) {
      Access access = address.access(execution, first_lane(lanes), values.bytes(), Use::write);
      access.strength = ordering.strength;
      access.path = ordering.is_volatile ? Path::volatile_data : Path::plain;
      access.incoming = bytes.data();
      coalesce(execution, address, lanes, access);
      lanes &= ~access.site.lanes;
      values.read(execution, access.site.lanes, bytes.data(), access.lane_bytes);
      std::memcpy(execution.cluster.access(access), bytes.data(), access.size);
      if (ordering.strength != Strength::weak) {
        for_each_piece(access, [&](const Access& piece) {
          release_at(execution.cluster, piece, ordering.releases);
          if (!ordering.releases && !ordering.is_volatile) {
            release_reads_at(execution.cluster, piece);
          }
        });
      }
    }
    if (spoiling != 0) {
      values_of(execution).spoil(execution, address, values.slots, size_of(values.type), spoiling);
    }
  }
};

struct ZeroFill {
  AddressOperand address;
  Slot bytes;

  void operator()(Execution& execution) const {
    for_each_lane(execution.lanes, [&](unsigned lane) { fill(execution, lane); });
  }

  void fill(Execution& execution, unsigned lane) const {
    const std::uint32_t size = execution.word(bytes, lane);
    if (size % 8 != 0 || size > 1U << 24U) {
      stop(execution.cluster, execution.site(lane),
           {FindingKind::misaligned,
            fmt::format("the size must be a multiple of 8 bytes and at most 2^24, not {}", size),
            "clear any remainder with ordinary stores"});
    }
    const std::vector<std::byte> zeros(size);
    Access access = address.access(execution, lane, size, Use::write);
    access.space = Space::shared;
    access.address = full_shared_address(execution, address, lane);
    access.alignment = 8;
    access.is_request = false;
    access.incoming = zeros.data();
    if (size > 0) {
      std::ranges::copy(zeros, execution.cluster.access(access));
    }
  }
};

Action decode_bulk_store(Decoder& in) {
  in.take("weak");
  const AddressOperand address = in.address(in.take_space());
  const Slot bytes = in.source(u32, Width::at_least);
  in.literal();
  return ZeroFill{address, bytes};
}

Action decode_st(Decoder& in) {
  if (in.take("bulk")) {
    return decode_bulk_store(in);
  }
  const Type type = take_moved_type(in);
  if (in.take("async")) {
    return remote_store(in, type, std::nullopt);
  }
  const Ordering ordering = take_ordering(in, Strength::weak);
  const AddressOperand address = in.address(in.take_space());
  Registers values(type, in.sources(type, take_vector_width(in, type), Width::at_least));
  take_cache_hints(in);
  in.facts().flow = Flow::stores;
  in.facts().moved = Moved{values.slots[0], address.base, address.offset, address.in.space};
  if (address.in.space == Space::local) {
    in.facts().steering = values.slots;
  } else {
    in.facts().is_store = true;
  }
  return Store{std::move(values), address, ordering};
}

// Prefetches and other cache hints never fault.
Action decode_cache_control(Decoder& in) {
  in.take_any({"L1", "L2", "tensormap"});
  in.address(in.take_space());
  if (in.has_operand()) {
    in.literal();
  }
  take_cache_hints(in);
  return do_nothing;
}

Action decode_createpolicy(Decoder& in) {
  in.require_any({"fractional", "range", "cvt"});
  in.require_any({"b64"});
  in.take("L2");
  in.take_space();
  take_cache_hints(in);
  const Slot policy = in.destination(b64);
  while (in.has_operand()) {
    in.skip_operand();
  }
  return for_lanes([] { return 0; }, policy);
}

}  // namespace

void add_loads_and_stores(DecoderTable& table) {
  table["ld"] = decode_ld;
  table["ldu"] = decode_ld;
  table["st"] = decode_st;
  for (const char* opcode : {"prefetch", "prefetchu", "applypriority", "discard"}) {
    table[opcode] = decode_cache_control;
  }
  table["createpolicy"] = decode_createpolicy;
}

}  // namespace warpsmith::interp
