// The OCP and the fnuz formats of 8-bit floats. gfx942's instructions read the one, and gfx950's
// the other. The microscaling types are cast in the same way.
#include <cmath>
#include <numeric>

#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

using Convert = std::function<Expr(tile::Builder&, Reg)>;

Program elementwise(const std::string& target, Type from, Type to, const Convert& convert) {
  return tile::build("test", target, 64, [&](tile::Builder& k) {
    const Expr n = symbol("n");
    const tile::View x = k.input("x", from, {n});
    const tile::View y = k.output("y", to, {n});
    k.grid(n / 64);
    const Reg i = k.let(k.block_id() * 64 + k.thread());
    k.store(y.at({i}), convert(k, k.load(x.at({i}))));
  });
}

template <class To, class From>
std::vector<To> run(const Device& device, const Program& program, const std::vector<From>& values) {
  const Buffer x = device.upload(values);
  const Buffer y = device.allocate(values.size() * sizeof(To));
  const auto& tensors = program.signature.tensors;
  Kernel(device, program)
      .launch(device.create_stream(), {x.tensor(tensors[0].dtype, {std::ssize(values)}),
                                       y.tensor(tensors[1].dtype, {std::ssize(values)})});
  return y.download<To>();
}

std::vector<std::uint8_t> every_byte() {
  std::vector<std::uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

void check_decoded(Type type, const std::vector<float>& values) {
  for (std::size_t bits = 0; bits < values.size(); ++bits) {
    INFO(to_string(type) << " " << bits);
    const double value = decode_float(type, bits);
    CHECK((std::isnan(value) ? std::isnan(values[bits]) : values[bits] == value));
  }
}

Expr by_instruction(tile::Builder& k, Reg byte) {
  const Reg value = k.regs(f32, 1)[0];
  k << (byte.type == e5m2fnuz ? amdgcn::v_cvt_f32_bf8 : amdgcn::v_cvt_f32_fp8)(value, byte);
  return value;
}

TEST_CASE("the fnuz formats have one NaN and no negative zero") {
  CHECK(decode_float(e4m3fnuz, 0x7F) == 240);
  CHECK(decode_float(e4m3fnuz, 0x01) == 0x1p-10);
  CHECK(decode_float(e5m2fnuz, 0xFF) == -57344);
  CHECK(decode_float(e5m2fnuz, 0x01) == 0x1p-17);
  for (const Type type : {e4m3fnuz, e5m2fnuz}) {
    CHECK(std::isnan(decode_float(type, 0x80)));
    CHECK(encode_float(type, -1e-30) == 0);
    CHECK(encode_float(type, -HUGE_VAL) == 0xFF);
    CHECK(element_type_named(to_string(type)) == type);
    for (const std::uint8_t bits : every_byte()) {
      CHECK(encode_float(type, decode_float(type, bits)) == bits);
    }
  }
}

TEST_CASE("casts to and from the fnuz and microscaling types are exact on every target") {
  const Device device = Device::cpu();
  for (const char* target : {"sm_90a", "gfx90a", "gfx942"}) {
    for (const Type type : {e4m3fnuz, e5m2fnuz, e2m1, e2m3, e3m2, ue8m0}) {
      const auto converter = [&](Type from, Type to) {
        return elementwise(target, from, to, [&](tile::Builder&, Reg x) { return cast(to, x); });
      };
      const std::vector<float> exact = run<float>(device, converter(type, f32), every_byte());
      check_decoded(type, exact);

      std::vector<float> values;
      std::vector<std::uint8_t> nearest;
      for (std::size_t i = 0; i < exact.size(); ++i) {
        const float tie = exact[i] / 2 + exact[(i + 1) % exact.size()] / 2;
        for (const float value :
             {exact[i], tie, std::nextafter(tie, 0.0F), -0.3F * exact[i], 9 * tie}) {
          values.push_back(value);
          nearest.push_back(static_cast<std::uint8_t>(encode_float(type, value)));
        }
      }
      CHECK(run<std::uint8_t>(device, converter(f32, type), values) == nearest);
    }
  }
}

TEST_CASE("gfx942's instructions read the fnuz formats") {
  for (const Type type : {e4m3fnuz, e5m2fnuz}) {
    const Program program = elementwise("gfx942", type, f32, by_instruction);
    check_decoded(type, run<float>(Device::cpu(), program, every_byte()));
  }
}

TEST_CASE("an fp8 instruction refuses a value in the other GPU's format") {
  CHECK(has(error_of([] { elementwise("gfx942", e4m3, f32, by_instruction); }).message,
            "on gfx942, v_cvt_f32_fp8 works on e4m3fnuz or e5m2fnuz, and an operand is e4m3"));
  CHECK(has(error_of([] { elementwise("gfx950", e4m3fnuz, f32, by_instruction); }).message,
            "works on e4m3 or e5m2"));
  CHECK_NOTHROW(elementwise("gfx950", e4m3, f32, by_instruction));
}

TEST_CASE("a tensor in the other format gets a warning where the registers have no type") {
  std::string warnings;
  const Device device =
      Device::cpu({}, {.warn = [&](const Diagnostic& one) { warnings += one.message; }});
  const auto load = [&](Type type, const Convert& convert) {
    const Kernel kernel(device, elementwise("gfx942", type, f32, convert));
  };
  const auto untyped = [](tile::Builder& k, Reg x) {
    return by_instruction(k, k.let(cast(b8, x)));
  };
  load(e4m3fnuz, untyped);
  load(e4m3, [](tile::Builder&, Reg x) { return cast(f32, x); });
  CHECK(warnings.empty());
  load(e4m3, untyped);
  CHECK(has(warnings, "'x' of 'test' is e4m3, but the fp8 instructions of gfx942 work on"));
}

}  // namespace
}  // namespace warpsmith::test
