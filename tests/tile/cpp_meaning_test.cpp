// Literals, promotions, indices and loops mean what they do in C++, or are refused.
#include <cmath>
#include <limits>

#include "runtime/binding/formulas.hpp"
#include "support/expr/parse_expr.hpp"
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

constexpr std::int32_t s32_max = std::numeric_limits<std::int32_t>::max();
constexpr std::int32_t s32_min = std::numeric_limits<std::int32_t>::min();
constexpr std::uint32_t u32_max = std::numeric_limits<std::uint32_t>::max();
constexpr std::uint64_t u64_max = std::numeric_limits<std::uint64_t>::max();

// Makes values that nothing knows as the kernel is built.
struct Unknown {
  Reg operator()(Type type, const Expr& value) const { return k.let(cast(type, value)); }

  tile::Builder& k;
};

struct Sample {
  std::string text;
  std::function<Expr(tile::Builder&, const Unknown&)> make;
  double value = 0;
  std::string refusal = {};
};

#define MAKER(...)                                                                   \
  []([[maybe_unused]] tile::Builder& k, [[maybe_unused]] const Unknown& v) -> Expr { \
    return __VA_ARGS__;                                                              \
  }
#define GIVES(code, value)    \
  Sample {                    \
    #code, MAKER(code), value \
  }
#define REFUSED(code, reason)     \
  Sample {                        \
    #code, MAKER(code), 0, reason \
  }

void check_values(const Machine& machine, const std::vector<Sample>& samples) {
  const auto count = static_cast<int>(samples.size());
  const auto got = machine.run(1, {Array::filled(f64, {count}, 0)}, [&](tile::Builder& k) {
    const tile::View out = k.output("out", f64, {count});
    for (int i = 0; i < count; ++i) {
      INFO(samples[i].text);
      k.scope([&] { k.store(out.at({i}), cast(f64, k.let(samples[i].make(k, {k})))); });
    }
  });
  for (int i = 0; i < count; ++i) {
    INFO(samples[i].text);
    CHECK(got[i] == samples[i].value);
  }
}

void check_refusals(const std::vector<Sample>& samples) {
  for (const char* target : {"sm_80", "gfx942"}) {
    for (const Sample& sample : samples) {
      INFO(sample.text << " on " << target);
      const auto use = [&](tile::Builder& k) {
        k.let(sample.make(k, {k}));
      };
      CHECK(has(refusal(target, use).message, sample.refusal));
    }
  }
}

Expr assigned(tile::Builder& k, Type type, const Expr& value) {
  const Reg target = k.regs(type, 1)[0];
  k.set(target, value);
  return target;
}

