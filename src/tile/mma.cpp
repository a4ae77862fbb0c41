// The lowerers of `mma`.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "tile/standard_lowerers.hpp"

namespace warpsmith::tile {
namespace {

// The K of every tensor core instruction that this file emits. All have 16-bit operands.
constexpr int step_k = 16;

// One warp-level matrix instruction: its fragments, and a function that emits it.
struct Atom {
  Fragment a;
  Fragment b;
  Fragment sums;
  std::function<void(Regs sums, Regs a, Regs b)> emit;
};

// B is passed as the MFMA's first operand, so that a lane's accumulator values are consecutive
// along a row.
Fragment warp_sums(const Builder& k) {
  return k.is_amdgcn() ? mfma_accumulator(16).transposed() : mma_accumulator();
}

bool divides(Shape part, Shape whole) {
  return whole.rows > 0 && whole.columns > 0 && whole.rows % part.rows == 0 &&
         whole.columns % part.columns == 0;
}

Shape operator/(Shape whole, Shape part) {
  return {whole.rows / part.rows, whole.columns / part.columns};
}

std::optional<Fragment> covering(const Fragment& atom, Shape shape) {
  return divides(atom.shape(), shape) ? std::optional(atom.repeated(shape / atom.shape()))
                                      : std::nullopt;
}

// Chooses the grid that makes each warp's part closest to square, because the warps then read the
// fewest operand elements.
std::optional<Shape> grid_of_warps(Builder& k, Shape shape) {
  const int warps = k.threads() / k.threads(Scope::warp);
  std::optional<Shape> best;
  const auto lines_read = [&](Shape grid) {
    return shape.rows / grid.rows + shape.columns / grid.columns;
  };
  for (int down = 1; down <= warps; ++down) {
    const Shape grid = {down, warps / down};
    const bool serves =
        warps % down == 0 && divides(grid, shape) && covering(warp_sums(k), shape / grid);
    if (serves && (!best || lines_read(grid) < lines_read(*best))) {
      best = grid;
    }
  }
  return best;
}

void require_tensor_core_tiles(Builder& k, const Mma& mma, Scope scope) {
  constexpr std::array scopes = {"a thread", "a warp", "a warpgroup", "a block"};
  mma.require(mma.scope == scope,
              fmt::format("the scope of {}", scopes.at(static_cast<std::size_t>(scope))));
  mma.require(mma.a.dtype == mma.b.dtype && (mma.a.dtype == f16 || mma.a.dtype == bf16),
              "operands that are both f16 or both bf16");
  mma.require(mma.a.shape.columns % step_k == 0, "a K that is a multiple of 16");
  mma.require(mma.sums.dtype == f32 && mma.sums.fragment &&
                  mma.sums.fragment == sums_for(k, scope, mma.sums.shape),
              "an f32 accumulator with the fragment that accumulator() returns for this scope");
}

// Returns the operand's registers for one step along K, with one entry for each group of rows that
// an instruction takes. An operand in memory is loaded first.
std::vector<Regs> atoms_of(Builder& k, const Mma& mma, const Tile& operand, const Fragment& atom,
                           int step) {
  const Shape slice = {operand.shape.rows, step_k};
  Tile held = operand;
  if (operand.memory) {
    held = k.registers(operand.dtype, *covering(atom, slice));
    copy(k, Scope::warp, held, operand.tile(slice, 0, step));
    step = 0;
  }
  mma.require(held.fragment == covering(atom, held.shape),
              "operands that are in memory, or in registers as repeated() copies of the "
              "instruction's fragment");
  const Shape counts = held.shape / atom.shape();
  const int words = atom.values() / 2;
  std::vector<Regs> atoms(counts.rows);
  for (int line = 0; line < counts.rows; ++line) {
    atoms[line] = held.regs.slice((line * counts.columns + step) * words, words);
  }
  return atoms;
}

void multiply_by_atoms(Builder& k, const Mma& mma, const Atom& atom) {
  const int size = atom.sums.values();
  for (int step = 0; step < mma.a.shape.columns / step_k; ++step) {
    k.scope([&] {
      const std::vector<Regs> rows = atoms_of(k, mma, mma.a, atom.a, step);
      const std::vector<Regs> columns = atoms_of(k, mma, mma.b, atom.b, step);
      int first = 0;
      for (const Regs& a : rows) {
        for (const Regs& b : columns) {
          atom.emit(mma.sums.regs.slice(first, size), a, b);
          first += size;
        }
      }
    });
  }
}

// Returns the operand's elements at index `depth` along K, for each row of the operand that this
// thread's accumulator values need.
std::map<int, Expr> terms_of(Builder& k, const Tile& operand, const Fragment& sums,
                             const Expr& own_line, int depth) {
  std::map<int, Expr> terms;
  for (int value = 0; value < sums.values(); ++value) {
    const int line = sums.cell(0, value).row;
    if (operand.fragment) {
      terms.emplace(line, operand.element(value_at(*operand.fragment, {line, depth})));
    } else if (!terms.contains(line)) {
      const Regs term = Regs(k.let(cast(operand.dtype, 0)), 1);
      k.load(term, operand.at(own_line + line, depth), operand.contains(own_line + line, depth));
      terms.emplace(line, term[0]);
    }
  }
  return terms;
}

}  // namespace

std::optional<Fragment> sums_for(Builder& k, Scope scope, Shape shape) {
  if (scope == Scope::thread) {
    return covering(Fragment({}, {}), shape);
  }
  if (scope == Scope::warp) {
    return covering(warp_sums(k), shape);
  }
  if (scope == Scope::warpgroup) {
    return divides({64, 8}, shape) && shape.columns <= 256
               ? covering(wgmma_accumulator(shape.columns), shape)
               : std::nullopt;
  }
  const std::optional<Shape> grid = grid_of_warps(k, shape);
  return grid ? std::optional(covering(warp_sums(k), shape / *grid)->spread(*grid)) : std::nullopt;
}

Tile accumulator(Builder& k, Scope scope, Shape shape, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  const std::optional<Fragment> fragment = sums_for(k, scope, shape);
  if (!fragment) {
    const Shape atom = scope == Scope::warpgroup ? Shape{64, 8} : warp_sums(k).shape();
    throw Error(
        FindingKind::lowering,
        fmt::format(
            "an accumulator of {} cannot be divided into whole instructions of {} for each {}",
            to_string(shape), to_string(atom),
            scope == Scope::warpgroup ? "warpgroup, with at most 256 columns in all" : "warp"),
        helper.caller());
  }
  const Tile sums = k.registers(f32, *fragment);
  assign(k, sums, [](int) { return Expr(0); });
  return sums;
}

void mma_by_fma(Builder& k, const Mma& mma) {
  const Tile& sums = mma.sums;
  mma.require(
      sums.fragment && (sums.dtype == f32 || sums.dtype == f64) &&
          sums.fragment->threads() == k.threads(mma.scope),
      "an f32 or f64 accumulator in registers, distributed over all the threads of the scope");
  mma.require(mma.scope == Scope::thread || (mma.a.memory && mma.b.memory),
              "operands in memory, unless the scope is one thread");
  const Reg row = k.let(sums.fragment->rows().offset({k.thread(mma.scope), 0}));
  const Reg column = k.let(sums.fragment->columns().offset({k.thread(mma.scope), 0}));
  for (int depth = 0; depth < mma.a.shape.columns; ++depth) {
    k.scope([&] {
      const std::map<int, Expr> a = terms_of(k, mma.a, *sums.fragment, row, depth);
      const std::map<int, Expr> b = terms_of(k, mma.b, sums.fragment->transposed(), column, depth);
      assign(k, sums, [&](int value) {
        const Cell cell = sums.fragment->cell(0, value);
        return math::fma(a.at(cell.row), b.at(cell.column), sums.regs[value]);
      });
    });
  }
}

void mma_by_mma_sync(Builder& k, const Mma& mma) {
  mma.require(!k.is_amdgcn() && k.ptx().target().sm() >= 80, "sm_80 or later");
  require_tensor_core_tiles(k, mma, Scope::warp);
  const Type type = mma.a.dtype;
  const auto emit = [&](Regs sums, Regs a, Regs b) {
    k << ptx::mma.sync.aligned.m16n8k16.row.col[f32][type][type][f32](sums, a, b, sums);
  };
  multiply_by_atoms(k, mma, {mma_a(type), mma_b(type), warp_sums(k), emit});
}

void mma_by_mfma(Builder& k, const Mma& mma) {
  mma.require(k.is_amdgcn(), "an AMD GPU");
  mma.require(k.amdgcn().target() != "gfx908", "gfx90a or later");
  require_tensor_core_tiles(k, mma, Scope::warp);
  const bool is_f16 = mma.a.dtype == f16;
  const amdgcn::Mnemonic usual =
      is_f16 ? amdgcn::v_mfma_f32_16x16x16_f16 : amdgcn::v_mfma_f32_16x16x16_bf16;
  const amdgcn::Mnemonic older =
      is_f16 ? amdgcn::v_mfma_f32_16x16x16f16 : amdgcn::v_mfma_f32_16x16x16bf16_1k;
  const auto emit = [&](Regs sums, Regs a, Regs b) {
    k << (k.amdgcn().target() == "gfx90a" ? older : usual)(sums, b, a, sums);
  };
  const Fragment operand = mfma_operand(16, step_k);
  multiply_by_atoms(k, mma, {operand, operand, warp_sums(k), emit});
}

void mma_by_warps(Builder& k, const Mma& mma) {
  require_tensor_core_tiles(k, mma, Scope::block);
  mma.require(mma.a.memory && mma.b.memory, "operands in memory");
  const Shape grid = *grid_of_warps(k, mma.sums.shape);
  const Shape part = mma.sums.shape / grid;
  const int depth = mma.a.shape.columns;
  const Reg warp = k.let(k.thread() / k.threads(Scope::warp), "warp");
  tile::mma(k, Scope::warp, {f32, part, {}, covering(warp_sums(k), part), mma.sums.regs},
            mma.a.tile({part.rows, depth}, warp / grid.columns, 0),
            mma.b.tile({part.columns, depth}, warp % grid.columns, 0));
}

}  // namespace warpsmith::tile
