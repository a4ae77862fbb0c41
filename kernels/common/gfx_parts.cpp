#include "common/gfx_parts.hpp"

#include <array>
#include <bit>

#include "common/folded_grid.hpp"

namespace warpsmith::kernels::gfx {
namespace {

using namespace amdgcn;

// Elements of 32 bits, with no stride and no swizzle.
constexpr std::uint32_t raw_buffer_format = 0x0002'0000;

// Leaves the nearest bf16, ties to even, in the high half.
void round_to_bf16(Builder& k, Gprs value) {
  k.scope([&] {
    const Gprs rounded = k.vgprs(1);
    k << v_bfe_u32(rounded, value, 16, 1);
    k << v_add_u32(rounded, rounded, value);
    k << v_add_u32(rounded, 0x7FFF, rounded);
    k << v_cmp_u_f32(vcc, value, value);
    k << v_cndmask_b32(value, rounded, -1, vcc);
  });
}

void narrow_pair(Builder& k, Type dtype, Gprs to, Gprs low, Gprs high) {
  const bool is_single = low.first == high.first;
  if (dtype == f16) {
    k << v_cvt_f16_f32(to, low);
    k << v_cvt_f16_f32(high, high);
    k << v_lshl_or_b32(to, high, 16, to);
  } else if (k.target() == "gfx950") {
    k << v_cvt_pk_bf16_f32(to, low, high);
  } else {
    round_to_bf16(k, low);
    k << v_lshrrev_b32(to, 16, low);
    if (!is_single) {
      round_to_bf16(k, high);
      k << v_and_b32(high, 0xFFFF'0000, high);
      k << v_or_b32(to, to, high);
    }
  }
}

std::size_t index_of_width(int bytes) {
  return std::countr_zero(static_cast<unsigned>(bytes)) - 1;
}

}  // namespace

Gprs own_workgroup(Builder& k) {
  std::array<Expr, 3>& grid = k.signature().grid;
  const Expr count = grid[0];
  grid = folded_grid(count);
  const Gprs number = k.sgprs(1, "workgroup");
  k.scope([&] {
    const Gprs end = k.load_argument(u32, "workgroups", count);
    const Gprs grid_x = k.load_argument(u32, "grid_x", grid[0]);
    k << s_mul_i32(number, k.workgroup_id(1), grid_x);
    k << s_add_u32(number, number, k.workgroup_id(0));
    k << s_cmp_ge_u32(number, end);
    k.if_(scc, [&] { k << s_endpgm(); });
  });
  return number;
}

Gprs buffer_at(Builder& k, Gprs address, const Value& bytes) {
  const Gprs buffer = k.sgprs(4, "buffer");
  k << s_mov_b64(buffer.slice(0, 2), address);
  k << s_mov_b32(buffer[2], bytes);
  k << s_mov_b32(buffer[3], raw_buffer_format);
  return buffer;
}

void advance(Builder& k, Gprs address, const Value& index, Gprs stride) {
  k.scope([&] {
    const Gprs part = k.sgprs(2);
    k << s_mul_hi_u32(part[1], index, stride[0]);
    k << s_mul_i32(part[0], index, stride[1]);
    k << s_add_u32(part[1], part[1], part[0]);
    k << s_mul_i32(part[0], index, stride[0]);
    k << s_add_u32(address[0], address[0], part[0]);
    k << s_addc_u32(address[1], address[1], part[1]);
  });
}

void load(Builder& k, int bytes, Gprs to, Gprs buffer, Gprs offset) {
  constexpr std::array loads = {buffer_load_ushort, buffer_load_dword, buffer_load_dwordx2,
                                buffer_load_dwordx4};
  k << loads.at(index_of_width(bytes))(to, offset, buffer, 0, {.offen = true});
}

void store(Builder& k, int bytes, Gprs from, Gprs buffer, Gprs offset) {
  constexpr std::array stores = {buffer_store_short, buffer_store_dword, buffer_store_dwordx2,
                                 buffer_store_dwordx4};
  k << stores.at(index_of_width(bytes))(from, offset, buffer, 0, {.offen = true});
}

Gprs widen(Builder& k, Type dtype, Gprs packed, int count) {
  if (dtype == f32) {
    return packed;
  }
  const Gprs values = k.vgprs(count, "values");
  for (int i = 0; i < count; ++i) {
    const Gprs pair = packed[i / 2];
    const bool is_high = i % 2 == 1;
    if (dtype == f16) {
      k << v_cvt_f32_f16(values[i], pair, {.src0_sel = is_high ? "WORD_1" : "WORD_0"});
    } else if (is_high) {
      k << v_and_b32(values[i], 0xFFFF'0000, pair);
    } else {
      k << v_lshlrev_b32(values[i], 16, pair);
    }
  }
  return values;
}

Gprs narrow(Builder& k, Type dtype, Gprs values) {
  if (dtype == f32) {
    return values;
  }
  const Gprs packed = k.vgprs(ceil_div(values.count, 2), "packed");
  for (int i = 0; i < packed.count; ++i) {
    narrow_pair(k, dtype, packed[i], values[2 * i], values[std::min(2 * i + 1, values.count - 1)]);
  }
  return packed;
}

Program program_of(const std::string& name, const std::string& target, const Signature& start,
                   const ModuleBuilder::Body& body) {
  return build_program(name, target, [&](Builder& k) {
    k.signature() = start;
    k.workgroup_size(start.block);
    body(k);
    k << s_endpgm();
  });
}

}  // namespace warpsmith::kernels::gfx