TEST_ON_EVERY_TARGET(literals_keep_values, "a literal keeps its value and its C++ type") {
  check_values(machine, {GIVES(1ULL << v(u32, 40), 0x1p40),
                         GIVES(k.let(1ULL) << v(u32, 40), 0x1p40),
                         GIVES(~0ULL >> v(u32, 32), u32_max),
                         GIVES(v(u32, 65536) * 65536ULL, 0x1p32),
                         GIVES(v(u32, 1) - 2LL, -1),
                         GIVES(v(s32, -8) / 2U, 0x1p31 - 4),
                         GIVES(v(f64, 1) / u64_max, 0x1p-64),
                         GIVES(v(f64, 1) * std::numeric_limits<std::int64_t>::min(), -0x1p63),
                         GIVES(cast(s64, 123456789.0), 123456789),
                         GIVES(cast(f32, 0x20'0000'2000'0001), 0x1.000002p53),
                         GIVES(v(f64, 1) * (Expr(0.1) + 0.2), 0.1 + 0.2),
                         GIVES(v(f64, 1) * (Expr(0.1F) + 0.2F), 0.1F + 0.2F),
                         GIVES(v(f64, 1) * select(v(pred, 1), 0.1, 0.2), 0.1),
                         GIVES(v(f32, 1) * select(v(pred, 1), 0.1, 0.2), 0.1F),
                         GIVES(v(f64, 1) * select(v(pred, 1), 1e300, 0), 1e300),
                         GIVES(math::fma(v(f64, 1), select(v(pred, 1), 0.1, 0.2), 0), 0.1),
                         GIVES(select(v(pred, 1), 1, 2) - 5, -4),
                         GIVES(select(v(pred, 1), 1ULL, 2ULL) << 40, 0x1p40),
                         GIVES(v(f32, 0.1) > 0.1, 1),
                         GIVES(v(f32, 0.1) == 0.1, 0),
                         GIVES(v(f32, 0.1) == 0.1F, 1),
                         GIVES(0.1 < v(f16, 0.1), 0),
                         GIVES(v(f16, 0.25) * 65504, 16376),
                         GIVES(1e300, 1e300)});
}

TEST_CASE("a literal that its type cannot hold is refused") {
  const std::string no_value = "is not a value of type";
  check_refusals({REFUSED(v(f16, 1) * 100000, no_value), REFUSED(v(f16, 1) * 1e-10, no_value),
                  REFUSED(min(v(bf16, 1), 1e39), no_value), REFUSED(v(f32, 1) + 1e300, no_value),
                  REFUSED(1e-60 * v(f32, 1), no_value),
                  REFUSED(select(v(pred, 1), v(e4m3, 1), 1000), no_value),
                  REFUSED(assigned(k, e5m2, 1e5), no_value),
                  REFUSED(assigned(k, s64, u64_max), no_value),
                  REFUSED(assigned(k, u32, u64_max), no_value), REFUSED(v(u32, 1) + -1, no_value),
                  REFUSED(assigned(k, u32, 1ULL << v(u32, 1)), "cast(u32"),
                  REFUSED(assigned(k, u8, select(v(pred, 1), 300, 0)), "cast(u8")});
}

TEST_CASE("what C++ leaves undefined is refused where it is known") {
  check_refusals(
      {REFUSED(v(u32, 1) << 32, "by 0 to 31 bits"), REFUSED(v(s64, 1) >> 64, "by 0 to 63 bits"),
       REFUSED(v(u8, 1) >> -1, "by 0 to 31 bits"), REFUSED(Expr(1) << 40, "by 0 to 31 bits"),
       REFUSED(v(u32, 1) << (k.thread() + 32), "by 0 to 31 bits"),
       REFUSED(v(u8, 1) % 0ULL, "division by zero"),
       REFUSED(ceil_div(v(s32, 1), 0), "division by zero"),
       REFUSED(ceil_div(v(f32, 1), 2), "does not apply to f32"),
       REFUSED(~v(pred, 1), "does not apply to pred")});
}

TEST_ON_EVERY_TARGET(narrow_integers_promote,
                     "8 and 16 bits promote to int, and are assigned back") {
  check_values(machine, {GIVES(v(u8, 5) - 8, -3), GIVES(k.let(v(u8, 0x35) & 15) - 8, -3),
                         GIVES(v(u16, 1) - v(u16, 2) < 0, 1), GIVES(-v(u16, 7), -7),
                         GIVES(~v(u8, 0), -1), GIVES(v(u16, 300) * v(u16, 300), 90000),
                         GIVES(v(u16, 1) << 20, 0x1p20), GIVES(math::abs(v(s16, -32768)), 32768),
                         GIVES(v(u8, 200) + v(s8, -1), 199), GIVES(v(u32, 10) + (v(u8, 5) - 8), 7),
                         GIVES(assigned(k, u16, v(u16, 65535) + v(u16, 2)), 1),
                         GIVES(assigned(k, u32, v(u8, 200) + v(u8, 200)), 400),
                         GIVES(assigned(k, u32, v(u32, 5) * sizeof(float)), 20),
                         GIVES(k.let(1 << v(u32, 3)) + v(u32, 1), 9),
                         GIVES(k.let(select(v(pred, 1), 1, 0)) + v(u32, 1), 2),
                         GIVES(k.let(v(u32, 9) / sizeof(float)) + v(u32, 1), 3)});
}

TEST_ON_EVERY_TARGET(ceil_div_rounds_up, "ceil_div rounds up for every sign and size") {
  check_values(
      machine,
      {GIVES(ceil_div(v(s32, -8), 4), -2), GIVES(ceil_div(v(s32, -7), 4), -1),
       GIVES(ceil_div(v(s32, 7), v(s32, -4)), -1), GIVES(ceil_div(v(s32, -7), v(s32, -4)), 2),
       GIVES(ceil_div(v(s32, s32_max), 2), 0x1p30), GIVES(ceil_div(v(u32, u32_max), 256), 0x1p24),
       GIVES(ceil_div(v(u32, 0), v(u32, 3)), 0), GIVES(ceil_div(v(u64, u64_max), 2), 0x1p63)});
}

std::int64_t on_host(const Expr& formula, std::int64_t n) {
  Formulas formulas;
  const Slot slot = formulas.add(parse_expr(stored_text(formula)));
  Formulas::Values values = {};
  values[formulas.symbols().at("n")] = n;
  formulas.evaluate(values);
  return values[slot];
}

TEST_CASE("the host computes by value too") {
  STATIC_REQUIRE(ceil_div(-8, 4) == -2);
  STATIC_REQUIRE(ceil_div(7, -4) == -1);
  STATIC_REQUIRE(ceil_div(-7, -4) == 2);
  STATIC_REQUIRE(ceil_div(u32_max, 256U) == 1U << 24U);
  CHECK(has(error_of([] { ceil_div(-8, 4U); }).message, "ceil_div(-8, 4) has no value"));
  CHECK(has(error_of([] { ceil_div(1, 0); }).message, "has no value"));
  CHECK(has(error_of([] { ceil_div(s32_min, -1); }).message, "has no value"));

  const Expr n = symbol("n");
  CHECK(on_host(ceil_div(n, 4), -8) == -2);
  CHECK(on_host(ceil_div(n, 2), std::numeric_limits<std::int64_t>::max()) == 1LL << 62);
  CHECK(on_host((n - sizeof(float)) / 2, 0) == -2);
  CHECK(on_host(n * (select(n > 0, 1, 2) - 5), 3) == -12);
  CHECK(on_host(n << 62, 4) == Formulas::undefined);
  CHECK(has(error_of([&] { Formulas().add(n + u64_max); }).message, "not a value of type s64"));
}

TEST_ON_EVERY_TARGET(indices_do_not_wrap, "no operator hides a wrap from widen") {
#define BIG (v(u32, 65536) * v(u32, 65536))
#define KNOWN_BIG (cast(u32, 65536) * 65536)
  check_values(machine, {GIVES(widen(BIG / 2 + 1), 0x1p31 + 1),
                         GIVES(widen(BIG % 7), 4),
                         GIVES(widen(BIG >> 1), 0x1p31),
                         GIVES(widen(BIG | 1), 0x1p32 + 1),
                         GIVES(widen(BIG ^ 1), 0x1p32 + 1),
                         GIVES(widen((BIG + 7) & ~3U), 0x1p32 + 4),
                         GIVES(widen((BIG + 7) & ~(v(u32, 4) - 1)), 0x1p32 + 4),
                         GIVES(widen((BIG + 7) & 3), 3),
                         GIVES(widen(select(v(pred, 1), BIG, 0)), 0x1p32),
                         GIVES(widen(select(BIG < 4, 1, 2)), 2),
                         GIVES(widen(min(BIG, 9)), 9),
                         GIVES(widen(max(BIG, 9)), 0x1p32),
                         GIVES(widen(ceil_div(BIG + 1, 2)), 0x1p31 + 1),
                         GIVES(widen(cast(s32, BIG) + 1), 0x1p32 + 1),
                         GIVES(widen(cast(u64, BIG) + 1), 0x1p32 + 1),
                         GIVES(widen(BIG + 1ULL), 0x1p32 + 1),
                         GIVES(widen(cast(u32, cast(f32, BIG) / 4)), 0x1p30),
                         GIVES(widen((v(s32, 1) - 9) / 2 + 5), 1),
                         GIVES(widen(min(v(u32, 0) - 1, 9)), 9),
                         GIVES(widen(1 << v(u32, 40)), 0x1p40),
                         GIVES(widen(KNOWN_BIG / 2 + v(u32, 1)), 0x1p31 + 1),
                         GIVES(widen(v(u32, 1) + KNOWN_BIG), 0x1p32 + 1),
                         GIVES(widen(select(KNOWN_BIG < 4, v(u32, 1), 2)), 2),
                         GIVES(select(KNOWN_BIG < 4, v(u32, 1), 2), 1),
                         GIVES(widen(k.let(BIG) / 2), 0)});
}

TEST_CASE("an index that seems meant to wrap is refused") {
  check_refusals({REFUSED(widen(v(u32, 1) * 2654435761U >> 24), "meant to wrap"),
                  REFUSED(widen((v(u32, 1) * 73856093 ^ 5) % 100), "meant to wrap"),
                  REFUSED(widen(v(u32, 1) << 24 >> 24), "meant to wrap")});
}

TEST_CASE("a known index that no address holds is refused") {
  check_refusals(
      {REFUSED(k.load(k.shared(f32, 4) + (1 << 30)), "out of range for shared memory"),
       REFUSED(k.load(k.input("x", f32, {4}).at({1LL << 62})), "overflows a 64-bit address")});
}

// Of a matrix of 64 by 64 at address 0.
Expr of_matrix(const std::function<Expr(const tile::View&)>& question) {
  const tile::View matrix = {{cast(u64, 0), f32}, {cast(u32, 64), cast(u32, 64)}, {64, 1}};
  return question(matrix);
}

#define OF_MATRIX(code) of_matrix([&](const tile::View& m) { return code; })

Expr elements_to(const tile::Pointer& pointer) {
  return cast(s64, pointer.address + pointer.offset) / 4;
}

TEST_ON_EVERY_TARGET(tiles_do_not_wrap, "a tile far beyond its tensor does not come back into it") {
  check_values(machine,
               {GIVES(OF_MATRIX(m.tile({1, 64}, 0, v(u32, 0)).is_whole()), 1),
                GIVES(OF_MATRIX(m.tile({1, 64}, 0, v(u32, 1 << 26)).contains(0, 0)), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, 0, 1 << 26).contains(0, 0)), 0),
                GIVES(OF_MATRIX(m.tile({1, 48}, 0, v(u32, 89'478'485)).is_whole()), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, BIG / 2, 0).contains(0, 0)), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, v(s64, 1LL << 32), 0).contains(0, 0)), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, v(s32, -1), 0).contains(0, 0)), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, 0, 0).contains(0, BIG | 1)), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, 1, 0).contains(v(u32, u32_max), 0)), 0),
                GIVES(OF_MATRIX(m.tile({1, 64}, 1, 0).contains(v(s32, -1), 0)), 1),
                GIVES(OF_MATRIX(m.slice(1, 0, v(s32, -1)).tile({1, 64}, 0, 0).contains(0, 0)), 0),
                GIVES(OF_MATRIX(m.slice(1, v(u32, 48), 32).sizes[1]), 16),
                GIVES(OF_MATRIX(m.slice(0, BIG, 32).sizes[0]), 0),
                GIVES(OF_MATRIX(elements_to(m.tile({1, 64}, 1, 0).at(v(s32, -1), 3))), 3),
                GIVES(OF_MATRIX(elements_to(m.tile({1, 64}, 0, 0).at(0, BIG >> 1))), 0x1p31),
                GIVES(OF_MATRIX(elements_to(m[BIG / 64].at({1}))), 0x1p32 + 1)});
}

