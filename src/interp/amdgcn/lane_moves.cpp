// Moves between the lanes of a wave.
#include <numeric>
#include <utility>

#include "interp/amdgcn/decoder.hpp"

namespace warpsmith::interp::gcn {
namespace {

using amdgcn::Operand;

constexpr int no_lane = -1;
constexpr int row_size = 16;
constexpr int last_lane = wave_size - 1;

// Four selectors of two bits.
int quad_pattern(std::span<const Operand> selectors) {
  int pattern = 0;
  for (std::size_t i = 0; i < selectors.size(); ++i) {
    pattern |= static_cast<int>(selectors[i].integer) << (2 * i);
  }
  return pattern;
}

int within_quad(int lane, int pattern) {
  return (lane & ~3) | (pattern >> (2 * (lane % 4)) & 3);
}

int within_row(std::string_view control, int amount, int lane) {
  const int place = lane % row_size;
  int from = amount;  // row_newbcast
  if (control == "row_shl" || control == "row_shr") {
    from = control == "row_shl" ? place + amount : place - amount;
  } else if (control == "row_ror") {
    from = (place - amount + row_size) % row_size;
  } else if (control.ends_with("mirror")) {
    from = place ^ (control == "row_mirror" ? 15 : 7);
  }
  return from >= 0 && from < row_size ? lane - place + from : no_lane;
}

int dpp_source(std::string_view control, int amount, int lane) {
  if (control == "quad_perm") {
    return within_quad(lane, amount);
  }
  if (control == "row_bcast") {
    return lane > amount ? (lane & ~amount) - 1 : no_lane;
  }
  if (control.starts_with("row_")) {
    return within_row(control, amount, lane);
  }
  const int from = control.ends_with('l') ? lane + 1 : lane - 1;
  const bool rotates = control.starts_with("wave_ro");
  return rotates || (from >= 0 && from <= last_lane) ? from & last_lane : no_lane;
}

// Encodes a `swizzle(...)` as an offset, which holds the and, or and xor masks for a lane's number.
std::int64_t swizzle_pattern(const Decoder& in, const Operand& given) {
  if (given.kind != Operand::Kind::call) {
    return given.integer;
  }
  const std::string& mode = given.arguments[0].name;
  const std::span arguments = std::span(given.arguments).subspan(1);
  const std::int64_t size = arguments[0].integer;
  if (mode == "QUAD_PERM") {
    return 0x8000 | quad_pattern(arguments);
  }
  if (mode == "SWAP" || mode == "REVERSE") {
    return 31 | (mode == "SWAP" ? size : size - 1) << 10U;
  }
  if (mode == "BROADCAST") {
    return (32 - size) | arguments[1].integer << 5U;
  }
  if (mode != "BITMASK_PERM") {
    in.unsupported(mode);
  }
  std::int64_t pattern = 0;
  for (const char bit : arguments[0].name) {
    pattern = pattern << 1U | (bit == 'p' || bit == 'i' ? 1 : 0) | (bit == '1' ? 1 << 5U : 0) |
              (bit == 'i' ? 1 << 10U : 0);
  }
  return pattern;
}

// Reading from an inactive lane gives 0.
Action gather(const Decoder& in, std::function<unsigned(const Wave&, unsigned lane)> source_of) {
  return [to = in.range("vdst").first, from = in.range("vdata").first,
          source_of = std::move(source_of)](Execution& execution) {
    Wave& wave = wave_of(execution);
    VectorRegister results = wave.vectors[to];
    for_each_active(wave.exec(), [&](unsigned lane) {
      const unsigned source = source_of(wave, lane) % wave_size;
      results[lane] = has_lane(wave.exec(), source) ? wave.vectors[from][source] : 0;
    });
    wave.vectors[to] = results;
  };
}

Action decode_swizzle(Decoder& in) {
  const Operand* offset = in.take("offset");
  const auto pattern =
      static_cast<int>(offset != nullptr ? swizzle_pattern(in, offset->arguments[0]) : 0);
  if (pattern >= 0xC000) {
    in.unsupported("the FFT or the rotating mode");
  }
  return gather(in, [pattern](const Wave& /*wave*/, unsigned lane) -> unsigned {
    if (pattern >= 0x8000) {
      return within_quad(static_cast<int>(lane), pattern);
    }
    return (lane & 32U) | ((((lane & pattern) | pattern >> 5U) ^ pattern >> 10U) & 31U);
  });
}

Action decode_permute(Decoder& in) {
  const auto named_by = [address = in.source("vaddr"), offset = in.take_number("offset")](
                            const Wave& wave, unsigned lane) {
    return static_cast<unsigned>((address.value(wave, lane) + offset) / 4 % wave_size);
  };
  if (in.name() == "ds_bpermute_b32") {
    return gather(in, named_by);
  }
  return [=, to = in.range("vdst").first, from = in.range("vdata").first](Execution& execution) {
    Wave& wave = wave_of(execution);
    VectorRegister sent = {};
    for_each_active(wave.exec(),
                    [&](unsigned lane) { sent[named_by(wave, lane)] = wave.vectors[from][lane]; });
    for_each_active(wave.exec(), [&](unsigned lane) { wave.vectors[to][lane] = sent[lane]; });
  };
}

// Swaps the upper group of each pair in the first register with the lower one in the second.
Action decode_swap(const Decoder& in, unsigned distance) {
  return [distance, first = in.range("vdst").first,
          second = in.range("src0").first](Execution& execution) {
    Wave& wave = wave_of(execution);
    const std::array old = {wave.vectors[first], wave.vectors[second]};
    for_each_active(wave.exec(), [&](unsigned lane) {
      if ((lane & distance) == distance) {
        wave.vectors[first][lane] = old[1][lane ^ distance];
      }
      if ((lane & distance) == 0) {
        wave.vectors[second][lane] = old[0][lane ^ distance];
      }
    });
  };
}

// v_readlane, v_writelane and v_readfirstlane ignore exec, except to find the first active lane.
Action decode_one_lane(const Decoder& in) {
  const bool writes = in.name() == "v_writelane_b32";
  return [writes, to = in.range(in.operands()[0]).first, from = in.source("src0"),
          is_first = in.find("lane") == nullptr, chosen = in.source("lane")](Execution& execution) {
    Wave& wave = wave_of(execution);
    const unsigned lane =
        (is_first ? std::countr_zero(wave.exec()) : chosen.value(wave)) % wave_size;
    const auto value = static_cast<std::uint32_t>(from.value(wave, lane));
    (writes ? wave.vectors[to][lane] : wave.scalars.at(to)) = value;
  };
}

}  // namespace

WaveMask Dpp::apply(Lanes& values, WaveMask exec) const {
  const Lanes own = values;
  WaveMask lanes = enabled;
  for (unsigned lane = 0; lane < wave_size; ++lane) {
    const bool has_source = from[lane] != no_lane && has_lane(exec, from[lane]);
    values[lane] = has_source ? own[from[lane]] : 0;
    lanes &= has_source || reads_zero ? lanes : ~(WaveMask{1} << lane);
  }
  return lanes;
}

Dpp take_dpp(Decoder& in) {
  // The assembler sets the bit for `bound_ctrl:0` too.
  Dpp dpp = {.reads_zero = in.take_flag("bound_ctrl")};
  const std::int64_t rows = in.take_number("row_mask", 0xF);
  const std::int64_t banks = in.take_number("bank_mask", 0xF);
  const Operand* control = nullptr;
  for (const char* name :
       {"quad_perm", "row_shl", "row_shr", "row_ror", "wave_shl", "wave_shr", "wave_rol",
        "wave_ror", "row_mirror", "row_half_mirror", "row_bcast", "row_newbcast"}) {
    control = control != nullptr ? control : in.take(name);
  }
  if (control == nullptr) {
    in.unsupported("no pattern");
  }
  int amount = 0;
  for (const Operand& argument : control->arguments) {
    amount = static_cast<int>(argument.integer) | quad_pattern(argument.arguments);
  }
  for (int lane = 0; lane <= last_lane; ++lane) {
    dpp.from.at(lane) = dpp_source(control->name, amount, lane);
    dpp.enabled |= static_cast<WaveMask>(rows >> lane / row_size & banks >> lane / 4 % 4 & 1)
                   << lane;
  }
  return dpp;
}

Action decode_lane_move(Decoder& in) {
  const std::string_view name = in.name();
  if (name == "ds_swizzle_b32") {
    return decode_swizzle(in);
  }
  if (name.ends_with("permute_b32")) {
    return decode_permute(in);
  }
  if (name.ends_with("lane_b32")) {
    return decode_one_lane(in);
  }
  if (name == "v_swap_b32") {
    return decode_swap(in, 0);
  }
  if (name.starts_with("v_permlane")) {
    return decode_swap(in, name.starts_with("v_permlane16") ? 16 : 32);
  }
  return {};
}

}  // namespace warpsmith::interp::gcn
