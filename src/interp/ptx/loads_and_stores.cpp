#include <cstring>

#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

static_assert(std::endian::native == std::endian::little, "device memory is little-endian");

struct Transfer {
  Type type;
  std::size_t count;
  SpaceModifier in;

  std::byte* bytes(Execution& execution, const AddressOperand& address, unsigned lane,
                   bool is_write) const {
    const auto size = static_cast<std::uint32_t>(count * size_of(type));
    return execution.cluster.access({execution.site(lane), address.in.space,
                                     address.value(execution, lane), size, size, is_write,
                                     Agent::thread, address.in.may_be_remote});
  }
};

// There is no cache here, so hints to one change nothing.
Transfer take_transfer(Decoder& in) {
  in.take_any({"ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  in.take_any({"weak", "volatile"});
  in.take("nc");
  const std::string_view vector = in.take_any({"v2", "v4"});
  const Type type = in.take_type([](Type t) { return is_word(t) || size_of(t) == 1; });
  return {type, vector.empty() ? 1U : vector[1] - std::size_t{'0'}, in.take_space()};
}

Action decode_ld(Decoder& in) {
  const Transfer transfer = take_transfer(in);
  const std::vector<Slot> values =
      in.destinations(transfer.type, transfer.count, Decoder::Width::at_least);
  return [transfer, values, address = in.address(transfer.in)](Execution& execution) {
    const std::size_t size = size_of(transfer.type);
    for_each_lane(execution.lanes, [&](unsigned lane) {
      const std::byte* bytes = transfer.bytes(execution, address, lane, false);
      for (std::size_t i = 0; i < values.size(); ++i) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, bytes + i * size, size);
        execution.row(values[i])[lane] = extended(bits, transfer.type);
      }
    });
  };
}

Action decode_st(Decoder& in) {
  const Transfer transfer = take_transfer(in);
  const AddressOperand address = in.address(transfer.in);
  const std::vector<Slot> values =
      in.sources(transfer.type, transfer.count, Decoder::Width::at_least);
  return [transfer, values, address](Execution& execution) {
    const std::size_t size = size_of(transfer.type);
    for_each_lane(execution.lanes, [&](unsigned lane) {
      std::byte* bytes = transfer.bytes(execution, address, lane, true);
      for (std::size_t i = 0; i < values.size(); ++i) {
        std::memcpy(bytes + i * size, &execution.row(values[i])[lane], size);
      }
    });
  };
}

// A prefetch never faults.
Action decode_prefetch(Decoder& in) {
  in.require_any({"L1", "L2", "tensormap"});
  in.address(in.take_space());
  return [](Execution& /*execution*/) {
  };
}

}  // namespace

void add_loads_and_stores(DecoderTable& table) {
  table["ld"] = decode_ld;
  table["st"] = decode_st;
  table["prefetch"] = decode_prefetch;
}

}  // namespace warpsmith::interp
