#include "harness/building.hpp"
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith::test {
namespace {

// Writes what its signature passes it: M * N, the stride, the scalar and the grid.
Program reporter() {
  const std::string text = build_text([](ptx::Builder& k) {
    const Reg out = k.load_param(u64, "out");
    const std::vector<Reg> values = {k.load_param(u32, "size"), k.load_param(u32, "stride"),
                                     k.load_param(u32, "tag"), k.let(ptx::nctaid.x)};
    k << ptx::st.global.v4.b32(mem(out), values);
  });
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  return {text,
          "test",
          {.tensors = {{"a", Direction::input, f32, {m, n}, {symbol("ld"), 1}},
                       {"b", Direction::input, f32, {2 * n}},
                       {"out", Direction::output, u32, {4}, {}, 16}},
           .scalars = {{"tag", u32}},
           .requirements = {{n <= 100, "rows must be short"}},
           .parameters = {pass::Pointer{"out"}, pass::Value{u32, m * n},
                          pass::Value{u32, symbol("ld")}, pass::Scalar{"tag"}},
           .grid = {ceil_div(m, 2), 1, 1}}};
}

struct Call {
  Device device = Device::cpu();
  Buffer input = device.allocate(4096);
  Buffer output = device.upload(std::vector<std::uint32_t>(4));
  Tensor a = input.tensor(f32, {5, 3});
  Tensor b = input.tensor(f32, {6});
  Tensor out = output.tensor(u32, {4});
  Number tag = 9;
  void (*change)(Signature&) = [](Signature&) {
  };

  std::vector<std::uint32_t> run() const {
    Program program = reporter();
    change(program.signature);
    Kernel(device, program).launch(device.create_stream(), {a, b, out}, {tag});
    return output.download<std::uint32_t>();
  }
};

std::string refusal(void (*change)(Call&)) {
  Call call;
  change(call);
  return error_of([&] { call.run(); }).message;
}

TEST_CASE("symbols bind from the tensors and reach the kernel") {
  using Words = std::vector<std::uint32_t>;
  Call call;
  call.a.shape = {0, 3};
  CHECK(call.run() == Words{0, 0, 0, 0});
  call.a.shape = {5, 3};
  CHECK(call.run() == Words{15, 3, 9, 3});
  call.a.strides = {8, 1};
  CHECK(call.run() == Words{15, 8, 9, 3});
  call.a.shape = {1, 3};
  call.a.strides = {-77, 1};
  CHECK(call.run() == Words{3, 3, 9, 1});
}

TEST_CASE("a wrong argument is named with what was expected and what came") {
  CHECK(refusal([](Call& c) { c.b.shape = {7}; }) ==
        "test: the size of dimension 0 of 'b' must be 2 * N = 6 (N = 3), but is 7");
  CHECK(has(refusal([](Call& c) { c.a.dtype = f16; }), "'a' must be f32, but is f16"));
  CHECK(has(refusal([](Call& c) { c.a.shape = {15}; }), "'a' must have rank 2, but has rank 1"));
  CHECK(has(refusal([](Call& c) { c.a.shape = {-5, 3}; }), "negative size"));
  CHECK(has(refusal([](Call& c) { c.a.strides = {1}; }), "has rank 2, but 1 stride"));
  CHECK(has(refusal([](Call& c) { c.a.strides = {1, 5}; }),
            "dimension 1 of 'a' must be 1, but is 5"));
  CHECK(has(refusal([](Call& c) { c.b.strides = {2}; }), "'b' must be packed"));
  CHECK(has(refusal([](Call& c) { c.a.device = {DeviceKind::cuda}; }), "on cpu, but is on cuda:0"));
  CHECK(has(refusal([](Call& c) { c.a.data = nullptr; }), "null"));
  CHECK(has(refusal([](Call& c) { c.out = c.input.tensor(u32, {4}, 4); }),
            "multiple of 16, but is 4 past"));
  CHECK(has(refusal([](Call& c) { c.a = {c.a.data, {}, f32, {1LL << 31U, 3}, {0, 1}}; }),
            "M * N does not fit in u32"));
  CHECK(has(refusal([](Call& c) { c.tag = -1; }), "'tag' must be an integer that fits in u32"));
  CHECK(has(refusal([](Call& c) { c.tag = 1.5; }), "'tag' must be an integer"));
  CHECK(has(refusal([](Call& c) {
              c.a.shape = {1, 101};
              c.b.shape = {202};
            }),
            "N <= 100 does not hold (N = 101): rows must be short"));
}

TEST_CASE("an error says where a symbol came from") {
  Call call;
  call.b.shape = {7};
  CHECK(error_of([&] { call.run(); }).notes ==
        std::vector<std::string>{"N is the size of dimension 1 of 'a'"});
}

TEST_CASE("a stride's symbol binds from the first stride that matters") {
  Call call;
  call.change = [](Signature& s) {
    s.tensors[1].shape = {symbol("R"), symbol("N")};
    s.tensors[1].strides = {symbol("ld"), 1};
  };
  call.a = {call.a.data, {}, f32, {1, 3}, {5, 1}};
  call.b = {call.b.data, {}, f32, {2, 3}, {16, 1}};
  CHECK(call.run()[1] == 16);
  call.a.shape = {2, 3};
  CHECK(has(error_of([&] { call.run(); }).message,
            "the stride of dimension 0 of 'b' must be ld (ld = 5), but is 16"));
}

TEST_CASE("an integer scalar binds its symbol or must agree with it") {
  Call call;
  call.change = [](Signature& s) {
    s.grid[0] = symbol("tag") - 2;
  };
  CHECK(call.run()[3] == 7);
  call.change = [](Signature& s) {
    s.tensors[1].shape = {symbol("tag")};
  };
  CHECK(has(error_of([&] { call.run(); }).message, "'tag' must be 6, but is 9"));
}

TEST_CASE("a written tensor overlaps another only as its signature allows") {
  CHECK(has(refusal([](Call& c) { c.out = c.input.tensor(u32, {4}, 48); }),
            "'out' is written, and overlaps 'a'; the signature does not let it work in place"));
  Call call;
  call.change = [](Signature& s) {
    s.tensors[1].shape = {4};
    s.tensors[2].may_be = {"b"};
    s.tensors[2].strides = {symbol("step")};
  };
  call.b = call.output.tensor(f32, {4});
  CHECK(call.run()[0] == 15);
  call.b = call.input.tensor(f32, {4}, 1020);
  call.out = call.input.tensor(u32, {4}, 1024);
  CHECK(has(error_of([&] { call.run(); }).message, "must be the very same elements"));

  call.b = call.input.tensor(f32, {4}, 2048);
  call.a.strides = {100, 1};  // `out` lies between two of its rows.
  CHECK_NOTHROW(call.run());
  call.out.strides = {0};
  CHECK(has(error_of([&] { call.run(); }).message, "the stride of dimension 0 must not be 0"));
  call.out.strides = {1LL << 62U};
  CHECK(has(error_of([&] { call.run(); }).message, "reach outside all memory"));
}

TEST_CASE("a written tensor does not overlap itself") {
  Call call;
  call.change = [](Signature& s) {
    s.tensors[2].shape = {2, 2};
    s.tensors[2].strides = {symbol("down"), symbol("across")};
  };
  call.out.shape = {2, 2};
  call.out.strides = {1, 2};
  CHECK_NOTHROW(call.run());
  call.out.strides = {1, 1};
  CHECK(has(error_of([&] { call.run(); }).message, "its strides put two in one"));
}

TEST_CASE("a signature that does not describe its code is refused at load") {
  const auto load_error = [](void (*change)(Signature&)) {
    Program program = reporter();
    change(program.signature);
    return error_of([&] { Kernel(Device::cpu(), program); }).message;
  };
  CHECK(has(load_error([](Signature& s) { s.parameters.pop_back(); }),
            "takes 4 parameters, but got 3"));
  CHECK(has(load_error([](Signature& s) { s.scalars[0].type = f64; }), "(tag) has 4 bytes"));
  CHECK(has(load_error([](Signature& s) { s.tensors[2].name = "y"; }),
            "'out', which it does not declare"));
  CHECK(has(load_error([](Signature& s) { s.scalars[0].name = "a"; }), "declares 'a' twice"));
  CHECK(has(load_error([](Signature& s) { s.tensors[0].alignment = 24; }), "a power of two"));
  CHECK(has(load_error([](Signature& s) { s.grid[1] = 2 * symbol("K"); }),
            "nothing binds the symbol K"));
  CHECK(has(load_error([](Signature& s) { s.grid[1] = ptx::tid.x; }), "not %tid.x"));
}

TEST_CASE("a device builds each variant once") {
  const Device device = Device::cpu();
  int builds = 0;
  const auto build = [&] {
    ++builds;
    return reporter();
  };
  device.load(Plan{"one", build});
  device.create_stream().device().load(Plan{"one", build});
  CHECK(builds == 1);
  device.load(Plan{"two", build});
  CHECK(builds == 2);
}

}  // namespace
}  // namespace warpsmith::test
