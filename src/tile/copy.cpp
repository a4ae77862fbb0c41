// The lowerers of `copy`.
#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/expr/expr_node.hpp"
#include "tile/standard_lowerers.hpp"
#include "tile/vendor.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::tile {
namespace {

using ptx::Mod;

Expr computed(Builder& k, const Expr& value) {
  if (known(value) || value.node().as<Reg>() != nullptr) {
    return value;
  }
  const Expr reg = k.let(value);
  const Range range = value.node().range;
  return range.least < 0 ? reg : assume_at_most(reg, static_cast<std::uint64_t>(range.most));
}

bool is_in(const Tile& tile, Space space) {
  return tile.memory && tile.memory->base.space == space;
}

int widest_vector(const Tile& tile, int axis) {
  const Tile::Memory& memory = *tile.memory;
  const bool may_split = memory.may_end_mid_vector && memory.ends.at(axis);
  return may_split ? 1 : std::gcd(memory.runs.at(axis), widest_access / size_of(tile.dtype));
}

// Returns how many elements each access moves between a fragment and memory.
int elements_per_access(const Copy& copy, const Fragment& fragment, const Tile& memory) {
  const std::vector<Digit>& digits = fragment.value_digits();
  const Digit first = digits.empty() ? Digit() : digits[0];
  const bool is_run = first.down + first.across == 1;
  const int longest = is_run ? std::gcd(first.size, widest_vector(memory, first.across)) : 1;
  const int size = size_of(memory.dtype);
  copy.require(copy.bytes == 0 || copy.bytes == size || copy.bytes >= std::max(size, 4),
               "accesses of one element, or of 4, 8 or 16 bytes");
  copy.require(
      copy.bytes == 0 || longest * size % copy.bytes == 0,
      fmt::format(
          "accesses of {} bytes that are contiguous and aligned in both tiles and cannot straddle "
          "the end of a tensor, but the widest such access has {}; check the fragment and the {}",
          copy.bytes, count_of(longest * size, "byte"),
          is_in(memory, Space::global) ? "tensor's alignment" : "layout"));
  return copy.bytes == 0 ? longest : copy.bytes / size;
}

void in_threads_of(Builder& k, Scope scope, const Fragment& fragment, const Builder::Body& body) {
  const bool are_all = fragment.threads() == k.threads(scope);
  k.if_(are_all ? Expr(true) : k.thread(scope) < fragment.threads(), body);
}

Regs registers_of(const Tile& tile, int first, int count) {
  const int size = size_of(tile.dtype);
  const int register_bytes = std::max(size, 4);
  return tile.regs.slice(first * size / register_bytes, count * size / register_bytes);
}

void load(Builder& k, const Copy& copy, const Tile& to, const Tile& from) {
  const ThreadAddresses addresses(k, copy.scope, from, *to.fragment);
  const int run = elements_per_access(copy, *to.fragment, from);
  const Expr fill = cast(to.dtype, cast(f64, copy.fill));
  if (run * size_of(to.dtype) >= 4) {
    k.if_(known(from.is_whole()) != 1, [&] { assign(k, to, [&](int) { return Expr(fill); }); });
    for (int value = 0; value < to.fragment->values(); value += run) {
      k.load(registers_of(to, value, run), addresses.at(value), addresses.contains(value));
    }
    return;
  }
  assign(k, to, [&](int value) {
    const Regs element = k.regs(to.dtype, 1);
    k.if_(known(from.is_whole()) != 1, [&] { k.set(element[0], fill); });
    k.load(element, addresses.at(value), addresses.contains(value));
    return Expr(element[0]);
  });
}

void store(Builder& k, const Copy& copy, const Tile& to, const Tile& from) {
  const ThreadAddresses addresses(k, copy.scope, to, *from.fragment);
  const int run = elements_per_access(copy, *from.fragment, to);
  const bool is_in_words = run * size_of(to.dtype) >= 4;
  for (int value = 0; value < from.fragment->values(); value += is_in_words ? run : 1) {
    k.scope([&] {
      const Regs values =
          is_in_words ? registers_of(from, value, run) : Regs(k.let(from.element(value)), 1);
      k.store(addresses.at(value), values, addresses.contains(value));
    });
  }
}

void require_sm(Builder& k, const Copy& copy, int sm) {
  copy.require(!k.is_amdgcn() && k.ptx().target().sm() >= sm, fmt::format("sm_{} or later", sm));
}

// ldmatrix and stmatrix need each register to hold one 8 x 8 matrix across the warp, as in the
// fragments of mma.sync.
bool is_in_8x8_matrices(const Fragment& fragment) {
  if (fragment.threads() % 32 != 0 || fragment.values() % 2 != 0) {
    return false;
  }
  for (int lane = 0; lane < 32; ++lane) {
    if (fragment.cell(lane, 1) != Cell{lane / 4, lane % 4 * 2 + 1}) {
      return false;
    }
  }
  return true;
}

// Lane 8j + r supplies the address of row r of the j-th 8 x 8 matrix.
void copy_8x8_matrices(Builder& k, const Copy& copy, const Tile& held, const Tile& shared) {
  copy.require(size_of(held.dtype) == 2, "elements of 16 bits");
  const Fragment& fragment = *held.fragment;
  copy.require(is_in_8x8_matrices(fragment),
               "a fragment that is made of 8x8 matrices, like those of mma.sync");
  const bool is_transposed = widest_vector(shared, 1) < 8;
  copy.require(widest_vector(shared, is_transposed ? 0 : 1) == 8 && copy.bytes % widest_access == 0,
               "contiguous, aligned pieces of 16 bytes in shared memory");
  const int matrices = std::gcd(held.regs.size(), 4);
  const Mod count = std::array{Mod::x1, Mod::x2, Mod::x4}.at(matrices / 2);
  const Mod order = is_transposed ? Mod::trans : Mod::none;
  in_threads_of(k, copy.scope, fragment, [&] {
    const Reg thread = k.let(k.thread(copy.scope));
    for (int first = 0; first < held.regs.size(); first += matrices) {
      const std::vector<Expr> corner = {thread / 32 * 32, (thread / 8 % matrices + first) * 2};
      const Address<Reg> line = k.address(
          shared.at(fragment.rows().offset(corner) + (is_transposed ? Expr(0) : thread % 8),
                    fragment.columns().offset(corner) + (is_transposed ? thread % 8 : Expr(0))));
      const Regs words = held.regs.slice(first, matrices);
      if (copy.to.fragment) {
        k << ptx::ldmatrix.sync.aligned.m8n8[count][order][Mod::shared][b16](words, line);
      } else {
        k << ptx::stmatrix.sync.aligned.m8n8[count][order][Mod::shared][b16](line, words);
      }
    }
  });
}

}  // namespace

