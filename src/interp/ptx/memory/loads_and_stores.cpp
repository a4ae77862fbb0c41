#include <cstring>

#include "interp/memory/unwritten.hpp"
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
  Strength strength;

  void operator()(Execution& execution) const {
    if (strength != Strength::weak) {
      load_strongly(execution);
      return;
    }
    const std::uint32_t size = values.bytes();
    if (address.is_fixed && address.in.space == Space::param) {
      const std::byte* bytes = execution.cluster.access(
          address.access(execution, first_lane(execution.lanes), size, Use::read));
      for_each_lane(execution.lanes, [&](unsigned lane) { values.write(execution, lane, bytes); });
      return;
    }
    for_each_lane(execution.lanes, [&](unsigned lane) {
      Access access = address.access(execution, lane, size, Use::read);
      access.may_go_unused = true;
      values.write(execution, lane, execution.cluster.access(access));
      if (access.is_unwritten) {
        hold_unwritten(execution, access);
      }
    });
  }

  void load_strongly(Execution& execution) const {
    PollDigest digest;
    const Row bases = execution.row(address.base);
    for_each_alike(
        execution.lanes,
        [&](unsigned lane) { return is_private(execution, lane) ? ~Bits{lane} : bases[lane]; },
        [&](LaneMask lanes) {
          Access access = address.access(execution, first_lane(lanes), values.bytes(), Use::read);
          access.site.lanes = lanes;
          access.strength = strength;
          Cluster::resolve(access);
          acquire_at(execution.cluster, access);
          const std::byte* bytes = execution.cluster.access(access);
          digest.add(access, bytes);
          for_each_lane(lanes, [&](unsigned lane) { values.write(execution, lane, bytes); });
        });
    digest.finish(execution);
  }

  bool is_private(const Execution& execution, unsigned lane) const {
    Access access = address.access(execution, lane, 1, Use::read);
    Cluster::resolve(access);
    return access.space == Space::local;
  }
};

Action decode_ld(Decoder& in) {
  const Ordering ordering = take_ordering(in, Strength::weak);
  const Type type = take_moved_type(in);
  Registers values(type, in.destinations(type, take_vector_width(in, type), Width::at_least));
  const AddressOperand address = in.address(in.take_space());
  take_cache_hints(in);
  return Load{std::move(values), address, ordering.strength};
}

Action decode_st(Decoder& in) {
  const Type type = take_moved_type(in);
  if (in.take("async")) {
    return remote_store(in, type, std::nullopt);
  }
  const Ordering ordering = take_ordering(in, Strength::weak);
  const AddressOperand address = in.address(in.take_space());
  const Registers values(type, in.sources(type, take_vector_width(in, type), Width::at_least));
  take_cache_hints(in);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      LaneBytes bytes;
      values.read(execution, lane, bytes.data());
      Access access = address.access(execution, lane, values.bytes(), Use::write);
      access.strength = ordering.strength;
      access.incoming = bytes.data();
      std::memcpy(execution.cluster.access(access), bytes.data(), access.size);
      if (ordering.strength != Strength::weak) {
        release_at(execution.cluster, access, ordering.releases);
      }
    });
  };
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
