// `mma`, `reduce` and `map`.
#include <numeric>

#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

using tile::Builder;
using tile::Fragment;
using tile::Layout;
using tile::Per;
using tile::Scope;
using tile::Shape;
using tile::Tile;
using Elements = std::vector<Expr>;

Tile whole_matrix(Builder& k, const char* name, Direction direction, Type dtype, Shape shape) {
  return k.tensor({name, direction, dtype, {shape.rows, shape.columns}, {}, 16})
      .tile(shape, 0, 0)
      .whole();
}

using Multiply = std::function<Tile(Builder&, const Tile& a, const Tile& b)>;

void check_mma(const Machine& machine, int threads, Type dtype, Shape shape,
               const Multiply& multiply) {
  constexpr int depth = 64;
  const Array a = Array::random(dtype, {shape.rows, depth}, 1);
  const Array b = Array::random(dtype, {shape.columns, depth}, 2);
  Array want = Array::filled(f32, {shape.rows, shape.columns}, 0);
  const auto got = machine.run(threads, {a, b, want}, [&](Builder& k) {
    const Tile left = whole_matrix(k, "a", Direction::input, dtype, {shape.rows, depth});
    const Tile right = whole_matrix(k, "b", Direction::input, dtype, {shape.columns, depth});
    const Tile out = whole_matrix(k, "out", Direction::output, f32, shape);
    copy(k, Scope::block, out, multiply(k, left, right));
  });
  for (int i = 0; i < shape.rows * shape.columns; ++i) {
    for (int d = 0; d < depth; ++d) {
      want.values[i] +=
          a.values[i / shape.columns * depth + d] * b.values[i % shape.columns * depth + d];
    }
  }
  CHECK(got == want.values);
}

Multiply in_scope(Scope scope) {
  return [=](Builder& k, const Tile& a, const Tile& b) {
    const Tile sums = accumulator(k, scope, {a.shape.rows, b.shape.rows});
    mma(k, scope, sums, a, b);
    return sums;
  };
}

TEST_ON_EVERY_TARGET(multiplies, "a thread and a warp and a block each multiply") {
  check_mma(machine, 1, f32, {2, 4}, in_scope(Scope::thread));
  check_mma(machine, machine.warp(), f16, {32, 16}, in_scope(Scope::warp));
  check_mma(machine, 384, bf16, {96, 64}, in_scope(Scope::block));
  check_mma(machine, 64, bf16, {8, 16}, [](Builder& k, const Tile& a, const Tile& b) {
    const Tile sums = k.registers(f32, Fragment::dealt({8, 16}, 64, 2));
    assign(k, sums, [](int) { return Expr(0); });
    mma(k, Scope::block, sums, a, b, "fma");
    return sums;
  });
}

TEST_CASE("the other AMD GPUs multiply with their own MFMA") {
  for (const char* target : {"gfx90a", "gfx950"}) {
    check_mma(on_cpu(target), 128, bf16, {32, 32}, in_scope(Scope::block));
    check_mma(on_cpu(target), 64, f16, {16, 16}, in_scope(Scope::warp));
  }
}

TEST_ON_EVERY_HOPPER(multiplies_by_wgmma, "wgmma reads each shared layout either way round") {
  for (const Swizzle swizzle :
       {Swizzle::none, Swizzle::bytes32, Swizzle::bytes64, Swizzle::bytes128}) {
    for (const bool is_transposed : {false, true}) {
      INFO(static_cast<int>(swizzle) << " " << is_transposed);
      const auto staged = [&](Builder& k, const Tile& from) {
        const Tile lying = is_transposed ? from.transposed() : from;
        const Tile stage = k.shared({bf16, lying.shape, swizzle}, 2).stage(1);
        copy(k, Scope::block, stage, lying);
        k << ptx::fence.proxy.async();
        k.barrier();
        return is_transposed ? stage.transposed() : stage;
      };
      check_mma({"sm_90a", device}, 128, bf16, {128, 64},
                [&](Builder& k, const Tile& a, const Tile& b) {
                  return in_scope(Scope::warpgroup)(k, staged(k, a), staged(k, b));
                });
    }
  }
}

TEST_CASE("an mma that cannot be met says which condition failed") {
  const auto message = [](const char* target, Scope scope, Type dtype, int depth,
                          const char* family) {
    return refusal(target,
                   [&](Builder& k) {
                     const Tile both = k.shared(dtype, Layout::row_major({64, depth}));
                     mma(k, scope, accumulator(k, scope, {64, 64}), both, both, family);
                   })
        .message;
  };
  CHECK(has(message("sm_80", Scope::warpgroup, f16, 16, ""), "'wgmma' needs sm_90a"));
  CHECK(has(message("sm_90a", Scope::warpgroup, f16, 16, ""), "a SharedLayout"));
  CHECK(has(message("sm_90a", Scope::warp, f16, 16, "wgmma"), "the scope of a warpgroup"));
  CHECK(has(message("sm_90a", Scope::warp, f16, 16, "mfma"), "an AMD GPU"));
  CHECK(has(message("gfx942", Scope::warp, f16, 16, "mma.sync"), "sm_80 or later"));
  CHECK(has(message("gfx942", Scope::warp, f32, 16, ""), "both f16 or both bf16"));
  CHECK(has(message("sm_80", Scope::block, f16, 24, ""), "a multiple of 16"));
  const auto too_small = [](Builder& k) {
    accumulator(k, Scope::block, {16, 16});
  };
  CHECK(has(refusal("sm_80", too_small).message, "into whole instructions of 16x8"));
}

