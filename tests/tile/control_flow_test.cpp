// Loops and `break_if` take each thread where the same C++ would.
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

constexpr unsigned flow_threads = 100;
constexpr unsigned flow_size = 5;

// `flow` gets a register that starts at 0, the thread's number, and a value that all threads share.
using Flow = std::function<void(tile::Builder& k, Reg sum, const Expr& t, const Expr& n)>;

void check_flow(const Machine& machine, const Flow& flow,
                const std::function<unsigned(unsigned t, unsigned n)>& on_host) {
  const std::vector tensors = {Array::filled(u32, {flow_size}, 0),
                               Array::filled(u32, {flow_threads}, 0)};
  const auto got = machine.run(flow_threads, tensors, [&](tile::Builder& k) {
    const Expr n = k.input("size", u32, {symbol("n")}).sizes[0];
    const tile::View out = k.output("out", u32, {flow_threads});
    const Reg sum = k.let(0);
    flow(k, sum, k.thread(), n);
    k.store(out.at({k.thread()}), sum + 1);
  });
  std::vector<double> want;
  want.reserve(flow_threads);
  for (unsigned t = 0; t < flow_threads; ++t) {
    want.push_back(on_host(t, flow_size) + 1);
  }
  CHECK(got == want);
}

TEST_ON_EVERY_TARGET(do_while_runs_once, "do_while tests its condition after the body") {
  const Flow flow = [](tile::Builder& k, Reg sum, const Expr& t, const Expr& n) {
    k.do_while([&] { k.set(sum, sum + 7); }, sum < t);
    k.do_while([&] { k.set(sum, sum + 1000); }, n == 0);
  };
  check_flow(machine, flow,
             [](unsigned t, unsigned) { return std::max((t + 6) / 7, 1U) * 7 + 1000; });
}

TEST_ON_EVERY_TARGET(break_leaves_each_loop, "break_if leaves each kind of loop") {
  const Flow flow = [](tile::Builder& k, Reg sum, const Expr& t, const Expr& n) {
    k.for_(0, n, 1, [&](Reg i) {
      k.break_if(i == t % 8);
      k.set(sum, sum + 1);
    });
    const auto add_twice = [&](const Expr& leaves, int amount) {
      k.set(sum, sum + amount);
      k.break_if(leaves);
      k.set(sum, sum + amount);
    };
    k.while_(true, [&] { add_twice(n == flow_size, 10); });
    k.do_while([&] { add_twice(t % 2 == 0, 100); }, false);
    k.while_(t >= 70, [&] { add_twice(true, 1000); });
  };
  check_flow(machine, flow, [](unsigned t, unsigned n) {
    return std::min(t % 8, n) + 10 + (t % 2 == 0 ? 100 : 200) + (t >= 70 ? 1000 : 0);
  });
}

unsigned nested_breaks_on_host(unsigned t, unsigned n) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n; ++i) {
    for (unsigned j = 0; j != (t + i) % 3; ++j) {
      sum += 1;
    }
    if ((t + i) % 4 == 0) {
      if (t % 3 == 0) {
        break;
      }
      sum += 10;
    } else if (t % 7 == i || (t >= 64 && i == 2)) {
      break;
    } else {
      sum += 100;
    }
    sum += 1000;
  }
  return sum;
}

TEST_ON_EVERY_TARGET(break_leaves_ifs, "break_if leaves the innermost loop from within ifs") {
  const Flow flow = [](tile::Builder& k, Reg sum, const Expr& t, const Expr& n) {
    const auto add = [&](int amount) {
      k.set(sum, sum + amount);
    };
    k.for_(0, n, 1, [&](Reg i) {
      k.for_(0, 100, 1, [&](Reg j) {
        k.break_if(j == (t + i) % 3);
        add(1);
      });
      const auto then = [&] {
        k.if_(t % 3 == 0, [&] { k.break_if(n == flow_size); });
        add(10);
      };
      k.if_((t + i) % 4 == 0, then, [&] {
        k.if_(n > 1, [&] { k.break_if(t % 7 == i || (t >= 64 && i == 2)); });
        add(100);
      });
      add(1000);
    });
  };
  check_flow(machine, flow, nested_breaks_on_host);
}

TEST_ON_EVERY_TARGET(last_break_ends_loop, "an endless loop ends when its last thread leaves") {
  const Flow flow = [](tile::Builder& k, Reg sum, const Expr& t, const Expr& /*n*/) {
    k.while_(true, [&] {
      k.set(sum, sum + 1);
      k.if_(sum > t % 5, [&] { k.if_(sum % 2 == 0, [&] { k.break_if(true); }); });
    });
  };
  check_flow(machine, flow, [](unsigned t, unsigned) { return t % 5 / 2 * 2 + 2; });
}

TEST_CASE("break_if outside a loop is refused") {
  for (const char* target : {"sm_80", "gfx942"}) {
    const Diagnostic error = refusal(target, [](tile::Builder& k) {
      k.for_(0, 2, 1, [](Reg) {});
      k.if_(k.thread() == 0, [&] { k.break_if(true); });
    });
    CHECK(error.kind == "control");
    CHECK(error.file.ends_with("control_flow_test.cpp"));
  }
}

}  // namespace
}  // namespace warpsmith::test
