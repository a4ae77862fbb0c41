// What the builder refuses, and how it says so.
#include "harness/building.hpp"
#include "warpsmith/ptx/hopper.hpp"

namespace warpsmith::test {
namespace {

using ptx::Builder;
using ptx::Mod;

std::string message_of(const KernelBody& body, const std::string& target = "sm_90a") {
  const Diagnostic error = build_error(body, target);
  CHECK(error.file == "tests/ptx/builder_errors_test.cpp");
  return to_string(error);
}

TEST_CASE("a wrong operand names the line and what would be accepted") {
  int line = 0;
  const Diagnostic error = build_error([&](Builder& k) {
    line = __LINE__;
    k << ptx::add.u32(k.reg(u32), k.reg(f32), 1);
  });
  CHECK(to_string(error) == "tests/ptx/builder_errors_test.cpp:" + std::to_string(line + 1) +
                                ": error: operand 2 (a) of 'add.u32' must be a u32 register or a "
                                "32-bit integer, but is an f32 register [operand]");
}

TEST_CASE("operand classes are held to the spec") {
  CHECK(has(message_of([](Builder& k) { k << ptx::add.u32(1, 2, 3); }),
            "must be a u32 register, but"));
  CHECK(has(message_of([](Builder& k) { k << ptx::add.u32(k.reg(u32), 1); }),
            "takes 3 operands (d, a, b), but got 2"));
  CHECK(
      has(message_of([](Builder& k) { k << ptx::mov.f32(k.reg(f32), 1); }), "literal such as 1.0"));
  CHECK(
      has(message_of([](Builder& k) { k << ptx::mov.u16(k.reg(u16), 70000); }), "16-bit integer"));
  CHECK(has(message_of([](Builder& k) { k << ptx::neg.s32(k.reg(s32), ptx::tid.x); }),
            "read it with mov"));
  CHECK(has(message_of([](Builder& k) { k << ptx::mul.wide.u32(k.reg(u32), 1, 1); }),
            "a u64 register"));
  CHECK(has(message_of([](Builder& k) { k << ptx::bar.sync(16); }), "an integer from 0 to 15"));
  CHECK(has(message_of([](Builder& k) { k << ptx::setmaxnreg.inc.sync.aligned.u32(100); }),
            "a multiple of 8 from 24 to 256"));
  CHECK(has(message_of([](Builder& k) { k << ptx::elect.sync(k.reg(b32), -1); }), "a pair of"));
  CHECK(has(message_of([](Builder& k) { k << ptx::cvt.f32.bf16(k.reg(f32), k.reg(f16)); }),
            "a b16 register"));
}

TEST_CASE("addresses are held to their state space") {
  const auto load_from = [](const std::function<ptx::Operand(Builder&)>& address) {
    return message_of([&](Builder& k) { k << ptx::ld.global.u32(k.reg(u32), address(k)); });
  };
  CHECK(has(load_from([](Builder& k) { return k.reg(u64); }), "must be a global address"));
  CHECK(has(load_from([](Builder& k) { return mem(k.reg(u32)); }), "from a u32 register"));
  CHECK(has(load_from([](Builder& k) { return mem(k.shared(4, 4)); }), "a .shared variable"));
  CHECK(has(load_from([](Builder& k) { return mem(k.reg(u64), 1LL << 40U); }), "32-bit offset"));
  CHECK(has(message_of([](Builder& k) {
              k << ptx::cp.async.bulk.tensor._3d.global.shared_cta.bulk_group(
                  ptx::tensor(k.reg(u64), {0, 0}), mem(k.reg(u32)));
            }),
            "3 32-bit coordinates, but is a u64 register with 2 coordinates"));
}

void multiply(Builder& k, int accumulators) {
  const Reg descriptor = k.reg(b64);
  k << ptx::wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16(
      k.regs(f32, accumulators), descriptor, descriptor, 1, 1, 1, 0, 0);
}

TEST_CASE("a wrong accumulator count is refused") {
  CHECK(has(message_of([](Builder& k) { multiply(k, 64); }),
            "must be a vector of 128 f32 registers, but is a vector of 64"));
}

TEST_CASE("a wrong modifier is refused with the forms that there are") {
  const std::string message =
      message_of([](Builder& k) { k << ptx::cvt.rn[Mod::v4][f32](k.reg(b32), 1.0, 2.0); });
  CHECK(has(message, "'cvt.rn.v4.f32' is not an instruction: .v4 is not allowed here"));
  CHECK(has(message, "note: accepted: cvt."));
  CHECK(has(message_of([](Builder& k) { k << ptx::mul[u32](k.reg(u32), 1, 1); }),
            "it needs .hi or .lo"));
}

TEST_CASE("modifiers go in any order but types keep theirs") {
  CHECK(has(
      build_text([](Builder& k) { k << ptx::ld[f32][Mod::global](k.reg(f32), mem(k.reg(u64))); }),
      "ld.f32.global"));
  CHECK(build_error([](Builder& k) {
          k << ptx::cvt[Mod::rn][f32][bf16x2](k.reg(b32), 1.0, 1.0);
        }).kind == "modifier");
}

TEST_CASE("targets and versions are gates") {
  CHECK(has(message_of([](Builder& k) { multiply(k, 128); }, "sm_90"),
            "needs sm_90a, but the target is sm_90"));
  CHECK(has(message_of([](Builder& k) { k << ptx::fence.acq_rel.cluster(); }, "sm_80"),
            ".cluster in 'fence.acq_rel.cluster' needs sm_90 or later"));
  CHECK(has(message_of([](Builder& k) { k.let(ptx::cluster_ctarank); }, "sm_80"),
            "%cluster_ctarank needs sm_90"));
  CHECK(has(message_of([](Builder& k) { k.reqnctapercluster({2}); }, "sm_80"),
            ".reqnctapercluster needs sm_90"));

  ptx::ModuleBuilder old("sm_90", {.version = ptx::Version{7, 8}});
  const auto fence = [](Builder& k) {
    k << ptx::fence.proxy.async();
  };
  CHECK(has(error_of([&] { old.kernel("test", fence); }).message,
            "needs PTX 8.0 or later, but the module's version is 7.8"));
  CHECK(has(error_of([] { ptx::ModuleBuilder("sm_91"); }).message, "'sm_91' is not a PTX target"));
  CHECK(has(error_of([] { ptx::ModuleBuilder("sm_90a", {ptx::Version{7, 0}}); }).message,
            "from 8.0"));
}

TEST_CASE("an ill-typed expression is reported where it is used") {
  CHECK(has(message_of([](Builder& k) { k.let(k.reg(u64) + k.reg(u32) * 2); }), "cast(u64, ...)"));
  CHECK(
      has(message_of([](Builder& k) { k.let(k.reg(s32) < k.reg(u32)); }), "u32 is used where s32"));
  CHECK(
      has(message_of([](Builder& k) { k.let(k.reg(u32) + -1); }), "-1 is not a value of type u32"));
  CHECK(has(message_of([](Builder& k) { k.let(k.reg(u32) * 0.5); }), "is not a value of type u32"));
  CHECK(has(message_of([](Builder& k) { k.let(k.reg(f32) % 2); }), "'%' does not apply to f32"));
  CHECK(has(message_of([](Builder& k) { k.let(k.reg(u32) / 0); }), "division by zero"));
  CHECK(has(message_of([](Builder& k) { k.set(k.reg(f32), k.reg(u32)); }), "cast(f32, ...)"));
  CHECK(has(message_of([](Builder& k) { k.if_(k.reg(u32), [] {}); }), "must be a predicate"));
  CHECK(has(message_of([](Builder& k) { k.let(symbol("M")); }), "only on the host"));
}

TEST_CASE("handles are checked") {
  Reg stranger;
  CHECK(has(message_of([&](Builder& k) { k << ptx::mov.b32(stranger, 0); }),
            "never made by a builder"));
  build_text([&](Builder& k) { stranger = k.reg(b32); });
  CHECK(has(message_of([&](Builder& k) { k.set(stranger, 0); }), "belongs to another kernel"));
  CHECK(has(message_of([](Builder& k) { k.regs(f32, 4)[4]; }), "index 4 is outside a range of 4"));
  CHECK(has(message_of([](Builder& k) { k.regs(f32, 4).slice(2, 3); }), "outside a range of 4"));
  CHECK(has(message_of([](Builder& k) { k << ptx::bra(k.label("lost")); }), "never places it"));
  CHECK(has(message_of([](Builder& k) {
              const Label label = k.label();
              k.bind(label);
              k.bind(label);
            }),
            "already bound"));
  CHECK(has(message_of([](Builder& k) { k.break_if(k.reg(pred)); }), "outside any"));
}

TEST_CASE("declarations are checked") {
  CHECK(has(message_of([](Builder& k) { k.reg(u32, "a; trap"); }), "cannot be a name"));
  CHECK(has(message_of([](Builder& k) { k.param(u32, "inlined_at"); }), "PTX reserves it"));
  CHECK(has(message_of([](Builder& k) { k.param(pred, "p"); }), "must be a scalar register"));
  CHECK(has(message_of([](Builder& k) { k.regs(u32, 0); }), "not 0"));
  CHECK(has(message_of([](Builder& k) { k.shared(16, 3); }), "power of two"));
  CHECK(has(message_of([](Builder& k) { k.shared(50000, 4); }, "sm_90"), "use dynamic_shared"));
  CHECK(has(message_of([](Builder& k) { k.dynamic_shared(300000, 4); }), "232448"));
  CHECK(has(message_of([](Builder& k) { k.maxntid({64, 32}); }), "1 to 1024 threads, not 2048"));
  CHECK(has(message_of([](Builder& k) {
              k.maxntid({32});
              k.reqntid({32});
            }),
            "not both"));
}

TEST_CASE("a helper's errors name its caller") {
  CHECK(has(message_of([](Builder& k) { ptx::MbarrierRing(k, 0); }), "not 0"));
  CHECK(has(message_of([](Builder& k) { ptx::MatrixDescriptor(k, 0, {Swizzle::none, 8, 0}); }),
            "not 8"));
}

}  // namespace
}  // namespace warpsmith::test
