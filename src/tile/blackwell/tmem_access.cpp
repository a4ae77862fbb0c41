// Loads and stores between tensor memory and a warpgroup's registers.
#include <algorithm>
#include <array>
#include <bit>

#include <fmt/core.h>

#include "tile/blackwell/tcgen05.hpp"

namespace warpsmith::tile {
namespace {

constexpr int most_registers_in_access = 128;
constexpr int lane_bit_of_address = 16;

constexpr std::array tmem_accesses = {TmemAccess::shape_32x32b, TmemAccess::shape_16x64b,
                                      TmemAccess::shape_16x128b, TmemAccess::shape_16x256b};

ptx::Mod shape_modifier(TmemAccess access) {
  using ptx::Mod;
  return std::array{Mod::_32x32b, Mod::_16x64b, Mod::_16x128b, Mod::_16x256b}.at(
      static_cast<std::size_t>(access));
}

ptx::Mod repeat_modifier(unsigned repeats) {
  using enum ptx::Mod;
  return std::array{x1, x2, x4, x8, x16, x32, x64, x128}.at(std::countr_zero(repeats));
}

// What the four warps cover when each makes one `.x1` access.
Shape smallest_tile(TmemAccess access) {
  const Shape one = tmem_fragment(access).shape();
  return {warps_in_warpgroup * one.rows, one.columns};
}

bool can_access(TmemAccess access, Shape shape) {
  const Shape least = smallest_tile(access);
  return (shape.rows == least.rows || shape.rows == tensor_memory_lanes) && shape.columns > 0 &&
         shape.columns % least.columns == 0;
}

using Transfer = std::function<void(ptx::Mod repeats, Regs values, Address<Reg> address)>;

// An instruction repeats its shape along the columns, a power of two times.
void for_each_transfer(Builder& k, const TmemTile& tile, TmemAccess access, Regs values,
                       const Transfer& transfer) {
  const Fragment one = tmem_fragment(access);
  const Expr first_lane = k.warp() % warps_in_warpgroup * warp_lanes;
  const Reg first = k.let(tile.address + (first_lane << lane_bit_of_address));
  int next = 0;
  for (int lane = 0; lane < tile.shape.rows / warps_in_warpgroup; lane += one.shape().rows) {
    for (int column = 0; column < tile.shape.columns;) {
      const int left = (tile.shape.columns - column) / one.shape().columns;
      const unsigned repeats = std::bit_floor(
          static_cast<unsigned>(std::min(left, most_registers_in_access / one.values())));
      const int count = static_cast<int>(repeats) * one.values();
      transfer(repeat_modifier(repeats), values.slice(next, count),
               mem(first, lane * (1U << lane_bit_of_address) + column));
      next += count;
      column += static_cast<int>(repeats) * one.shape().columns;
    }
  }
}

}  // namespace

Fragment tmem_fragment(TmemAccess access) {
  switch (access) {
    case TmemAccess::shape_32x32b:
      return {{{32, 1, 0}}, {}};
    case TmemAccess::shape_16x64b:
      return {{{2, 8, 0}, {2, 0, 1}, {8, 1, 0}}, {}};
    case TmemAccess::shape_16x128b:
      return {{{4, 0, 1}, {8, 1, 0}}, {{2, 8, 0}}};
    default:
      return mma_accumulator();
  }
}

Fragment tmem_fragment(TmemAccess access, Shape shape, Location where) {
  const Shape least = smallest_tile(access);
  if (!can_access(access, shape)) {
    throw Error(FindingKind::layout,
                fmt::format("this access to tensor memory needs {} rows and a multiple of {} "
                            "columns, not {}",
                            least.rows == tensor_memory_lanes ? "128" : "64 or 128", least.columns,
                            to_string(shape)),
                where);
  }
  return tmem_fragment(access)
      .repeated({shape.rows / least.rows, shape.columns / least.columns}, where)
      .spread({warps_in_warpgroup, 1}, where);
}

Tile tmem_load(Builder& k, const TmemTile& from, TmemAccess access, Location where) {
  const PartCall call(k, where);
  require_warps_with_tensor_memory(k, "tmem_load", call.caller());
  k.threads(Scope::warpgroup);  // Throws unless the block is of whole warpgroups.
  Tile to = k.registers(from.dtype, tmem_fragment(access, from.shape, call.caller()));
  for_each_transfer(k, from, access, to.regs, [&](ptx::Mod repeats, Regs values, Address<Reg> at) {
    k << ptx::tcgen05.ld.sync.aligned[shape_modifier(access)][repeats][b32](values, at);
  });
  k << ptx::tcgen05.wait_ld.sync.aligned();
  return to;
}

void tmem_store(Builder& k, const TmemTile& to, const Tile& from, Location where) {
  const PartCall call(k, where);
  require_warps_with_tensor_memory(k, "tmem_store", call.caller());
  k.threads(Scope::warpgroup);
  const auto* access = std::ranges::find_if(tmem_accesses, [&](TmemAccess each) {
    return can_access(each, to.shape) && from.fragment == tmem_fragment(each, to.shape);
  });
  require_part(access != tmem_accesses.end() && from.dtype == to.dtype,
               fmt::format("this store takes a tile of {} in registers, with a tmem_fragment of {}",
                           to_string(to.dtype), to_string(to.shape)),
               call.caller());
  for_each_transfer(k, to, *access, from.regs, [&](ptx::Mod repeats, Regs values, Address<Reg> at) {
    k << ptx::tcgen05.st.sync.aligned[shape_modifier(*access)][repeats][b32](at, values);
  });
  k << ptx::tcgen05.wait_st.sync.aligned();
}

}  // namespace warpsmith::tile