// A thousand times the turns, and the last counter modulo that.
Expr turns(tile::Builder& k, const Expr& first, const Expr& end, const Expr& step) {
  const Reg count = k.let(0);
  const Reg last = k.let(0);
  const auto turn = [&](Reg i) {
    k.set(count, count + 1);
    k.set(last, cast(u32, i) % 1000);
  };
  k.for_(first, end, step, turn);
  const Reg expected = k.let(count);
  if (k.is_amdgcn()) {
    k.amdgcn().for_(first, end, step, turn);
  } else {
    k.ptx().for_(first, end, step, turn);
  }
  return select(count == 2 * expected, expected * 1000 + last, u32_max);
}

TEST_ON_EVERY_TARGET(loops_end, "a loop counts either way, and its counter never wraps") {
  check_values(
      machine,
      {GIVES(turns(k, v(s32, 4), -1, -1), 5000), GIVES(turns(k, 4, -1, -1), 5000),
       GIVES(turns(k, v(u32, 7), 0, -3), 3001), GIVES(turns(k, v(s32, 7), 0, v(s32, -3)), 3001),
       GIVES(turns(k, v(s32, 0), 7, v(s32, 3)), 3006), GIVES(turns(k, -3, 3, 2), 3001),
       GIVES(turns(k, 0, -3, 1), 0), GIVES(turns(k, u32_max - 5, v(u32, u32_max), 4), 2294),
       GIVES(turns(k, 0, u32_max, v(u32, 1U << 31U)), 2648),
       GIVES(turns(k, v(s32, s32_max - 5), s32_max, 4), 2646),
       GIVES(turns(k, v(s32, s32_min + 5), s32_min, -4), 2649),
       GIVES(turns(k, v(u64, u64_max - 5), u64_max, 4), 2294),
       GIVES(turns(k, v(u16, 65530), 65535, 4), 2534), GIVES(turns(k, v(u8, 250), 255, 4), 2254),
       GIVES(turns(k, 0, 1LL << 33, 1LL << 32), 2000), GIVES(turns(k, v(f32, 2), 0, -0.5), 4000)});
}

TEST_CASE("a loop that has no one meaning is refused") {
  check_refusals({REFUSED(turns(k, 0, 4, 0), "step cannot be 0"),
                  REFUSED(turns(k, v(f32, 0), 4, 0.0), "step cannot be 0"),
                  REFUSED(turns(k, v(u32, 4), -1, -1), "not a value of type u32"),
                  REFUSED(turns(k, -2, v(u32, 4), 1), "not a value of type u32"),
                  REFUSED(turns(k, v(s32, 0), v(u32, 4), 1), "cast(s32"),
                  REFUSED(turns(k, v(u32, 0), v(u8, 4) - 8, 1), "cast(u32"),
                  REFUSED(turns(k, v(u32, 4), 0, v(s32, -1)), "the counter is unsigned")});
}

}  // namespace
}  // namespace warpsmith::test
