// Runs what the builder's expressions, control flow and helpers emit, against the same in C++.
#include "harness/building.hpp"
#include "warpsmith/ptx/blackwell.hpp"

namespace warpsmith::test {
namespace {

using ptx::Builder;

// `formula` is generic, so the same source runs on the host and builds the expression.
template <class T, class F>
void check_formula(const Device& device, Type type, F formula) {
  const std::vector<T> results = per_thread<T>(
      device, 64, [&](Builder& k) { return k.let(formula(k.let(cast(type, ptx::tid.x) - 20))); });
  std::vector<T> expected(64);
  for (std::size_t thread = 0; thread < expected.size(); ++thread) {
    expected[thread] = formula(static_cast<T>(static_cast<T>(thread) - 20));
  }
  CHECK(results == expected);
}

TEST_ON_EVERY_DEVICE(expressions, "expressions compute what C++ does") {
  const auto arithmetic = [](const auto& x) {
    return (x * 7 + 3) / 4 - x % 8 + x / 3 - x % 5 + -x;
  };
  const auto logic = [](const auto& x) {
    return ((x << 3) ^ (x >> 2)) | (~x & 12);
  };
  check_formula<std::uint32_t>(device, u32, arithmetic);
  check_formula<std::int32_t>(device, s32, arithmetic);
  check_formula<std::uint64_t>(device, u64, arithmetic);
  check_formula<std::int64_t>(device, s64, arithmetic);
  check_formula<std::uint32_t>(device, u32, logic);
  check_formula<std::int64_t>(device, s64, logic);
  const auto real = [](const auto& x) {
    return -(x / 3) * x + 0.25F;
  };
  check_formula<float>(device, f32, real);
  check_formula<double>(device, f64, real);
}

TEST_ON_EVERY_DEVICE(conditions, "comparisons select and casts convert") {
  const auto results = per_thread<std::int32_t>(device, 8, [](Builder& k) {
    const Reg x = k.let(cast(s32, ptx::tid.x) - 4);
    const Expr halved = cast(s32, cast(f32, cast(bf16, cast(f32, x) * 0.5)));
    const Expr chosen = select((x > -3 && x != 0) || !(x >= -3), min(x, 2) * 100, max(x, 7) * 100);
    return k.let(chosen + halved + cast(s32, x <= 0) * 10);
  });
  CHECK(results == std::vector<std::int32_t>{-392, 709, -191, -90, 710, 100, 201, 201});
}

TEST_ON_EVERY_DEVICE(control_flow, "ifs and loops follow each thread's own path") {
  const auto results = per_thread<std::uint32_t>(device, 40, [](Builder& k) {
    const Reg n = k.let(ptx::tid.x + 1);
    const Reg total = k.let(0);
    k.while_(n != 1, [&] {
      k.if_(n % 2 == 0, [&] { k.set(n, n / 2); }, [&] { k.set(n, n * 3 + 1); });
      k.set(total, total + 1);
      k.break_if(total == 50);
    });
    k.for_(0, ptx::tid.x, 3, [&](Reg i) { k.set(total, total + i * 100); });
    k.do_while([&] { k.set(total, total + 1000); }, total < 3000);
    return total;
  });
  for (std::uint32_t thread = 0; thread < 40; ++thread) {
    std::uint32_t total = 0;
    for (std::uint32_t n = thread + 1; n != 1 && total < 50; ++total) {
      n = n % 2 == 0 ? n / 2 : n * 3 + 1;
    }
    for (std::uint32_t i = 0; i < thread; i += 3) {
      total += i * 100;
    }
    do {
      total += 1000;
    } while (total < 3000);
    CHECK(results[thread] == total);
  }
}

TEST_ON_EVERY_DEVICE(descriptors, "a matrix descriptor has the documented fields") {
  const auto descriptor = per_thread<std::uint64_t>(device, 1, [](Builder& k) {
    const ptx::MatrixDescriptor matrix(k, k.let(0x1000400), {Swizzle::bytes64, 32, 512});
    return matrix.nth(k.let(2), 4096).advanced(32);
  });
  const bool is_for_tcgen05 = ptx::has_tcgen05(Target(device.info().target));
  CHECK(descriptor.at(0) == (is_for_tcgen05 ? 0x8000'4020'0002'0242 : 0x8000'0020'0002'0242));
}

// Warp 0 hands ten numbers to warp 1 through three slots.
Reg sum_through_ring(Builder& k) {
  const ptx::MbarrierRing ring(k, 3);
  const Variable slots = k.shared(12, 4);
  const Reg sum = k.let(0);
  k.if_(ptx::tid.x == 0, [&] { ring.init(1, 1); });
  k << ptx::bar.sync(0);
  k.if_(ptx::tid.x == 0, [&] {
    const ptx::MbarrierRing::Cursor at = ring.producer();
    k.for_(1, 11, 1, [&](Reg i) {
      ring.wait_empty(at);
      k << ptx::st.shared.u32(mem(k.let(slots + at.stage * 4)), i);
      k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(k.let(ring.full(at.stage))));
      ring.advance(at);
    });
  });
  k.if_(ptx::tid.x == 32, [&] {
    const ptx::MbarrierRing::Cursor at = ring.consumer();
    k.for_(1, 11, 1, [&](Reg i) {
      const Reg value = k.reg(u32);
      ring.wait_full(at);
      k << ptx::ld.shared.u32(value, mem(k.let(slots + at.stage * 4)));
      k << ptx::mbarrier.arrive.shared.b64(ptx::sink, mem(k.let(ring.empty(at.stage))));
      k.set(sum, sum + value * i);
      ring.advance(at);
    });
  });
  return sum;
}

TEST_ON_EVERY_DEVICE(ring, "an mbarrier ring hands values over in order") {
  CHECK(per_thread<std::uint32_t>(device, 64, sum_through_ring).at(32) == 385);
}

}  // namespace
}  // namespace warpsmith::test
