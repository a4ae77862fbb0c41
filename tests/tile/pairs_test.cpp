// Packed f16x2 and bf16x2 values compute, in each half, what the host computes.
#include "support/expr/pairs.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "support/expr/constants.hpp"
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

using Word = std::uint32_t;
using Halves = std::array<double, 2>;

struct PairCase {
  std::string name;
  std::function<Expr(const Expr& a, const Expr& b, const Expr& c)> on_device;
  std::function<double(double a, double b, double c)> on_host;
};

// An inexact sum gets an odd last bit, so that rounding it again is the same as rounding once.
double fma_to_odd(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double from_c = sum - product;
  const double lost = (product - (sum - from_c)) + (c - from_c);
  const bool is_even = std::bit_cast<std::uint64_t>(sum) % 2 == 0;
  return std::isfinite(sum) && lost != 0 && is_even ? std::nextafter(sum, lost * HUGE_VAL) : sum;
}

double least_of(double a, double b) {
  return a == b && std::signbit(b) ? b : std::fmin(a, a == b ? a : b);
}

#define PAIR_CASE(device, host)                                                               \
  PairCase {                                                                                  \
    #device,                                                                                  \
        []([[maybe_unused]] const Expr& a, [[maybe_unused]] const Expr& b,                    \
           [[maybe_unused]] const Expr& c) { return device; },                                \
        []([[maybe_unused]] double a, [[maybe_unused]] double b, [[maybe_unused]] double c) { \
          return host;                                                                        \
        }                                                                                     \
  }

std::vector<PairCase> pair_cases() {
  return {
      PAIR_CASE(a + b, a + b),
      PAIR_CASE(a - b, a - b),
      PAIR_CASE(a * b, a * b),
      PAIR_CASE(a / b, a / b),
      PAIR_CASE(-a, -a),
      PAIR_CASE(math::abs(a), std::abs(a)),
      PAIR_CASE(min(a, b), least_of(a, b)),
      PAIR_CASE(max(a, b), -least_of(-a, -b)),
      PAIR_CASE(math::fma(a, b, c), fma_to_odd(a, b, c)),
      PAIR_CASE(math::fma(2, b, -0.75), fma_to_odd(2, b, -0.75)),
      PAIR_CASE(1 - a, 1 - a),
      PAIR_CASE(a * 0.5, a * 0.5),
      PAIR_CASE(a + 0, a + 0.0),
      PAIR_CASE(select(cast(b32, a) == cast(b32, a), c, 2), c),
      PAIR_CASE(select(cast(b32, a) != cast(b32, a), c, 2), 2.0),
      PAIR_CASE(pack(a.type(), low_half(a), high_half(a)), a),
      PAIR_CASE(pack(a.type(), cast(f32, low_half(a)) * 3, cast(f32, high_half(a)) * 3), a * 3)};
}

Word word_of(Type type, Halves halves) {
  const auto bits = [&](double half) {
    return static_cast<Word>(encode_float(half_of(type), half));
  };
  return bits(halves[1]) << 16U | bits(halves[0]);
}

// Three operands for each thread.
std::vector<Word> pair_operands(Type type) {
  const double infinity = std::numeric_limits<double>::infinity();
  const double tiny = decode_float(half_of(type), 1);
  // 1.5 * (1 + 2^-7) and 1.5 * (1 + 3 * 2^-7) lie halfway between two bf16 values.
  const std::vector<Halves> edges = {{1.5, 1.5},
                                     {1 + 0x1p-7, 1 + 0x3p-7},
                                     {-tiny, tiny},
                                     {-1.5, -1.5},
                                     {1 + 0x1p-7, 1 + 0x3p-7},
                                     {tiny, -tiny},
                                     {1.5, 1.5},
                                     {1 + 0x1p-7, 1 + 0x3p-7},
                                     {0, 0},
                                     {0.0, -0.0},
                                     {-0.0, 2},
                                     {-0.0, -0.0},
                                     {infinity, std::nan("")},
                                     {-infinity, 1},
                                     {1, 1},
                                     {tiny, 60000},
                                     {tiny, 60000},
                                     {3, 4}};
  std::vector<Word> words;
  std::ranges::transform(edges, std::back_inserter(words),
                         [&](Halves halves) { return word_of(type, halves); });
  std::mt19937 engine(7);
  const auto any_number = [&] {
    const double value = decode_float(half_of(type), engine() % 0x10000);
    return words.size() % 2 == 0 ? value : static_cast<double>(engine() % 2001) / 250 - 4;
  };
  while (words.size() < std::size_t{3} * 128) {
    words.push_back(word_of(type, {any_number(), any_number()}));
  }
  return words;
}

