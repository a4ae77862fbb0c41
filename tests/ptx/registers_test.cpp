// What a register holds, and for how long.
#include <cmath>

#include "harness/building.hpp"
#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("a register that was never set is a NaN on the CPU device") {
  for (const Type type : {f16, bf16, f32, f64}) {
    const auto never_zeroed = [&](ptx::Builder& k) {
      const Reg sum = k.reg(type);
      k.for_(0, 3, 1, [&](Reg) { k.set(sum, sum + 1); });
      return k.let(cast(f32, sum));
    };
    CHECK(std::isnan(per_thread<float>(Device::cpu(), 1, never_zeroed)[0]));
  }
}

TEST_CASE("a bf16 register is refused where its bits would be another number") {
  const std::vector<KernelBody> bodies = {
      [](ptx::Builder& k) { k << ptx::cvt.f32.f16(k.reg(f32), k.reg(bf16)); },
      [](ptx::Builder& k) { k << ptx::cvt.rn.f16.f32(k.reg(bf16), k.reg(f32)); },
      [](ptx::Builder& k) { k << ptx::cvt.rn.f32.u16(k.reg(f32), k.reg(bf16)); },
      [](ptx::Builder& k) { k << ptx::add.f32(k.reg(f32), k.reg(bf16x2), 1.0); },
      [](ptx::Builder& k) {
        const Regs sums = k.regs(f32, 4);
        k << ptx::mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32(sums, k.regs(bf16x2, 4),
                                                                    k.regs(b32, 2), sums);
      }};
  for (const KernelBody& body : bodies) {
    CHECK(has(build_error(body).message, "but the register holds bf16"));
  }
  CHECK_NOTHROW(build_text([](ptx::Builder& k) {
    const Reg value = k.reg(bf16);
    k << ptx::ld.global.u16(value, mem(k.reg(u64)));
    k << ptx::and_.b16(value, value, 0x7FFF);
    k << ptx::cvt.f32.bf16(k.reg(f32), value);
  }));
}

TEST_CASE("a raw f32 literal must be within the range of f32") {
  CHECK(has(build_error([](ptx::Builder& k) { k << ptx::mov.f32(k.reg(f32), 1e300); }).message,
            "cannot hold 1e+300"));
}

TEST_CASE("a PTX register ends with the if_ or the loop that declared it") {
  using Around = void (*)(ptx::Builder&, const ptx::Builder::Body&);
  const std::vector<Around> constructs = {
      [](auto& k, const auto& body) { k.if_(ptx::tid.x == 0, body); },
      [](auto& k, const auto& body) { k.if_(ptx::tid.x == 0, [] {}, body); },
      [](auto& k, const auto& body) { k.while_(ptx::tid.x == 0, body); },
      [](auto& k, const auto& body) { k.for_(0, 4, 1, [&](Reg) { body(); }); }};
  for (const Around around : constructs) {
    const Diagnostic error = build_error([&](ptx::Builder& k) {
      Reg sum = k.let(0);
      around(k, [&] { sum = k.let(sum + 1, "next"); });
      k.let(sum * 2);
    });
    CHECK(has(error.message, "%next was declared in a scope, if_ or loop that has ended"));
    CHECK(error.file.ends_with("registers_test.cpp"));
  }
}

TEST_CASE("a tile kernel's value ends with its scope on both vendors") {
  for (const char* target : {"sm_90a", "gfx942"}) {
    const Diagnostic error = refusal(target, [](tile::Builder& k) {
      Reg value;
      k.scope([&] { value = k.let(k.thread() + 1); });
      k.let(value * 2);
    });
    CHECK(has(error.message, "scope"));
  }
}

}  // namespace
}  // namespace warpsmith::test
