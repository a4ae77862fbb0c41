#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <utility>

#include "harness/harness.hpp"
#include "support/register_types.hpp"

namespace warpsmith::test {
namespace {

TEST_CASE("every f16 and bf16 number survives decoding and encoding") {
  for (const Type type : {f16, bf16}) {
    int wrong = 0;
    for (std::uint64_t bits = 0; bits < 0x10000; ++bits) {
      const double value = decode_float(type, bits);
      wrong += encode_float(type, value) != (std::isnan(value) ? 0x7FFF : bits) ? 1 : 0;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("encoding rounds to nearest with ties to even") {
  CHECK(encode_float(f16, 1.0) == 0x3C00);
  CHECK(encode_float(f16, 1 + std::ldexp(1, -11)) == 0x3C00);
  CHECK(encode_float(f16, 1 + std::ldexp(3, -11)) == 0x3C02);
  CHECK(encode_float(f16, 65519) == 0x7BFF);
  CHECK(encode_float(f16, 65520) == 0x7C00);
  CHECK(encode_float(f16, std::ldexp(1, -25)) == 0);
  CHECK(encode_float(f16, -std::ldexp(1.5, -25)) == 0x8001);
  CHECK(encode_float(bf16, -2.5) == 0xC020);
  CHECK(encode_float(bf16, std::numeric_limits<double>::infinity()) == 0x7F80);
}

TEST_CASE("encoding as f32 agrees with the host") {
  std::mt19937_64 engine(1);
  int wrong = 0;
  for (int i = 0; i < 100000; ++i) {
    const double value =
        std::ldexp(static_cast<double>(engine()), static_cast<int>(engine() % 280) - 220);
    wrong +=
        encode_float(f32, value) != std::bit_cast<std::uint32_t>(static_cast<float>(value)) ? 1 : 0;
  }
  CHECK(wrong == 0);
}

TEST_CASE("types have names and sizes") {
  CHECK(type_named("bf16x2") == bf16x2);
  CHECK(!type_named("float"));
  CHECK(size_of(bf16x2) == 4);
  CHECK(has(error_of([] { encode_float(u32, 1); }).message, "u32 is not a scalar float type"));
}

TEST_CASE("every 8-bit float survives a round trip") {
  for (const Type type : {e4m3, e5m2}) {
    for (std::uint64_t bits = 0; bits < 256; ++bits) {
      const double value = decode_float(type, bits);
      CHECK(encode_float(type, value) == (std::isnan(value) ? 0x7F : bits));
    }
  }
  CHECK(decode_float(e4m3, 0x7E) == 448);
  CHECK(encode_float(e4m3, -1e9) == 0xFE);
  CHECK(element_type_named("e4m3") == e4m3);
  CHECK(!type_named("e4m3"));
}

TEST_CASE("fp4 and fp6 are finite in every bit pattern") {
  const std::array fp4 = {0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
  for (std::uint64_t bits = 0; bits < fp4.size(); ++bits) {
    CHECK(decode_float(e2m1, bits) == fp4.at(bits));
    CHECK(decode_float(e2m1, 0xF8 | bits) == -fp4.at(bits));
  }
  CHECK(decode_float(e2m3, 0x01) == 0.125);
  CHECK(decode_float(e2m3, 0x1F) == 7.5);
  CHECK(decode_float(e3m2, 0x01) == 0.0625);
  CHECK(decode_float(e3m2, 0x3F) == -28);
  for (const Type type : {e2m3, e3m2}) {
    for (std::uint64_t bits = 0; bits < 64; ++bits) {
      CHECK(encode_float(type, decode_float(type, bits)) == bits);
    }
    CHECK(encode_float(type, -HUGE_VAL) == 0x3F);
    CHECK(encode_float(type, NAN) == 0x1F);
  }
  CHECK(encode_float(e2m1, 0.25) == 0);
  CHECK(encode_float(e2m1, 5) == 6);
  CHECK(element_type_named("e2m1") == e2m1);
}

TEST_CASE("a ue8m0 is a power of two") {
  for (int bits = 0; bits < 255; ++bits) {
    CHECK(decode_float(ue8m0, 0x100 + bits) == std::ldexp(1, bits - 127));
    CHECK(std::cmp_equal(encode_float(ue8m0, std::ldexp(-1.49, bits - 127)), bits));
  }
  CHECK(std::isnan(decode_float(ue8m0, 0xFF)));
  CHECK(encode_float(ue8m0, NAN) == 0xFF);
  CHECK(encode_float(ue8m0, 0) == 0);
  CHECK(encode_float(ue8m0, 1.5) == 0x80);
  CHECK(encode_float(ue8m0, HUGE_VAL) == 0xFE);
}

}  // namespace
}  // namespace warpsmith::test