std::vector<Word> pair_results(const Machine& machine, Type type, const std::vector<Word>& words) {
  const std::vector<PairCase> cases = pair_cases();
  const auto threads = static_cast<int>(words.size() / 3);
  const auto count = static_cast<int>(cases.size());
  const Program program = machine.build(threads, [&](tile::Builder& k) {
    const tile::View in = k.input("in", type, {threads, 6})[k.thread()];
    const tile::View out = k.output("out", type, {threads, 2 * count})[k.thread()];
    const std::array x = {k.load(in.at({0})), k.load(in.at({1})), k.load(in.at({2}))};
    for (int i = 0; i < count; ++i) {
      k.store(out.at({i}), cases[i].on_device(x[0], x[1], x[2]));
    }
  });
  const Buffer in = machine.device.upload(words);
  const Buffer out = machine.device.allocate(sizeof(Word) * threads * count);
  Kernel(machine.device, program)
      .launch(machine.device.create_stream(), {in.tensor(half_of(type), {threads, 6}),
                                               out.tensor(half_of(type), {threads, 2 * count})});
  return out.download<Word>();
}

// All NaNs count as the same.
Word canonical_pair(Type type, Word word) {
  const Type half = half_of(type);
  return word_of(type, {decode_float(half, word & 0xFFFFU), decode_float(half, word >> 16U)});
}

Word host_result(const PairCase& one, Type type, const Word* operands) {
  const auto in_half = [&](unsigned shift) {
    const auto number = [&](int i) {
      return decode_float(half_of(type), operands[i] >> shift & 0xFFFFU);
    };
    return one.on_host(number(0), number(1), number(2));
  };
  return word_of(type, {in_half(0), in_half(16)});
}

void check_pair_arithmetic(const Machine& machine) {
  const std::vector<PairCase> cases = pair_cases();
  for (const Type type : {f16x2, bf16x2}) {
    const std::vector<Word> words = pair_operands(type);
    const std::vector<Word> got = pair_results(machine, type, words);
    for (std::size_t i = 0; i < got.size(); ++i) {
      const PairCase& one = cases[i % cases.size()];
      const Word* x = &words[i / cases.size() * 3];
      INFO(to_string(type) << ": " << one.name << std::hex << " of " << x[0] << ", " << x[1] << ", "
                           << x[2]);
      REQUIRE(canonical_pair(type, got[i]) == host_result(one, type, x));
    }
  }
}

TEST_ON_EVERY_TARGET(pairs_compute, "an operator on pairs applies to each half") {
  check_pair_arithmetic(machine);
}

TEST_CASE("the other targets compute with pairs too") {
  for (const char* target : {"sm_75", "sm_89", "gfx90a", "gfx950"}) {
    INFO(target);
    check_pair_arithmetic(on_cpu(target));
  }
}

TEST_CASE("constant pairs fold to what the device computes") {
  for (const Type type : {f16x2, bf16x2}) {
    const std::vector<Word> x = pair_operands(type);
    for (const PairCase& one : pair_cases()) {
      INFO(to_string(type) << ": " << one.name);
      int folded = 0;
      for (std::size_t i = 0; i < x.size(); i += 3) {
        const Expr result = one.on_device(constant_of(type, x[i]), constant_of(type, x[i + 1]),
                                          constant_of(type, x[i + 2]));
        if (const std::optional<std::uint64_t> bits = bits_of(result.node())) {
          REQUIRE(canonical_pair(type, static_cast<Word>(*bits)) == host_result(one, type, &x[i]));
          ++folded;
        }
      }
      CHECK((folded > 100 || has(one.name, "fma")));
    }
  }
  CHECK(to_string(pack(f16x2, 1, -2.5)) == "pack(f16x2, 1.0, -2.5)");
}

TEST_CASE("pairs take the packed instructions that the target has") {
  using Counts = std::map<std::string, int>;
  const auto code = [](const std::string& target, Type type) {
    const Program program = on_cpu(target).build(64, [&](tile::Builder& k) {
      const Regs x = k.regs(f32, 2);
      const Reg pair = k.let(pack(type, x[0], x[1]));
      k.set(pair, max(pair * pair - pair, 0));
    });
    return count_mnemonics(program.text, {"cvt", "sub", "mul", "fma", "max", "v_"});
  };
  CHECK(
      code("sm_80", f16x2) ==
      Counts{{"cvt.rn.f16x2.f32", 1}, {"mul.rn.f16x2", 1}, {"sub.rn.f16x2", 1}, {"max.f16x2", 1}});
  CHECK(code("sm_80", bf16x2) ==
        Counts{{"cvt.rn.bf16x2.f32", 1}, {"fma.rn.bf16x2", 2}, {"max.bf16x2", 1}});
  CHECK(code("sm_90a", bf16x2) == Counts{{"cvt.rn.bf16x2.f32", 1},
                                         {"mul.rn.bf16x2", 1},
                                         {"sub.rn.bf16x2", 1},
                                         {"max.bf16x2", 1}});
  CHECK(code("gfx950", f16x2) == Counts{{"v_cvt_pk_f16_f32", 1},
                                        {"v_pk_mul_f16", 1},
                                        {"v_pk_add_f16", 1},
                                        {"v_pk_max_f16", 1}});
}

