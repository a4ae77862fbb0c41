// Allocation, and the primitive operations that both vendors have an instruction for.
#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/hopper/part_state.hpp"
#include "tile/vendor.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::tile {
namespace {

Pointer checked(const Pointer& pointer, Location where) {
  if (pointer.space != Space::global && pointer.space != Space::shared) {
    throw Error(FindingKind::operand, "a Pointer must point into global or shared memory", where);
  }
  if (pointer.space == Space::shared && !fits_in(pointer.offset, s32)) {
    throw Error(
        FindingKind::operand,
        fmt::format("an offset of {} bytes is out of range for shared memory; it must fit in s32",
                    pointer.offset),
        where);
  }
  return {coerce(pointer.address, address_type(pointer.space)), pointer.type, pointer.space,
          pointer.offset};
}

void require_one_access(Regs values, Location where) {
  const int size = size_of(values.type());
  const int bytes = values.size() * size;
  if (!std::has_single_bit(static_cast<unsigned>(bytes)) || bytes > widest_access || size > 8 ||
      (size < 4 && values.size() > 1)) {
    throw Error(
        FindingKind::operand,
        fmt::format("one access cannot move {} of type {}; it moves one element, or 8 or 16 bytes "
                    "of 32-bit or 64-bit elements; use tile::copy to pack narrower elements",
                    count_of(values.size(), "register"), to_string(values.type())),
        where);
  }
}

Expr addend_for(const Pointer& to, const Expr& value, Location where) {
  if (!contains(std::array{u32, s32, u64, f32, f64}, to.type)) {
    throw Error(FindingKind::type,
                fmt::format("an atomic add needs elements of u32, s32, u64, f32 or f64, not {}",
                            to_string(to.type)),
                where);
  }
  return coerce(value, to.type);
}

// Returns how many elements along `axis` one vector access can move. A swizzle keeps elements
// contiguous only below the lowest bit that it changes.
int widest_vector_along(const Layout& layout, int axis, Type dtype) {
  const Modes own = coalesce(Layout::of({layout.modes(axis)})).modes(0);
  int run = own[0].stride == 1 ? std::gcd(own[0].size, widest_access / size_of(dtype)) : 1;
  for (const Modes& others : {Modes(own.begin() + 1, own.end()), layout.modes(1 - axis)}) {
    for (const Mode& mode : others) {
      run = mode.size > 1 ? std::gcd(run, mode.stride) : run;
    }
  }
  return layout.swizzle().bits > 0 ? std::gcd(run, 1 << layout.swizzle().base) : run;
}

Tile tile_at(const Pointer& base, const Layout& layout, std::int64_t stage_bytes, int stages) {
  Tile::Memory memory = {.base = base,
                         .runs = {widest_vector_along(layout, 0, base.type),
                                  widest_vector_along(layout, 1, base.type)},
                         .stage_bytes = static_cast<std::uint32_t>(stage_bytes),
                         .stages = stages};
  if (layout.swizzle().bits == 0 && layout.modes(0).size() == 1 && layout.modes(1).size() == 1) {
    memory.strides = {layout.modes(0)[0].stride, layout.modes(1)[0].stride};
  } else {
    memory.layout = layout;
  }
  return {base.type, {layout.size(0), layout.size(1)}, memory};
}

}  // namespace

Address<Reg> Builder::address(const Pointer& pointer, Location where) {
  return address_in(ptx(where), checked(pointer, blame(where)), blame(where));
}

Pointer Builder::allocate(Type type, std::int64_t bytes, std::uint32_t alignment,
                          std::string_view name, int count, Location where) {
  constexpr std::int64_t beyond_any_gpu = 1 << 20;
  if (bytes < 1 || bytes > beyond_any_gpu) {
    throw Error(FindingKind::limit,
                fmt::format("cannot allocate {} bytes of shared memory; the size must be at least "
                            "1 and within the target's limit for a block",
                            bytes),
                blame(where));
  }
  const Expr address =
      vendor_->shared(static_cast<std::uint32_t>(bytes), alignment, name, count, blame(where));
  if (const std::optional<std::int64_t> offset = known(address)) {
    return {cast(u32, 0), type, Space::shared, *offset};
  }
  return {address, type, Space::shared};
}

Pointer Builder::shared(Type type, int count, std::string_view name, Location where) {
  return allocate(type, std::int64_t{count} * std::max(size_of(type), 1), widest_access, name,
                  count, where);
}

StructPointer Builder::shared(const Struct& type, int count, std::string_view name,
                              Location where) {
  return {type, allocate(u8, std::int64_t{count} * type.size(), widest_access, name, count, where)};
}

Tile Builder::shared(Type dtype, const Layout& layout, int stages, std::string_view name,
                     Location where) {
  if (layout.rank() != 2 || size_of(dtype) == 0 || dtype == b128) {
    throw Error(FindingKind::tile,
                fmt::format("a tile needs a layout of rank 2 and elements of 1 to 8 bytes, but has "
                            "rank {} and {} elements",
                            layout.rank(), to_string(dtype)),
                blame(where));
  }
  const auto bytes = static_cast<std::int64_t>(
      align_up(static_cast<std::uint64_t>(layout.cosize()) * size_of(dtype), widest_access));
  return tile_at(allocate(dtype, bytes * stages, widest_access, name, stages, where), layout, bytes,
                 stages);
}

