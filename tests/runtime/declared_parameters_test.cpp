// In every builder, the call that declares a parameter also adds it to the signature.
#include "harness/harness.hpp"
#include "harness/texts.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::test {
namespace {

using Integers = std::vector<std::int32_t>;

const TensorSpec& out_spec() {
  static const TensorSpec spec = {"out", Direction::output, s32, {symbol("n")}};
  return spec;
}

// Its fields leave padding, and two of them share a word.
const Struct& settings() {
  static const Struct type = {{"is_on", pred}, {"step", s16}, {"out", u64}, {"count", u32}};
  return type;
}

std::vector<FieldValue> settings_values() {
  return {{"out", out_spec()}, {"count", symbol("n") - 1}};
}

// What a thread writes: 1000 for each thread from `count` on.
Expr element_of(const Record& given, const Expr& thread, const Expr& start) {
  const Expr step = select(given.field("is_on"), cast(s32, given.field("step")), 0);
  return select(thread < given.field("count"), start + cast(s32, thread) * step, 1000);
}

Program ramp_in_ptx() {
  return ptx::build_program("ramp", "sm_80", [](ptx::Builder& k) {
    k.reqntid({4});
    const Reg start = k.load_param(s32, "start");
    const Record given = k.load_struct("settings", settings(), settings_values());
    const Reg address = k.let(given.field("out") + cast(u64, ptx::tid.x) * 4);
    k << ptx::st.global.s32(mem(address), k.let(element_of(given, ptx::tid.x, start)));
    k << ptx::ret();
  });
}

Program ramp_in_amdgcn() {
  amdgcn::ModuleBuilder module("gfx942", {.inserts_waits = true});
  const Signature signature = module.kernel("ramp", [](amdgcn::Builder& k) {
    k.workgroup_size({4});
    const Reg start = k.typed(s32, k.load_argument(s32, "start"))[0];
    const Record given = k.load_struct("settings", settings(), settings_values());
    const Reg thread = k.typed(u32, k.thread_ids())[0];
    const Reg offset = k.let(thread * 4);
    const Reg value = k.let(element_of(given, thread, start));
    k << amdgcn::global_store_dword(offset, value, k.gprs(given.field("out")));
    k << amdgcn::s_endpgm();
  });
  return {module.text(), "ramp", signature};
}

Program ramp_in_tiles(const std::string& target) {
  return tile::build("ramp", target, 4, [](tile::Builder& k) {
    const Expr start = k.scalar("start", s32);
    const Record given = k.param("settings", settings(), settings_values());
    k.store(tile::Pointer{given.field("out"), s32} + k.thread(),
            element_of(given, k.thread(), start));
  });
}

TEST_CASE("a struct parameter joins the signature in every builder, and runs") {
  for (const Program& program :
       {ramp_in_ptx(), ramp_in_amdgcn(), ramp_in_tiles("sm_80"), ramp_in_tiles("gfx90a")}) {
    INFO(program.text);
    const std::string json = to_json(program.signature, program.entry);
    CHECK(has(json, R"("version": 2)"));
    CHECK(has(json, R"("scalar": "settings.step")"));
    const Device device = Device::cpu();
    const Buffer out = device.allocate(16);
    const Stream stream = device.create_stream();
    for (const Kernel& kernel :
         {Kernel(device, program), Kernel(device, Bundle::parse(Bundle(program).bytes()))}) {
      kernel.launch(stream, {out.tensor(s32, {4})}, {5, 1, -3});
      CHECK(out.download<std::int32_t>() == Integers{5, 2, -1, 1000});
      kernel.launch(stream, {out.tensor(s32, {4})}, {7, 0, -3});
      CHECK(out.download<std::int32_t>() == Integers{7, 7, 7, 1000});
      CHECK(has(
          error_of([&] { kernel.launch(stream, {out.tensor(s32, {4})}, {5, 1, 40000}); }).message,
          "'settings.step' must be an integer that fits in s16"));
    }
  }
}

TEST_CASE("both raw builders make the same signature from the same declarations") {
  const Expr n = symbol("n");
  const Program in_ptx = ptx::build_program("k", "sm_90a", [&](ptx::Builder& k) {
    k.reqntid({64});
    k.load_param(f32, "a");
    k.load_tensor(out_spec());
    k.load_param(u32, "pairs", n / 2);
    k.param(u64, "back", pass::Value{s64, -n});
    k.load_pointer("out");
  });
  const Program in_amdgcn = amdgcn::build_program("k", "gfx942", [&](amdgcn::Builder& k) {
    k.workgroup_size({64});
    k.load_argument(f32, "a");
    k.argument(u64, "first", out_spec());
    k.load_argument(u32, "pairs", n / 2);
    k.argument(u64, "back", pass::Value{s64, -n});
    k.load_pointer("out");
    k << amdgcn::s_endpgm();
  });
  const Signature by_hand = {
      .tensors = {out_spec()},
      .scalars = {{"a", f32}},
      .parameters = {pass::Scalar{"a"}, pass::Pointer{"out"}, pass::Value{u32, n / 2},
                     pass::Value{s64, -n}, pass::Pointer{"out"}},
      .block = {64}};
  CHECK(to_json(in_ptx.signature, "k") == to_json(by_hand, "k"));
  CHECK(to_json(in_amdgcn.signature, "k") == to_json(by_hand, "k"));
  CHECK(has(to_json(by_hand, "k"), R"("version": 1)"));
}

TEST_CASE("raw declarations within a tile kernel keep their place in its signature") {
  const Program program = tile::build("k", "sm_80", 1, [](tile::Builder& k) {
    const Reg value = k.ptx().load_param(s32, "value");
    k.store(k.tensor(out_spec()).at({0}), value);
  });
  const Device device = Device::cpu();
  const Buffer out = device.allocate(4);
  Kernel(device, program).launch(device.create_stream(), {out.tensor(s32, {1})}, {-9});
  CHECK(out.download<std::int32_t>() == Integers{-9});
}

TEST_CASE("a parameter that cannot receive its value is refused where it is declared") {
  const auto refusal = [](const ptx::ModuleBuilder::Body& body) {
    const Diagnostic error = error_of([&] { ptx::build_program("k", "sm_80", body); });
    CHECK(error.file.ends_with("declared_parameters_test.cpp"));
    return error.message;
  };
  using ptx::Builder;
  CHECK(has(refusal([](Builder& k) { k.load_param(u32, "n", Expr(ptx::tid.x)); }),
            "the host computes this"));
  CHECK(has(refusal([](Builder& k) { k.load_param(u32, "out", out_spec()); }), "a 64-bit integer"));
  CHECK(has(refusal([](Builder& k) { k.param(u32, "n", ScalarSpec{"n", u64}); }), "another size"));
  CHECK(has(refusal([](Builder& k) { k.load_struct("s", settings(), {{"stop", symbol("n")}}); }),
            "did you mean 'step'"));
  CHECK(has(refusal([](Builder& k) {
              k.load_struct("s", settings(), {{"out", out_spec()}, {"out", out_spec()}});
            }),
            "'out' is given twice"));
}

TEST_CASE("a stored struct whose fields overlap or leave it is refused") {
  const Program program = ramp_in_ptx();
  const auto refusal = [&](const char* from, const char* to) {
    const std::string json = replaced(to_json(program.signature, "ramp"), from, to);
    return error_of([&] { Bundle(program.text).add_signature_json(json); }).message;
  };
  CHECK(has(refusal(R"("offset": 16)", R"("offset": 22)"), "end within the struct's 24 bytes"));
  CHECK(has(refusal(R"("offset": 16)", R"("offset": 12)"), "must follow the one before it"));
  CHECK(has(refusal(R"("size": 24)", R"("size": 5000)"), "over 4096 bytes"));
  CHECK(has(refusal(R"("pointer")", R"("map")"), R"(needs "pointer", "scalar" or "value")"));
}

}  // namespace
}  // namespace warpsmith::test
