// An expression has one value, whether it is folded on the host or computed in PTX or in AMDGCN.
#include <cmath>
#include <limits>
#include <random>

#include "support/bits.hpp"
#include "support/expr/constants.hpp"
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

using Bits = std::uint64_t;
using Formula = std::function<Expr(const Expr&, const Expr&)>;
using Formulas = std::vector<std::pair<std::string, Formula>>;

constexpr std::array numbers = {u8,  s8,  u16,  s16, u32, s32,  u64,
                                s64, f16, bf16, f32, f64, e4m3, e5m2};
constexpr int sample_count = 24;

#define FORMULA(code)              \
  std::pair<std::string, Formula>( \
      #code, []([[maybe_unused]] const Expr& a, [[maybe_unused]] const Expr& b) { return code; })

// The edges of the type and of the others, and then bits at random.
std::vector<Bits> samples_of(Type type) {
  const int width = 8 * size_of(type);
  const Bits top = Bits{1} << (width - 1);
  std::vector<Bits> samples = {0, 1, 3, 7, top, top - 1, ~Bits{0}, top + 1};
  if (is_float(type)) {
    for (const double value : {1.0, -2.5, 0.3, 255.5, -129.0, 465.0, 65520.0, 0x1p31, -0x1.8p40,
                               0x1p64, std::numeric_limits<double>::infinity()}) {
      samples.push_back(encode_float(type, value));
    }
  } else {
    samples.insert(samples.end(), {0x1000001, 0x8000'0080'0000'0001, 0x20'0000'2000'0001});
  }
  std::mt19937_64 engine(width);
  while (samples.size() < sample_count) {
    samples.push_back(engine());
  }
  return samples;
}

Formulas formulas_for(Type type) {
  Formulas all = {FORMULA(a + b),     FORMULA(a - b),
                  FORMULA(a * b),     FORMULA(a / b),
                  FORMULA(-a),        FORMULA(math::abs(a)),
                  FORMULA(min(a, b)), FORMULA(max(a, b)),
                  FORMULA(a == b),    FORMULA(a != b),
                  FORMULA(a < b),     FORMULA(a >= b),
                  FORMULA(a * 3),     FORMULA(100 - a),
                  FORMULA(a / 7),     FORMULA(select((a > b || a <= 1) && !(b == 3), a, b))};
  if (!is_float(type)) {
    all.insert(all.end(),
               {FORMULA(a % b), FORMULA(a % 10), FORMULA(a / 8), FORMULA(a % 8), FORMULA(a * 16),
                FORMULA(a & b), FORMULA(a | b), FORMULA(a ^ ~b), FORMULA(a << (cast(u32, b) & 15)),
                FORMULA(a >> (cast(u32, b) & 15)), FORMULA(widen(-a * b + a))});
  }
  for (const Type to : numbers) {
    all.emplace_back("to " + std::string(to_string(to)),
                     [to](const Expr& a, const Expr&) { return cast(to, a); });
  }
  return all;
}

Expr as_bits(const Expr& value) {
  return cast(u64, cast(bits_type(std::max(size_of(value.type()), 1)), value));
}

bool is_nan(Type type, Bits bits) {
  return is_float(type) && std::isnan(decode_float(type, bits));
}

// Where an operand is kept on an AMD GPU.
enum class Home : std::uint8_t { vgprs, sgprs };

Reg in_sgprs(amdgcn::Builder& k, Reg value) {
  const amdgcn::Gprs per_lane = k.gprs(value);
  const amdgcn::Gprs shared = k.sgprs(per_lane.count);
  for (int i = 0; i < shared.count; ++i) {
    k << amdgcn::v_readfirstlane_b32(shared[i], per_lane[i]);
  }
  return k.typed(value.type, shared)[0];
}

// A block for each first operand. Each second one has a thread, or in SGPRs an iteration.
std::vector<Bits> computed(const Machine& machine, Type type, const Formulas& formulas, Home home) {
  const auto count = static_cast<int>(formulas.size());
  const Program program =
      machine.build(home == Home::sgprs ? 1 : sample_count, [&](tile::Builder& k) {
        const tile::View samples = k.input("samples", u64, {sample_count});
        const tile::View out = k.output("out", u64, {count, sample_count, sample_count});
        k.grid(sample_count);
        const auto sample = [&](const Expr& index) {
          return k.load({samples.at({index}).address, type});
        };
        const auto apply = [&](Reg a, Reg b, const Expr& second) {
          for (int i = 0; i < count; ++i) {
            const Expr result = as_bits(formulas[i].second(a, b));
            k.scope([&] {
              k.store(out.at({i, k.block_id(), second}),
                      home == Home::sgprs ? k.uniform(result) : result);
            });
          }
        };
        const Reg a = sample(k.block_id());
        if (home == Home::vgprs) {
          apply(a, sample(k.thread()), k.thread());
          return;
        }
        k.for_(0, sample_count, 1, [&](Reg second) {
          const Reg shared_a = in_sgprs(k.amdgcn(), a);
          apply(shared_a, in_sgprs(k.amdgcn(), sample(second)), second);
        });
      });
  const Buffer samples = machine.device.upload(samples_of(type));
  const Buffer out = machine.device.allocate(sizeof(Bits) * count * sample_count * sample_count);
  Kernel(machine.device, program)
      .launch(machine.device.create_stream(),
              {samples.tensor(u64, {sample_count}),
               out.tensor(u64, {count, sample_count, sample_count})});
  return out.download<Bits>();
}

void check_against_folding(const Machine& machine, Type type, Home home = Home::vgprs) {
  const Formulas formulas = formulas_for(type);
  const std::vector<Bits> samples = samples_of(type);
  const std::vector<Bits> results = computed(machine, type, formulas, home);
  auto got = results.begin();
  for (const auto& [name, formula] : formulas) {
    int compared = 0;
    for (int i = 0; i < sample_count * sample_count; ++i) {
      const Expr a = constant_of(type, samples[i / sample_count]);
      const Expr b = constant_of(type, samples[i % sample_count]);
      const Expr folded = formula(a, b);
      const std::optional<Bits> want = bits_of(folded.node());
      compared += want ? 1 : 0;
      if (want && *want != got[i] &&
          !(is_nan(folded.type(), *want) && is_nan(folded.type(), got[i]))) {
        FAIL_CHECK(to_string(type) << ": " << name << " of " << to_string(a) << ", " << to_string(b)
                                   << " is " << std::hex << got[i] << ", not " << *want);
        compared = sample_count * sample_count;
        break;
      }
    }
    INFO(to_string(type) << ": " << name);
    CHECK(compared > sample_count * sample_count / 2);
    got += std::ptrdiff_t{sample_count} * sample_count;
  }
}

TEST_ON_EVERY_TARGET(operators_agree, "each operator and cast computes what it folds to") {
  for (const Type type : numbers) {
    check_against_folding(machine, type);
  }
}

TEST_CASE("the other AMD GPUs compute what folds too") {
  for (const char* target : {"gfx90a", "gfx950"}) {
    for (const Type type : {s64, bf16, f32}) {
      INFO(target);
      check_against_folding(on_cpu(target), type);
    }
  }
}

TEST_CASE("uniform operands in SGPRs compute what folds too") {
  for (const Type type : numbers) {
    check_against_folding(on_cpu("gfx942"), type, Home::sgprs);
  }
}

TEST_CASE("what is known folds as C++ computes it") {
  CHECK(known(cast(s32, -7) / 2) == -3);
  CHECK(known(cast(s32, -7) % 2) == -1);
  CHECK(known(cast(s32, -7) >> 1) == -4);
  CHECK(known(cast(u32, 0) - 1) == 0xFFFF'FFFF);
  CHECK(known(cast(u16, 300) * cast(u16, 300)) == 90000);
  CHECK(known(cast(u8, 200) + cast(u8, 200)) == 400);
  CHECK(known(cast(s8, cast(u32, 200))) == -56);
  CHECK(known(cast(u8, cast(f32, 300.5))) == 255);
  CHECK(known(cast(s32, cast(f32, -2.9))) == -2);
  CHECK(known(cast(b32, cast(f32, 0.1) + 0.2)) == std::bit_cast<std::uint32_t>(0.1F + 0.2F));
  CHECK(known(cast(b16, cast(bf16, 1.00390625))) == 0x3F80);
  CHECK(known(cast(s32, cast(e4m3, 1e6))) == 448);
  CHECK(known(cast(s32, cast(e5m2, 1e6))) == 57344);
}

TEST_CASE("what folds emits nothing") {
  const std::string text = tile::build("test", "sm_80", 32, [](tile::Builder& k) {
                             const Reg x = k.let(k.thread());
                             k.let((x * 1 + 0) * (cast(u32, 6) * 7) + x % 1);
                             k.if_(cast(u32, 3) > 4, [&] { k.barrier(); });
                           }).text;
  CHECK(count_mnemonics(text, {"mul", "add", "rem", "and", "bar", "setp", "bra"}) ==
        std::map<std::string, int>{{"mul.lo.u32", 1}});
}

TEST_CASE("types are promoted as the table has it") {
  const auto sum_type = [](Type a, Type b) {
    return (Reg{{}, a} + Reg{{}, b}).type();
  };
  const std::vector<std::array<Type, 3>> table = {
      {u8, u8, s32},   {s8, s8, s32},    {u16, u16, s32},  {u16, u32, u32},   {u16, s32, s32},
      {u32, s64, s64}, {s32, s64, s64},  {u32, u64, u64},  {b32, s32, s32},   {f16, f16, f16},
      {f16, f32, f32}, {f16, bf16, f32}, {e4m3, f16, f16}, {e4m3, e5m2, f32}, {f32, f64, f64}};
  for (const auto& [a, b, sum] : table) {
    CHECK(sum_type(a, b) == sum);
    CHECK(sum_type(b, a) == sum);
  }
}

TEST_CASE("what could change a value needs a cast") {
  for (const char* target : {"sm_80", "gfx942"}) {
    const auto message = [&](Type left, Type right, const Formula& formula) {
      return refusal(
                 target,
                 [&](tile::Builder& k) { k.let(formula(k.regs(left, 1)[0], k.regs(right, 1)[0])); })
          .message;
    };
    CHECK(has(message(u32, s32, std::plus()), "convert it with cast(u32"));
    CHECK(has(message(u64, s32, std::plus()), "convert it with cast(u64"));
    CHECK(has(message(f32, u32, std::plus()), "convert it with cast(f32"));
    CHECK(has(message(f32, f32, std::modulus()), "does not apply to f32"));
    CHECK(has(message(u64, u32, FORMULA(a + b * 4).second), "may wrap around"));
    for (const Type narrow : {f16, bf16, e4m3}) {
      const auto converted = [&](const Expr& a, const Expr& b) {
        return cast(narrow, a * b);
      };
      CHECK(has(message(f32, u32, converted), "convert it with cast(f32"));
    }
    CHECK(has(message(f16, f16, FORMULA(a + 70000).second), "not a value of type f16"));
  }
}

TEST_CASE("a mistake comes through every operator and cast") {
  const Expr wrong = Reg{{}, f32} * Reg{{}, u32};
  for (const Type type : numbers) {
    for (const auto& [name, formula] : formulas_for(type)) {
      INFO(to_string(type) << ": " << name);
      CHECK(formula(wrong, Reg{{}, type}).node().as<Mistake>() != nullptr);
    }
  }
}

TEST_ON_EVERY_TARGET(addresses_widen, "an address widens before it multiplies") {
  const auto offsets = machine.run(1, {Array::filled(u64, {2}, 0)}, [](tile::Builder& k) {
    const tile::View out = k.output("out", u64, {2});
    const Reg row = k.let(k.thread() + 100'000);
    k.store(out.at({0}), (out.base + (row * row + row)).address - out.base.address);
    k.store(out.at({1}), (out.base + cast(s32, row) * -3 + row * 4).address - out.base.address);
  });
  CHECK(offsets == std::vector{80'000'800'000.0, 800'000.0});
}

TEST_ON_EVERY_TARGET(functions_are_close, "the functions are close to the host's") {
  const auto got = machine.run(64, {Array::filled(f32, {64, 6}, 0)}, [](tile::Builder& k) {
    const tile::View out = k.output("out", f32, {64, 6});
    const Reg x = k.let(cast(f32, k.thread()) / 8 + 2);
    int column = 0;
    for (const Expr& value : {math::sqrt(x), math::rsqrt(x), math::rcp(x), math::exp2(x),
                              math::log2(x), math::fma(x, x, -1)}) {
      k.store(out.at({k.thread(), column++}), value);
    }
  });
  for (std::size_t i = 0; i < got.size(); ++i) {
    const std::size_t thread = i / 6;
    const double x = static_cast<double>(thread) / 8 + 2;
    const double want = std::array{std::sqrt(x), 1 / std::sqrt(x), 1 / x,
                                   std::exp2(x), std::log2(x),     x * x - 1}[i % 6];
    CHECK(std::abs(got[i] / want - 1) < 1e-6);
  }
}

TEST_ON_EVERY_TARGET(lanes_diverge, "each thread takes its own way through ifs and loops") {
  const auto got = machine.run(100, {Array::filled(u32, {100}, 0)}, [](tile::Builder& k) {
    const tile::View out = k.output("out", u32, {100});
    const Reg n = k.let(k.thread() + 1);
    const Reg steps = k.let(0);
    const Reg has_risen = k.let(cast(pred, 0));
    const auto rise = [&] {
      k.set(n, n * 3 + 1);
      k.set(has_risen, true);
    };
    k.while_(n != 1, [&] {
      k.if_(n % 2 == 0, [&] { k.set(n, n / 2); }, rise);
      k.set(steps, steps + 1);
    });
    k.for_(0, k.thread() % 3, 1, [&](Reg) { k.set(steps, steps + 1000); });
    k.store(out.at({k.thread()}), select(has_risen, steps, 0));
  });
  for (unsigned thread = 0; thread < 100; ++thread) {
    unsigned steps = thread % 3 * 1000;
    for (unsigned n = thread + 1; n != 1; n = n % 2 == 0 ? n / 2 : n * 3 + 1) {
      ++steps;
    }
    CHECK(got[thread] == (std::has_single_bit(thread + 1) ? 0 : steps));
  }
}

}  // namespace
}  // namespace warpsmith::test
