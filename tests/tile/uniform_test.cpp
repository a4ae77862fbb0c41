// On AMD GPUs, what all lanes share is computed and tested by the scalar unit.
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

using MnemonicCounts = std::map<std::string, int>;
using UniformBody = std::function<void(tile::Builder& k, const Expr& n)>;

// The scalar and vector ALU instructions and the branches of a kernel with one argument.
MnemonicCounts alu_code(const UniformBody& body) {
  const Program program =
      on_cpu("gfx942").build(64, [&](tile::Builder& k) { body(k, k.scalar("n", u32)); });
  MnemonicCounts counts = count_mnemonics(program.text, {"s_", "v_"});
  for (const char* other : {"s_load_dword", "s_waitcnt", "s_nop", "s_endpgm"}) {
    counts.erase(other);
  }
  return counts;
}

// What each of 64 threads holds in a register that starts at 0.
std::vector<double> sums_after(const Machine& machine,
                               const std::function<void(tile::Builder&, Reg sum)>& body) {
  return machine.run(64, {Array::filled(u32, {64}, 0)}, [&](tile::Builder& k) {
    const tile::View out = k.output("out", u32, {64});
    const Reg sum = k.let(0);
    body(k, sum);
    k.store(out.at({k.thread()}), sum);
  });
}

std::vector<double> for_each_lane(const std::function<unsigned(unsigned)>& value) {
  std::vector<double> values(64);
  for (unsigned lane = 0; lane < values.size(); ++lane) {
    values[lane] = value(lane);
  }
  return values;
}

TEST_CASE("the uniform part of an expression takes scalar instructions") {
  CHECK(alu_code([](tile::Builder& k, const Expr& n) {
          k.let(n * 3 + k.block_id() + k.thread());
        }) == MnemonicCounts{{"s_mul_i32", 1}, {"s_add_u32", 1}, {"v_add_u32", 1}});
  CHECK(alu_code([](tile::Builder& k, const Expr& n) { k.let(n + 1); }) ==
        MnemonicCounts{{"v_add_u32", 1}});
  CHECK(alu_code([](tile::Builder& k, const Expr& n) { k.uniform(select(n < 9, n + 1, 500)); }) ==
        MnemonicCounts{{"s_add_u32", 1}, {"s_cmp_lt_u32", 1}, {"s_cselect_b32", 1}});
  CHECK(alu_code([](tile::Builder& k, const Expr& n) { k.uniform(cast(f32, n)); }) ==
        MnemonicCounts{{"v_cvt_f32_u32", 1}, {"v_readfirstlane_b32", 1}});
}

TEST_CASE("uniform conditions and bounds leave exec alone") {
  CHECK(alu_code([](tile::Builder& k, const Expr& n) { k.if_(n == 2, [] {}); }) ==
        MnemonicCounts{{"s_cmp_eq_u32", 1}, {"s_cbranch_scc0", 1}});
  CHECK(alu_code([](tile::Builder& k, const Expr& n) {
          const Reg left = k.uniform(n);
          k.do_while([&] { k.set(left, left - 1); }, left != 0);
        }) == MnemonicCounts{
                  {"s_mov_b32", 1}, {"s_sub_u32", 1}, {"s_cmp_lg_u32", 1}, {"s_cbranch_scc1", 1}});

  const MnemonicCounts loop = {{"s_mov_b32", 1},
                               {"s_cmp_lt_u32", 1},
                               {"s_cbranch_scc0", 1},
                               {"s_add_u32", 1},
                               {"s_branch", 1}};
  const auto loop_and = [&](MnemonicCounts more) {
    more.insert(loop.begin(), loop.end());
    return more;
  };
  CHECK(alu_code([](tile::Builder& k, const Expr& n) { k.for_(0, n, 1, [](Reg) {}); }) == loop);
  CHECK(alu_code([](tile::Builder& k, const Expr& n) {
          k.for_(0, n, 1, [&](Reg i) { k << amdgcn::ds_write_b32(i, i); });
        }) == loop_and({{"v_mov_b32", 1}}));
  CHECK(alu_code([](tile::Builder& k, const Expr& n) {
          k.for_(0, n, 1, [&](Reg i) { k.break_if(k.uniform(i * 3) > 100); });
        }) == loop_and({{"s_mul_i32", 1}, {"s_cmp_gt_u32", 1}, {"s_cbranch_scc1", 1}}));
}