Tile Builder::shared(const SharedLayout& layout, int stages, std::string_view name,
                     Location where) {
  const std::int64_t bytes = layout.bytes();
  Tile tile =
      tile_at(allocate(layout.dtype(), bytes * stages, layout.alignment(), name, stages, where),
              layout.layout(), bytes, stages);
  tile.memory->panels = layout;
  return tile;
}

Tile Builder::registers(Type dtype, const Fragment& fragment, Location where) {
  const int size = size_of(dtype);
  if (size == 0 || size > 8) {
    throw Error(FindingKind::tile,
                fmt::format("a tile needs elements of 1 to 8 bytes, not {}", to_string(dtype)),
                blame(where));
  }
  const int count = size < 4 ? ceil_div(fragment.values() * size, 4) : fragment.values();
  return {
      dtype, fragment.shape(), {}, fragment, regs(size < 4 ? b32 : dtype, count, "tile", where)};
}

void Builder::load(Regs to, const Pointer& from, const Expr& condition, Location where) {
  require_one_access(to, blame(where));
  vendor_->transfer(true, to, checked(from, blame(where)), coerce(condition, pred), blame(where));
}

void Builder::store(const Pointer& to, Regs values, const Expr& condition, Location where) {
  require_one_access(values, blame(where));
  vendor_->transfer(false, values, checked(to, blame(where)), coerce(condition, pred),
                    blame(where));
}

Reg Builder::load(const Pointer& from, Location where) {
  const Regs value = regs(from.type == pred ? u8 : from.type, 1, {}, where);
  load(value, from, true, where);
  return from.type == pred ? let(value[0] != 0, {}, where) : value[0];
}

void Builder::store(const Pointer& to, const Expr& value, Location where) {
  scope([&] {
    const Expr stored = cast(to.type == pred ? u8 : to.type, coerce(value, to.type));
    const auto* reg = stored.node().as<Reg>();
    store(to, Regs(reg != nullptr ? *reg : let(stored, {}, where), 1), true, where);
  });
}

Record Builder::load(const StructPointer& from, Location where) {
  const Record loaded = record(from.type, where);
  scope([&] {
    StructPointer place = from;
    place.start.address = let(from.start.address, {}, where);
    for (std::size_t i = 0; i < loaded.regs.size(); ++i) {
      const Pointer field = place.field(from.type.fields()[i].path);
      if (field.type == pred) {
        scope([&] { set(loaded.regs[i], load(field, where), where); });
      } else {
        load(Regs(loaded.regs[i], 1), field, true, where);
      }
    }
  });
  return loaded;
}

void Builder::store(const StructPointer& to, const Record& record, Location where) {
  if (to.type.fields() != record.type.fields()) {
    throw Error(
        FindingKind::type,
        "cannot store this record, because the pointer is to a struct with different fields",
        blame(where));
  }
  scope([&] {
    StructPointer place = to;
    place.start.address = let(to.start.address, {}, where);
    for (std::size_t i = 0; i < record.regs.size(); ++i) {
      store(place.field(to.type.fields()[i].path), record.regs[i], where);
    }
  });
}

void Builder::atomic_add(const Pointer& to, const Expr& value, Location where) {
  const Location line = blame(where);
  vendor_->atomic_add(std::nullopt, checked(to, line), addend_for(to, value, line), line);
}

Reg Builder::fetch_add(const Pointer& to, const Expr& value, Location where) {
  const Location line = blame(where);
  const Expr addend = addend_for(to, value, line);
  const Reg before = regs(to.type, 1, {}, line)[0];
  vendor_->atomic_add(before, checked(to, line), addend, line);
  return before;
}

Reg Builder::exchange(const Expr& value, const Expr& lane, bool is_xor, Location where) {
  const OnBehalfOf caller(*this, where);
  const Type type = value.type();
  if (known(lane) && (*known(lane) < 0 || *known(lane) >= lanes())) {
    throw Error(
        FindingKind::operand,
        fmt::format(
            "a shuffle's lane or mask must be 0 to {}, not {}; a warp has {} lanes on this target",
            lanes() - 1, *known(lane), lanes()),
        caller.caller());
  }
  const Reg result = regs(type, 1)[0];
  const Expr other = cast(u32, lane);
  if (size_of(type) == 4) {
    vendor_->shuffle(result, value, other, is_xor, caller.caller());
    return result;
  }
  scope([&] {
    const Type bits = bits_type(std::max(size_of(type), 1));
    const Reg own = let(cast(size_of(type) == 8 ? b64 : b32, cast(bits, value)));
    Expr whole = exchange(cast(b32, own), other, is_xor, where);
    if (size_of(type) == 8) {
      whole = cast(b64, exchange(cast(b32, own >> 32), other, is_xor, where)) << 32 | whole;
    }
    set(result, cast(type, cast(bits, whole)));
  });
  return result;
}

Reg Builder::shuffle(const Expr& value, const Expr& lane, Location where) {
  return exchange(value, lane, false, where);
}

Reg Builder::shuffle_xor(const Expr& value, int mask, Location where) {
  return exchange(value, mask, true, where);
}

void Builder::barrier(Scope scope, Location where) {
  const int count = threads(scope, where);
  if (parts_->role && count > warps() * lanes()) {
    throw Error(FindingKind::tile,
                "the other roles never reach this barrier of the whole block; use the scope of a "
                "warp or a warpgroup",
                blame(where));
  }
  if (scope != Scope::thread) {
    vendor_->barrier(count == threads_ ? Scope::block : scope, blame(where));
  }
}

}  // namespace warpsmith::tile