ThreadAddresses::ThreadAddresses(Builder& k, Scope scope, const Tile& tile,
                                 const Fragment& fragment)
    : fragment_(fragment), addressed_(tile), guarded_(tile) {
  const Expr thread = k.thread(scope);
  Tile::Memory& memory = *guarded_.memory;
  memory.origin[0] = computed(k, memory.origin[0] + fragment.rows().offset({thread, 0}));
  memory.origin[1] = computed(k, memory.origin[1] + fragment.columns().offset({thread, 0}));
  for (std::optional<Expr>& end : memory.ends) {
    end = end ? std::optional(computed(k, *end)) : std::nullopt;
  }
  addressed_ = guarded_;
  Pointer& base = addressed_.memory->base;
  if (!memory.layout) {
    base = guarded_.at(0, 0);
    addressed_.memory->origin = {0, 0};
  }
  base.address = computed(k, base.address);
}

Pointer ThreadAddresses::at(int value) const {
  const Cell cell = fragment_.cell(0, value);
  return addressed_.at(cell.row, cell.column);
}

Expr ThreadAddresses::contains(int value) const {
  const Cell cell = fragment_.cell(0, value);
  return guarded_.contains(cell.row, cell.column);
}

// Consecutive threads follow the axis along which the first tile is contiguous, so that their
// accesses coalesce.
Fragment coalescing_fragment(int threads, const std::vector<Tile>& tiles, int bytes) {
  const Tile::Memory& first = *tiles[0].memory;
  const bool goes_down = first.runs[0] > first.runs[1] ||
                         (known(first.strides[0]) == 1 && known(first.strides[1]) != 1);
  const Shape shape = goes_down ? tiles[0].transposed().shape : tiles[0].shape;
  const auto busy_with = [&](int run) {
    const int across = std::gcd(shape.columns / run, threads);
    return across * std::gcd(shape.rows, threads / across);
  };
  int run = 1;
  for (const Tile& tile : tiles) {
    run = std::max(run, widest_vector(tile, goes_down ? 0 : 1));
  }
  run = bytes == 0 ? run : std::gcd(run, std::max(bytes / size_of(tiles[0].dtype), 1));
  while (bytes == 0 && busy_with(run) < busy_with(1)) {
    run /= 2;
  }
  const Fragment dealt = Fragment::dealt(shape, busy_with(run), run);
  return goes_down ? dealt.transposed() : dealt;
}

