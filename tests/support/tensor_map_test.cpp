#include "harness/harness.hpp"

namespace warpsmith::test {
namespace {

alignas(32) std::array<std::byte, 32> memory;

TensorMapSpec good_map() {
  return {memory.data(), bf16, 2, {328, 136}, {656}, {64, 128}, Swizzle::bytes128};
}

std::string broken_rule(void (*change)(TensorMapSpec&)) {
  TensorMapSpec spec = good_map();
  change(spec);
  return error_of([&] { validate(spec); }).message;
}

TEST_CASE("a tensor map's broken rule is named") {
  using Spec = TensorMapSpec;
  CHECK_NOTHROW(validate(good_map()));
  CHECK(has(broken_rule([](Spec& s) { s.rank = 6; }), "rank 6"));
  CHECK(has(broken_rule([](Spec& s) { s.dtype = s8; }), "cannot hold s8"));
  CHECK(has(broken_rule([](Spec& s) { s.base = nullptr; }), "null"));
  CHECK(has(broken_rule([](Spec& s) { s.base = &memory[2]; }), "16, but its remainder is 2"));
  CHECK(has(broken_rule([](Spec& s) { s.dims[1] = 0; }), "dimension 1 of a tensor map has size 0"));
  CHECK(has(broken_rule([](Spec& s) { s.strides[0] = 660; }), "stride of 660 bytes"));
  CHECK(has(broken_rule([](Spec& s) { s.strides[0] = 1ULL << 40U; }), "below 2^40"));
  CHECK(has(broken_rule([](Spec& s) { s.box[1] = 257; }), "size 257; it must be 1 to 256"));
  CHECK(has(broken_rule([](Spec& s) { s.box[0] = 4; }), "8 bytes; it must be a multiple of 16"));
  CHECK(has(broken_rule([](Spec& s) { s.box[0] = 128; }), "128-byte swizzle"));
  CHECK(has(broken_rule([](Spec& s) { s = {memory.data(), f32, 2, {8, 8}, {32}, {256, 256}}; }),
            "228 KiB"));
  CHECK(has(broken_rule([](Spec& s) {
              s.dtype = u16;
              s.fill = OutOfBoundsFill::nan;
            }),
            "cannot fill with NaN"));
}

TEST_CASE("sub-byte elements and wide swizzle atoms have rules of their own") {
  const auto rule = [](SubByte type, std::uint64_t width, std::uint32_t box, std::uint64_t stride) {
    TensorMapSpec spec = {memory.data(), u8, 2, {width, 8}, {stride}, {box, 8}};
    spec.sub_byte = type;
    return error_of([&] { validate(spec); }).message;
  };
  CHECK(has(rule(SubByte::b4x16, 63, 32, 32), "multiple of 2"));
  CHECK(has(rule(SubByte::b4x16, 64, 16, 32), "8 bytes; it must be a multiple of 16"));
  CHECK(has(rule(SubByte::b4x16_p64, 192, 128, 96), "multiple of 128"));
  CHECK(has(rule(SubByte::b6x16_p32, 256, 256, 192), "it must have 128"));
  CHECK(has(rule(SubByte::b6x16_p32, 128, 128, 112), "multiples of 32"));
  CHECK(has(broken_rule([](TensorMapSpec& s) { s.sub_byte = SubByte::b4x16; }), "u8, not bf16"));
  CHECK(has(broken_rule([](TensorMapSpec& s) {
              s.swizzle = Swizzle::none;
              s.atom = SwizzleAtom::bytes32;
            }),
            "only a 128-byte swizzle"));
}

TEST_CASE("a swizzle permutes 16-byte units by the row") {
  CHECK(swizzled(0x1234U, Swizzle::none) == 0x1234U);
  CHECK(swizzled(7U * 128 + 5, Swizzle::bytes128) == 7U * 128 + 7 * 16 + 5);
  CHECK(swizzled(7U * 128, Swizzle::bytes64) == 7U * 128 + 3 * 16);
  CHECK(swizzled(7U * 128, Swizzle::bytes32) == 7U * 128 + 16);
  CHECK(swizzled(1024U, Swizzle::bytes128) == 1024U);
}

}  // namespace
}  // namespace warpsmith::test
