// Moves, and conversions of addresses.
#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "interp/ptx/arithmetic/arithmetic.hpp"
#include "interp/ptx/memory/memory_operands.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

// One side of a move that packs or unpacks.
Registers take_side(Decoder& in, Type type, std::size_t count, bool is_written) {
  const std::size_t parts = std::max<std::size_t>(in.next_vector_size(), 1);
  const std::size_t bytes = count * size_of(type);
  if (!std::has_single_bit(parts) || parts > bytes || (count > 1 && parts != count)) {
    in.unsupported(fmt::format("a vector of {}", parts));
  }
  const Type part = parts == count ? type : bits_type(static_cast<int>(bytes / parts));
  return {part, is_written ? in.destinations(part, parts) : in.sources(part, parts)};
}

Action regroup(Registers to, Registers from) {
  return [to = std::move(to), from = std::move(from)](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      LaneBytes bytes;
      from.read(execution, lane, bytes.data());
      to.write(execution, lane, bytes.data());
    });
  };
}

Action decode_mov(Decoder& in) {
  const Type type = in.take_type([](Type t) { return t == pred || t == b128 || is_word(t); });
  const std::size_t count = take_vector_width(in, type);
  if (type == pred) {
    const Slot d = in.destination(pred);
    const Predicate a = in.predicate();
    return for_lanes([a](Bits x) { return is_true(x, a); }, d, a.slot);
  }
  Registers to = take_side(in, type, count, true);
  if (to.slots.size() > 1 || in.next_vector_size() > 1) {
    return regroup(std::move(to), take_side(in, type, count, false));
  }
  const AddressOperand a = in.source_with_offset(type);
  return for_lanes([offset = static_cast<Bits>(a.offset)](Bits x) { return x + offset; },
                   to.slots[0], a.base);
}

Action decode_cvta(Decoder& in) {
  const bool is_to_space = in.take("to");
  const Space named = in.take_space().space;
  in.require_any({"u64"});
  if (named == Space::generic) {
    in.unsupported();
  }
  const Slot d = in.destination(u64);
  const AddressOperand a = in.source_with_offset(u64);
  const Space space = a.in.space == Space::local ? Space::local : named;
  const auto convert = [=](Bits x) {
    const Bits address = x + static_cast<Bits>(a.offset);
    return space == Space::global ? address
                                  : (is_to_space ? 0 : window_of(space)) + address % window_size;
  };
  return for_lanes(convert, d, a.base);
}

Action decode_isspacep(Decoder& in) {
  const SpaceModifier wanted = in.take_space();
  const Slot d = in.destination(pred);
  const AddressOperand a = in.source_with_offset(u64);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      Access access = a.access(execution, lane, 1, Use::read);
      Cluster::resolve(access);
      const bool is_remote =
          access.space == Space::shared && access.address >> 24U != execution.warp.block;
      execution.row(d)[lane] =
          access.space == wanted.space && (!is_remote || wanted.may_be_remote) ? 1 : 0;
    });
  };
}

Type take_shared_address_type(Decoder& in) {
  in.take("shared::cluster");
  return in.take_type([](Type t) { return t == u32 || t == u64; });
}

Action decode_mapa(Decoder& in) {
  const Type type = take_shared_address_type(in);
  const Slot d = in.destination(type);
  const AddressOperand a = in.source_with_offset(type);
  const auto map = [offset = static_cast<Bits>(a.offset)](Bits address, Bits rank) {
    const auto top_byte = static_cast<std::uint32_t>(std::min<Bits>(extended(rank, u32), 255));
    return address / window_size * window_size + shared_address(top_byte, address + offset);
  };
  return for_lanes(map, d, a.base, in.source(u32));
}

Action decode_getctarank(Decoder& in) {
  const Type type = take_shared_address_type(in);
  const Slot d = in.destination(u32);
  return for_lanes([](Bits address) { return address % window_size >> 24U; }, d,
                   in.source_with_offset(type).base);
}

}  // namespace

void add_moves(DecoderTable& table) {
  table["mov"] = decode_mov;
  table["cvta"] = decode_cvta;
  table["isspacep"] = decode_isspacep;
  table["mapa"] = decode_mapa;
  table["getctarank"] = decode_getctarank;
}

}  // namespace warpsmith::interp
