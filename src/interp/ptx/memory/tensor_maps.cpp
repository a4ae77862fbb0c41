// Instructions that create or modify a tensor map in a kernel.
#include <cstring>

#include <fmt/core.h>

#include "interp/ptx/memory/memory_operands.hpp"
#include "interp/ptx/memory/tma.hpp"

namespace warpsmith::interp {
namespace {

// Sets one field, and returns whether the CPU device's TMA supports that value.
using Setter = bool (*)(TensorMapSpec& map, std::size_t dimension, Bits value);

template <class T, std::size_t size>
bool choose(T& field, const std::array<T, size>& choices, Bits value) {
  field = value < size ? choices.at(value) : field;
  return value < size;
}

template <auto field>
bool set_in_dimension(TensorMapSpec& map, std::size_t dimension, Bits value) {
  auto& values = map.*field;
  if (dimension < values.size()) {
    values.at(dimension) = static_cast<std::remove_reference_t<decltype(values[0])>>(value);
  }
  return dimension < values.size();
}

bool set_element_type(TensorMapSpec& map, std::size_t /*dimension*/, Bits value) {
  constexpr Bits flushing_f32 = 8;
  constexpr Bits tf32 = 11;
  constexpr Bits flushing_tf32 = 12;
  constexpr std::array types = {u8,  u16, u32,  s32, u64, s64, f16, f32,
                                f32, f64, bf16, f32, f32, u8,  u8,  u8};
  map.is_tf32 = value == tf32;
  map.sub_byte = static_cast<SubByte>(std::max(value, flushing_tf32) - flushing_tf32);
  return value != flushing_f32 && value != flushing_tf32 && choose(map.dtype, types, value);
}

bool set_swizzle_atom(TensorMapSpec& map, std::size_t /*dimension*/, Bits value) {
  using enum SwizzleAtom;
  constexpr Bits with_8_byte_flip = 2;
  return value != with_8_byte_flip &&
         choose(map.atom, std::array{bytes16, bytes32, bytes32, bytes64}, value);
}

const std::map<std::string_view, Setter>& setters() {
  static const std::map<std::string_view, Setter> table = {
      {"global_address",
       [](TensorMapSpec& map, std::size_t, Bits value) {
         map.base = std::bit_cast<void*>(value);
         return true;
       }},
      {"rank", [](TensorMapSpec& map, std::size_t,
                  Bits value) { return choose(map.rank, std::array{1, 2, 3, 4, 5}, value); }},
      {"box_dim", set_in_dimension<&TensorMapSpec::box>},
      {"global_dim", set_in_dimension<&TensorMapSpec::dims>},
      {"global_stride", set_in_dimension<&TensorMapSpec::strides>},
      {"element_stride", [](TensorMapSpec&, std::size_t, Bits value) { return value == 1; }},
      {"interleave_layout", [](TensorMapSpec&, std::size_t, Bits value) { return value == 0; }},
      {"elemtype", set_element_type},
      {"swizzle_mode",
       [](TensorMapSpec& map, std::size_t, Bits value) {
         return choose(
             map.swizzle,
             std::array{Swizzle::none, Swizzle::bytes32, Swizzle::bytes64, Swizzle::bytes128},
             value);
       }},
      {"swizzle_atomicity", set_swizzle_atom},
      {"fill_mode", [](TensorMapSpec& map, std::size_t, Bits value) {
         return choose(map.fill, std::array{OutOfBoundsFill::zero, OutOfBoundsFill::nan}, value);
       }}};
  return table;
}

Action decode_replace(Decoder& in) {
  in.require_any({"tile"});
  in.require_any({"b1024"});
  const std::string_view field =
      in.take_if([](std::string_view word) { return setters().contains(word); });
  if (field.empty()) {
    in.unsupported();
  }
  const Type type = in.take_type([](Type t) { return t == b32 || t == b64; });
  const AddressOperand address = in.address(in.take_space());
  const auto dimension = static_cast<std::size_t>(in.operands_left() == 2 ? in.literal() : 0);
  const Slot source = in.source(type);
  return [=](Execution& execution) {
    for_each_lane(execution.lanes, [&](unsigned lane) {
      std::byte* bytes =
          execution.cluster.access(address.access(execution, lane, sizeof(TensorMap), Use::update));
      EncodedMap map;
      std::memcpy(static_cast<void*>(&map), bytes, sizeof map);
      if (map.signature != EncodedMap::valid) {
        map = {{}, EncodedMap::valid};
      }
      const Bits value = extended(execution.row(source)[lane], type);
      if (!setters().at(field)(map.spec, dimension, value)) {
        stop(execution.cluster, execution.site(lane),
             {FindingKind::unsupported,
              fmt::format("the CPU device does not support a tensor map whose {} is {}", field,
                          value),
              "run this kernel on a GPU"});
      }
      std::memcpy(bytes, &map, sizeof map);
    });
  };
}

Action decode_publish(Decoder& in) {
  for (const char* modifier : {"tensormap::generic", "sync", "aligned"}) {
    in.require_any({modifier});
  }
  const Strength scope = take_ordering(in, Strength::device).strength;
  const AddressOperand to = in.address(in.take_space());
  const AddressOperand from = in.address(in.take_space());
  in.literal();
  return [=](Execution& execution) {
    if (execution.gather_warp()) {
      const unsigned lane = first_lane(execution.lanes);
      Access target = to.access(execution, lane, sizeof(TensorMap), Use::write);
      target.incoming =
          execution.cluster.access(from.access(execution, lane, sizeof(TensorMap), Use::read));
      deliver(execution.cluster, target, std::nullopt);
      execution.gather_warp();
      execution.warp.clocks.mark(execution.lanes, Mark::map_release);
      fence(execution, scope);
    }
  };
}

Action decode_tensormap(Decoder& in) {
  return in.require_any({"replace", "cp_fenceproxy"}) == "replace" ? decode_replace(in)
                                                                   : decode_publish(in);
}

}  // namespace

void add_tensor_maps(DecoderTable& table) {
  table["tensormap"] = decode_tensormap;
}

}  // namespace warpsmith::interp
