// The literal values are those in Triton's output for sm_100a, or follow from the PTX manual's
// tables. A product on the CPU device cannot show an error that the device shares.
#include "tile/running.hpp"
#include "warpsmith/tile/blackwell.hpp"

namespace warpsmith::test {
namespace {

using namespace tile;
using ptx::instruction_descriptor;

TEST_CASE("has_tcgen05 agrees with the spec on every target") {
  for (const Target target : Target::all(GpuVendor::nvidia)) {
    INFO(target.name());
    const auto build_fence = [&] {
      ptx::build_program("test", target.name(),
                         [](ptx::Builder& k) { k << ptx::tcgen05.fence_after_thread_sync(); });
    };
    if (ptx::has_tcgen05(target)) {
      CHECK_NOTHROW(build_fence());
    } else {
      CHECK_THROWS(build_fence());
    }
  }
}

TEST_CASE("an instruction descriptor has the bits that Triton gives it") {
  CHECK(instruction_descriptor({128, 256, f32, bf16, bf16}) == 0x08400490);
  CHECK(instruction_descriptor({128, 64, f32, f16, f16}) == 135266320);
  CHECK(instruction_descriptor({128, 128, f32, f16, f16}) == 136314896);
  CHECK(instruction_descriptor({128, 16, s32, s8, s8}) == 134481056);
  CHECK(instruction_descriptor({64, 32, f16, f16, f16, true}) == 67665920);
  CHECK(instruction_descriptor({.is_b_transposed = true}) == 138478736);
  CHECK(instruction_descriptor({.m = 256, .n = 128, .is_b_transposed = true, .blocks = 2}) ==
        270599312);
}

TEST_CASE("an instruction descriptor tells the 8-bit types apart") {
  CHECK(instruction_descriptor({128, 8, f32, e4m3, e5m2}) == 0x08020410);
  CHECK(instruction_descriptor({128, 8, f32, e5m2, e4m3}) == 0x08020090);
  CHECK(instruction_descriptor({128, 8, s32, u8, s8}) == 0x08020420);
  CHECK(ptx::mma_kind({.a = e5m2, .b = e4m3}) == ptx::Mod::kind_f8f6f4);
}

TEST_CASE("an mma that the hardware lacks has no descriptor") {
  const auto reason = [](const ptx::MmaDescription& mma) {
    return error_of([&] { instruction_descriptor(mma); }).message;
  };
  CHECK(has(reason({.m = 256}), "of one block needs an M of 64 or 128"));
  CHECK(has(reason({.m = 64, .blocks = 2}), "of a pair needs an M of 128 or 256"));
  CHECK(has(reason({.n = 264}), "a multiple of 8 up to 256, not 128x264"));
  CHECK(has(reason({.m = 256, .n = 24, .blocks = 2}), "a multiple of 16"));
  CHECK(has(reason({128, 24, f32, e4m3, e4m3, false, true}), "a multiple of 16"));
  CHECK(has(reason({128, 40, s32, s8, s8}), "a multiple of 16"));
  CHECK(has(reason({.a = f16}), "no tcgen05.mma multiplies f16 by bf16 into f32"));
  CHECK(has(reason({.sums = f16}), "bf16 by bf16 into f16"));
  CHECK(has(reason({.a = s8, .b = s8}), "s8 by s8 into f32"));
  CHECK(has(reason({.a = f64}), "not f64"));
  CHECK(has(reason({.blocks = 4}), "1 or 2 blocks, not 4"));
}

// The low and the high word, for a matrix at 0x400 in the block of rank 1.
std::vector<double> descriptor_words(const char* target, const ptx::MatrixLayout& layout) {
  return on_cpu(target).run(1, {Array::filled(u32, {2}, 0)}, [&](Builder& k) {
    const View out = k.output("out", u32, {2});
    const Regs words = k.regs(u32, 2);
    k << ptx::mov.b64(words, ptx::MatrixDescriptor(k.ptx(), k.let(0x1000400), layout).advanced(0));
    k.store(out.at({0}), words[0]);
    k.store(out.at({1}), words[1]);
  });
}

TEST_CASE("a matrix descriptor for tcgen05 has the bits that Triton gives it") {
  const auto words = [](const ptx::MatrixLayout& layout) {
    return descriptor_words("sm_100a", layout);
  };
  using Words = std::vector<double>;
  const ptx::MatrixLayout widest = SharedLayout(bf16, {128, 64}, Swizzle::bytes128).k_major();
  CHECK(words(widest) == Words{0x40, 0x40004040});
  CHECK(words(SharedLayout(f16, {128, 32}, Swizzle::bytes64).k_major()) == Words{0x40, 0x80004020});
  CHECK(words(SharedLayout(f16, {32, 16}, Swizzle::bytes32).k_major()) == Words{0x40, 0xC0004010});
  CHECK(words(SharedLayout(bf16, {32, 256}, Swizzle::bytes128).mn_major()) ==
        Words{0x1000040, 0x40004040});
  CHECK(words({Swizzle::none, 128, 512}) == Words{0x80040, 0x4020});
  CHECK(descriptor_words("sm_90a", widest) == Words{0x40, 0x40000040});
}

TEST_CASE("the fragments of tensor memory follow the manual's figures") {
  const auto check = [](TmemAccess access, int registers, int columns, auto lane_and_column) {
    const Fragment fragment = tmem_fragment(access, {128, columns});
    for (int thread = 0; thread < 128; ++thread) {
      for (int value = 0; value < fragment.values(); ++value) {
        Cell wanted = lane_and_column(thread % 32, value % registers);
        wanted.row += thread / 32 * 32 + value / registers * 16;
        REQUIRE((fragment.cell(thread, value) == wanted));
      }
    }
  };
  check(TmemAccess::shape_32x32b, 16, 16, [](int t, int r) { return Cell{t, r}; });
  check(TmemAccess::shape_16x64b, 8, 16,
        [](int t, int r) { return Cell{t / 4 + 8 * (t % 2), t / 2 % 2 + 2 * r}; });
  check(TmemAccess::shape_16x128b, 8, 16,
        [](int t, int r) { return Cell{t / 4 + 8 * (r % 2), t % 4 + 4 * (r / 2)}; });
  check(TmemAccess::shape_16x256b, 8, 16, [](int t, int r) {
    return Cell{t / 4 + 8 * (r / 2 % 2), 2 * (t % 4) + r % 2 + 8 * (r / 4)};
  });
  CHECK((tmem_fragment(TmemAccess::shape_16x256b, {64, 40}) == wgmma_accumulator(40)));
}

}  // namespace
}  // namespace warpsmith::test