void copy_by_vectors(Builder& k, const Copy& copy) {
  if (copy.to.fragment && copy.from.fragment) {
    copy.require(copy.to.fragment == copy.from.fragment,
                 "the same fragment in both register tiles; to change the fragment, copy through "
                 "shared memory");
    for (int i = 0; i < copy.to.regs.size(); ++i) {
      k.set(copy.to.regs[i], copy.from.regs[i]);
    }
    return;
  }
  Tile passing = copy.to.fragment ? copy.to : copy.from;
  if (!passing.fragment) {
    passing = k.registers(passing.dtype, coalescing_fragment(k.threads(copy.scope),
                                                             {copy.from, copy.to}, copy.bytes));
  }
  in_threads_of(k, copy.scope, *passing.fragment, [&] {
    k.if_(copy.from.memory.has_value(), [&] { load(k, copy, passing, copy.from); });
    k.if_(copy.to.memory.has_value(), [&] { store(k, copy, copy.to, passing); });
  });
}

void copy_by_cp_async(Builder& k, const Copy& copy) {
  require_sm(k, copy, 80);
  copy.require(is_in(copy.from, Space::global) && is_in(copy.to, Space::shared),
               "a source in global memory and a destination in shared memory");
  copy.require(std::bit_cast<std::uint64_t>(copy.fill) == 0, "a fill of 0");
  const Fragment fragment =
      coalescing_fragment(k.threads(copy.scope), {copy.from, copy.to}, copy.bytes);
  const int run = std::min(elements_per_access(copy, fragment, copy.from),
                           elements_per_access(copy, fragment, copy.to));
  const int bytes = run * size_of(copy.to.dtype);
  copy.require(bytes >= 4, "contiguous, aligned pieces of at least 4 bytes in both tiles");
  const auto instruction =
      ptx::cp.async[bytes == widest_access ? Mod::cg : Mod::ca][Mod::shared][Mod::global];
  in_threads_of(k, copy.scope, fragment, [&] {
    const ThreadAddresses sources(k, copy.scope, copy.from, fragment);
    const ThreadAddresses targets(k, copy.scope, copy.to, fragment);
    for (int value = 0; value < fragment.values(); value += run) {
      const Address<Reg> from = k.address(sources.at(value));
      const Address<Reg> to = k.address(targets.at(value));
      if (known(sources.contains(value)) == 1) {
        k << instruction(to, from, bytes);
      } else {
        k << instruction(to, from, bytes, k.let(select(sources.contains(value), bytes, 0)));
      }
    }
  });
}

void copy_by_ldmatrix(Builder& k, const Copy& copy) {
  require_sm(k, copy, 75);
  copy.require(is_in(copy.from, Space::shared) && copy.to.fragment,
               "a source in shared memory and a destination in registers");
  copy_8x8_matrices(k, copy, copy.to, copy.from);
}

void copy_by_stmatrix(Builder& k, const Copy& copy) {
  require_sm(k, copy, 90);
  copy.require(copy.from.fragment && is_in(copy.to, Space::shared),
               "a source in registers and a destination in shared memory");
  copy_8x8_matrices(k, copy, copy.from, copy.to);
}

}  // namespace warpsmith::tile