TEST_ON_EVERY_TARGET(counter_may_be_set, "a loop with uniform bounds may set its counter") {
  CHECK(sums_after(machine, [](tile::Builder& k, Reg sum) {
          k.for_(0, 10, 1, [&](Reg i) {
            k.set(sum, sum + i);
            k.for_(0, 2, 1, [&](Reg) { k.if_(i == k.thread(), [&] { k.set(i, 10); }); });
          });
        }) == for_each_lane([](unsigned t) { return t < 10 ? t * (t + 1) / 2 : 45; }));
}

TEST_CASE("a raw instruction may write the counter of a loop with uniform bounds") {
  CHECK(sums_after(on_cpu("gfx942"), [](tile::Builder& k, Reg sum) {
          k.for_(0, 64, 1, [&](Reg i) {
            k.set(sum, sum + 1);
            k << amdgcn::v_add_u32(k.amdgcn().gprs(i), k.amdgcn().thread_ids(), i);
          });
        }) == for_each_lane([](unsigned t) { return ceil_div(64U, t + 1); }));
}

TEST_ON_EVERY_TARGET(uniform_under_mask, "uniform values work among lanes that have diverged") {
  const auto got = sums_after(machine, [](tile::Builder& k, Reg sum) {
    k.if_(k.thread() % 4 == 3, [&] {
      const Reg total = k.uniform(0);
      k.for_(1, 5, 1, [&](Reg i) {
        k.for_(0, k.uniform(i), 1, [&](Reg j) { k.set(total, total + 100 / i + j); });
        k.if_(cast(f32, i) > 2.5 && !(i == 4), [&] { k.set(total, total + 1000); });
      });
      k.set(sum, total);
    });
  });
  CHECK(got == for_each_lane([](unsigned t) { return t % 4 == 3 ? 1409 : 0; }));
}

TEST_CASE("a uniform expression goes to VGPRs when SGPRs run short") {
  const auto got = sums_after(on_cpu("gfx942"), [](tile::Builder& k, Reg sum) {
    const Reg one = k.uniform(1);
    Expr total = one;
    for (int i = 0; i < 150; ++i) {
      total = (one + 1) + total;
    }
    k.set(sum, total);
  });
  CHECK(got == std::vector(64, 301.0));
}

TEST_CASE("a uniform value cannot come to differ between lanes") {
  const auto refused = [](std::string_view reason,
                          const std::function<void(tile::Builder&, Reg)>& body) {
    const Diagnostic error = refusal("gfx942", [&](tile::Builder& k) { body(k, k.uniform(0)); });
    INFO(error.message);
    CHECK(has(error.message, reason));
    CHECK(error.file.ends_with("uniform_test.cpp"));
  };
  refused("differ between lanes", [](tile::Builder& k, Reg) { k.uniform(k.thread()); });
  refused("differ between lanes", [](tile::Builder& k, Reg u) { k.set(u, u + k.let(1)); });
  refused("differ between lanes",
          [](tile::Builder& k, Reg u) { k.set(u, select(k.let(k.thread() < 3), u, 1)); });
  refused("differ between lanes",
          [](tile::Builder& k, Reg u) { k.for_(k.thread(), 9, 1, [&](Reg i) { k.set(u, i); }); });
  refused("a bit for each lane", [](tile::Builder& k, Reg u) { k.uniform(u < 3); });
  refused("some lanes may skip",
          [](tile::Builder& k, Reg u) { k.if_(k.thread() < 3, [&] { k.set(u, 1); }); });
  refused("some lanes may have left",
          [](tile::Builder& k, Reg u) { k.while_(u < k.thread(), [&] { k.set(u, u + 1); }); });
  refused("some lanes may leave early",
          [](tile::Builder& k, Reg u) { k.do_while([&] { k.set(u, u + 1); }, u < k.thread()); });
  refused("some lanes may leave early", [](tile::Builder& k, Reg u) {
    k.while_(u < 9, [&] {
      k.set(u, u + 1);
      k.if_(k.thread() < 3, [&] { k.break_if(true); });
    });
  });
  refused("some lanes may leave early", [](tile::Builder& k, Reg u) {
    k.for_(0, 9, 1, [&](Reg i) {
      k.set(u, u + 1);
      k.set(i, i + k.thread());
    });
  });
  refused("both changes the counter", [](tile::Builder& k, Reg) {
    k.for_(0, 9, 1, [&](Reg i) { k.set(i, k.uniform(i) + k.thread()); });
  });
  refused("both changes the counter", [](tile::Builder& k, Reg) {
    k.for_(0, 9, 1, [&](Reg i) {
      k.set(i, k.thread());
      k.uniform(i);
    });
  });
}

}  // namespace
}  // namespace warpsmith::test
