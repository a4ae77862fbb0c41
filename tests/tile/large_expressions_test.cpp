// Whatever walked a tree by recursion would run out of stack here, and whatever walked each use of
// a shared part would never end.
#include "runtime/binding/formulas.hpp"
#include "tile/running.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/support/traced_function.hpp"

namespace warpsmith::test {
namespace {

int chain_length() {
  return is_full_run() ? 1'000'000 : 50'000;
}

Expr chain(Expr value, int length) {
  for (int i = 0; i < length; ++i) {
    value = value + 1;
  }
  return value;
}

Expr doubled(Expr value) {
  for (int i = 0; i < 60; ++i) {
    value = value + value;
  }
  return value;
}

TEST_CASE("a long chain is built, widened, spelled and destroyed") {
  const Expr word = chain(Reg{{}, u32}, chain_length());
  CHECK(widen(word).type() == u64);
  CHECK(std::ranges::count(to_string(word), '+') == chain_length());
  CHECK(has(to_string(Reg{{}, u64} + word), "may wrap around"));
  CHECK(symbols_in(chain(symbol("n"), chain_length())) == std::set<std::string>{"n"});
}

TEST_CASE("long chains and shared parts are computed on both vendors") {
  for (const char* target : {"sm_90a", "gfx942"}) {
    const Machine machine = on_cpu(target);
    const Program program = tile::build("long", target, 1, [](tile::Builder& k) {
      const tile::View out = k.output("out", u64, {3});
      const Reg one = k.let(k.thread() + 1);
      Expr is_odd = one == 1;
      for (int i = 0; i < chain_length() / 10; ++i) {
        is_odd = !is_odd;
      }
      k.store(out.at({0}), cast(u64, chain(one, chain_length())));
      k.store(out.slice(0, doubled(one) * 0, 3).at({1}), widen(doubled(one)));
      k.if_(is_odd, [&] { k.store(out.at({2}), cast(u64, doubled(cast(f32, one)))); });
    });
    const Buffer out = machine.device.allocate(24);
    Kernel(machine.device, program).launch(machine.device.create_stream(), {out.tensor(u64, {3})});
    CHECK(out.download_as(u64) == std::vector<double>{chain_length() + 1.0, 0x1p60, 0x1p60});
  }
}

TEST_CASE("a shared part is spelled, keyed and computed on the host once") {
  const Expr formula = doubled(symbol("n"));
  CHECK(has(to_string(formula), "$59 + $59 where $1 = n + n, $2 = $1 + $1,"));
  const auto function = [](const std::vector<Expr>& x) {
    return doubled(x[0]);
  };
  CHECK(TracedFunction(function, {f32}, f32).key().size() < 2000);

  Formulas formulas;
  const Slot slot = formulas.add(formula);
  Formulas::Values values = {};
  values[formulas.symbols().at("n")] = 3;
  formulas.evaluate(values);
  CHECK(values[slot] == 3LL << 60);
}

TEST_CASE("a formula that could not be read back is not stored") {
  for (const Expr& size : {doubled(symbol("n")), chain(symbol("n"), 900)}) {
    const Diagnostic error = error_of([&] { to_json({.grid = {size, 1, 1}}, "k"); });
    CHECK(has(error.message, "cannot be stored"));
    CHECK(has(error.message, "over 1000 terms"));
  }
  const auto compile = [] {
    Formulas().add(chain(symbol("n"), chain_length()));
  };
  CHECK(has(error_of(compile).message, "over 2048 values"));
}

}  // namespace
}  // namespace warpsmith::test