TEST_ON_EVERY_TARGET(reduces_values, "every thread gets the reduction of its scope") {
  const std::vector<std::pair<int, Scope>> cases = {{128, Scope::warp},   {256, Scope::warpgroup},
                                                    {96, Scope::block},   {35, Scope::block},
                                                    {1024, Scope::block}, {2, Scope::thread}};
  for (const auto& one : cases) {
    const int threads = one.first;
    INFO(threads);
    const Array values = Array::random(s64, {threads}, threads);
    int group = 0;
    const auto got = machine.run(threads, {values, values}, [&](Builder& k) {
      const Reg value = k.load(k.input("in", s64, {threads}).at({k.thread()}));
      const tile::Pointer out = k.output("out", s64, {threads}).at({k.thread()});
      group = k.threads(one.second);
      k.for_(0, 2, 1, [&](Reg) { k.store(out, reduce(k, one.second, value, std::plus())); });
    });
    for (int thread = 0; thread < threads; ++thread) {
      const auto first = values.values.begin() + (thread - thread % group);
      REQUIRE(got[thread] == std::accumulate(first, first + group, 0.0));
    }
  }
}

TEST_ON_EVERY_TARGET(reduces_lines, "a map repeats the reductions of rows and of columns") {
  constexpr Shape shape = {32, 64};
  const Array x = Array::random(f16, {32, 64}, 6);
  for (const bool is_accumulator : {false, true}) {
    const auto got = machine.run(128, {x, Array::filled(s32, x.shape, 0)}, [&](Builder& k) {
      const Tile in = whole_matrix(k, "in", Direction::input, f16, shape);
      const Tile out = whole_matrix(k, "out", Direction::output, s32, shape);
      const Tile held = is_accumulator ? accumulator(k, Scope::block, shape)
                                       : k.registers(f32, Fragment::dealt(shape, 128, 4));
      map(k, Scope::block, held, {in}, [](const Elements& e) { return cast(f32, e[0]); });
      const Tile rows = reduce(k, Scope::block, held, Per::row, std::plus());
      const Tile columns = reduce(k, Scope::block, held, Per::column, std::plus());
      map(k, Scope::block, out, {held, rows, columns},
          [](const Elements& e) { return cast(s32, e[0] + e[1] * 10 + e[2] * 1000); });
    });
    std::vector<double> rows(32);
    std::vector<double> columns(64);
    for (int i = 0; i < 32 * 64; ++i) {
      rows[i / 64] += x.values[i];
      columns[i % 64] += x.values[i];
    }
    for (int i = 0; i < 32 * 64; ++i) {
      REQUIRE(got[i] == x.values[i] + rows[i / 64] * 10 + columns[i % 64] * 1000);
    }
  }
}

TEST_CASE("a reduction or a map that cannot be met says which condition failed") {
  const auto message = [](const std::function<void(Builder&, const Tile&, const Tile&)>& use) {
    return refusal("gfx942",
                   [&](Builder& k) {
                     use(k, k.shared(f16, Layout::row_major({32, 64})),
                         k.registers(f16, Fragment::dealt({32, 64}, 256, 2)));
                   })
        .message;
  };
  const auto first = [](const Elements& e) {
    return e[0];
  };
  CHECK(has(message([](Builder& k, const Tile& shared, const Tile&) {
              reduce(k, Scope::block, shared, Per::row, std::plus());
            }),
            "a tile in registers"));
  CHECK(has(message([](Builder& k, const Tile&, const Tile& held) {
              reduce(k, Scope::block, held, Per::row, std::plus());
            }),
            "32 or 64 bits"));
  CHECK(has(message([&](Builder& k, const Tile& shared, const Tile& held) {
              map(k, Scope::warp, shared, {held}, first);
            }),
            "at most the scope's 64 threads"));
  CHECK(has(message([&](Builder& k, const Tile&, const Tile& held) {
              map(k, Scope::block, accumulator(k, Scope::block, held.shape), {held}, first);
            }),
            "the same fragment"));
  CHECK(has(message([&](Builder& k, const Tile& shared, const Tile& held) {
              map(k, Scope::block, held, {shared.transposed()}, first);
            }),
            "the result's shape 32x64"));
}

}  // namespace
}  // namespace warpsmith::test