TEST_ON_EVERY_TARGET(pairs_move, "pairs are converted, shuffled and moved as vectors") {
  const auto got = machine.run(64, {Array::filled(f16, {64, 8}, 0)}, [](tile::Builder& k) {
    const tile::View out = k.output("out", f16x2, {64, 8}, 16);
    k.grid(1);
    const tile::Pointer slots = k.shared(bf16x2, 64);
    const Reg t = k.let(cast(f32, k.thread()));
    const Regs pairs = k.regs(f16x2, 4);
    k.store(slots + k.thread(), pack(bf16x2, k.thread(), -1));
    k.barrier();
    k.set(pairs[0], cast(f16x2, k.load(slots + (63 - k.thread()))));
    k.set(pairs[1], k.shuffle_xor(pack(f16x2, cast(f16, t), t + 100), 1));
    k.set(pairs[2], cast(f16x2, t) * pack(f16x2, 2, 3));
    k.set(pairs[3], k.uniform(pack(f16x2, k.block_id() + 5, 6) + 1));
    k.store(out.at({k.thread(), 0}), pairs);
  });
  for (unsigned thread = 0; thread < 64; ++thread) {
    const double t = thread;
    const double other = thread ^ 1U;
    const auto row = got.begin() + std::ptrdiff_t{8} * thread;
    CHECK(std::vector(row, row + 8) ==
          std::vector<double>{63 - t, -1, other, other + 100, 2 * t, 3 * t, 6, 7});
  }
}

TEST_ON_EVERY_TARGET(tensors_as_pairs, "a tensor of halves is read as pairs if its rows are even") {
  const TileBody square = [](tile::Builder& k) {
    const tile::View x = k.input("x", bf16x2, {symbol("m"), symbol("n")});
    const tile::View y = k.output("y", bf16x2, {symbol("m"), symbol("n")});
    k.for_(0, x.sizes[0], 1, [&](Reg row) {
      k.for_(k.thread(), x.sizes[1], 32, [&](Reg i) {
        const Reg pair = k.load(x.at({row, i}));
        k.store(y.at({row, i}), pair * pair);
      });
    });
  };
  const Array x = Array::random(bf16, {3, 70}, 1);
  std::vector<double> want = x.values;
  std::ranges::transform(want, want.begin(), [](double value) { return value * value; });
  CHECK(machine.run(32, {x, Array::filled(bf16, {3, 70}, 0)}, square) == want);
  const Array odd = Array::filled(bf16, {1, 7}, 0);
  CHECK(has(error_of([&] { machine.run(32, {odd, odd}, square); }).message, "in pairs"));
}

TEST_CASE("what has no meaning for a pair is refused") {
  for (const char* target : {"sm_80", "gfx942"}) {
    const auto refused = [&](std::string_view reason, const std::function<Expr(Reg)>& formula) {
      const Diagnostic error =
          refusal(target, [&](tile::Builder& k) { k.let(formula(k.regs(f16x2, 1)[0])); });
      INFO(error.message);
      CHECK(has(error.message, reason));
    };
    refused("compare low_half or high_half", [](Reg a) { return a < 1.5; });
    refused("'%' does not apply to f16x2", [](Reg a) { return a % a; });
    refused("'&' does not apply to f16x2", [](Reg a) { return a & a; });
    refused("take low_half or high_half", [](Reg a) { return cast(f32, a); });
    refused("take low_half or high_half", [](Reg a) { return math::sqrt(a); });
    refused("take low_half or high_half", [](Reg a) { return pack(f16x2, a, 1); });
    refused("convert it with cast(f16x2", [](Reg a) { return low_half(a) * a; });
    refused("convert it with cast(f16x2", [](Reg a) { return a + cast(bf16x2, a); });
    refused("not a value of type f16", [](Reg a) { return a * 70000; });
    refused("is ambiguous", [](Reg a) { return cast(f16x2, cast(u32, cast(b32, a))); });
    refused("high_half needs an f16x2", [](Reg a) { return high_half(cast(b32, a)); });
    refused("pack makes an f16x2", [](Reg) { return pack(f16, 1, 2); });
  }
}

}  // namespace
}  // namespace warpsmith::test
