// Parameters, structs, printf, shuffles and atomics.
#include <cmath>
#include <cstddef>
#include <numeric>

#include "tile/running.hpp"

namespace warpsmith::test {
namespace {

struct Point {
  std::int16_t x;
  double weight;
  std::uint8_t tag;
};

struct Path {
  bool is_closed;
  std::array<Point, 2> corners;
  std::int8_t turn;
  std::array<float, 3> colour;
};

tile::Struct path_type() {
  const tile::Struct point = {{"x", s16}, {"weight", f64}, {"tag", u8}};
  return {{"is_closed", pred}, {"corners", point, 2}, {"turn", s8}, {"colour", f32, 3}};
}

TEST_CASE("a struct has the host's size and alignment and offsets") {
  const tile::Struct path = path_type();
  CHECK(path.size() == sizeof(Path));
  CHECK(path.alignment() == alignof(Path));
  CHECK(path.field("corners[1].tag").offset ==
        offsetof(Path, corners) + sizeof(Point) + offsetof(Point, tag));
  CHECK(path.field("turn").offset == offsetof(Path, turn));
  CHECK(path.field("colour[2]").offset == offsetof(Path, colour) + 2 * sizeof(float));
  CHECK(has(error_of([&] { path.field("trun"); }).message, "turn"));
  CHECK(has(error_of([] { tile::Struct({{"x", u8}, {"x", u8}}); }).message, "is taken"));
  CHECK(has(error_of([] { tile::Struct({{"x", u8, 0}}); }).message, "at least one"));
}

TEST_ON_EVERY_TARGET(structs_travel, "a struct passes from a parameter through shared memory") {
  const Program program = machine.build(2, [](tile::Builder& k) {
    const Expr bias = k.scalar("bias", s8);
    const tile::Record path = k.param("path", path_type());
    const tile::StructPointer out = {path.type, {k.scalar("out", u64), u8}};
    const tile::StructPointer slots = k.shared(path.type, 2);
    k.set(path.field("corners[1].x"), path.field("corners[1].x") * cast(s16, k.thread()) + bias);
    k.set(path.field("is_closed"), path.field("is_closed") && k.thread() == 1);
    k.store(slots + k.thread(), path);
    k.barrier();
    k.store(out + k.thread(), k.load(slots + (1 - k.thread())));
  });
  const Path path = {true, {{{-3, 0.1, 200}, {-500, 2.5, 7}}}, -9, {1, 2, 3}};
  const Buffer out = machine.device.allocate(2 * sizeof(Path));
  out.fill(std::byte{0});
  machine.device.create_stream().launch(
      machine.device.load(program.text).function("test"),
      {.block = {2}, .shared_bytes = program.signature.shared_bytes},
      {std::int8_t{-4}, path, out.data()});
  const std::vector<Path> got = out.download<Path>();
  CHECK((got[0].is_closed && !got[1].is_closed));
  CHECK(got[0].corners[1].x == -504);
  CHECK(got[1].corners[1].x == -4);
  CHECK(got[1].corners[0].weight == 0.1);
  CHECK(got[1].corners[0].tag == 200);
  CHECK(got[1].turn == -9);
  CHECK(got[1].colour == path.colour);
}

TEST_ON_EVERY_TARGET(scalars_arrive, "scalars and strided tensors arrive by the signature") {
  const Program program = machine.build(3, [](tile::Builder& k) {
    const tile::View x = k.tensor({"x", Direction::inout, f32, {symbol("n")}, {symbol("step")}});
    const Expr scale = k.scalar("scale", f32);
    const Expr shift = k.scalar("shift", s64);
    const tile::Pointer own = x.at({k.thread()});
    k.store(own, k.load(own) * scale + cast(f32, shift));
  });
  const Buffer x = machine.device.upload<float>({1, 2, 3, 4, 5});
  Tensor odd = x.tensor(f32, {3});
  odd.strides = {2};
  Kernel(machine.device, program).launch(machine.device.create_stream(), {odd}, {0.5, -10});
  CHECK(x.download<float>() == std::vector<float>{-9.5, 2, -8.5, 4, -7.5});
}

TEST_CASE("printf formats with braces on both instruction sets") {
  for (const std::string target : {"sm_80", "gfx942"}) {
    std::string printed;
    const auto print = [&](std::string_view text) {
      printed += text;
    };
    const Machine machine = {target, Device::cpu({.print = print, .target = target})};
    machine.run(64, {Array::filled(u32, {1}, 0)}, [](tile::Builder& k) {
      k.input("unused", u32, {1});
      const Reg t = k.let(k.thread());
      k.if_(t == 3 || t == 40, [&] {
        k.printf("{:3}|{}|{:#06x}|{:.2f}|{}|{}|{{100%}}\n",
                 {t, -cast(s8, t), t, cast(bf16, t) / 8, cast(u64, t) << 32, t > 5});
      });
      k.if_(t == 0, [&] { k.printf("\"done\"\n"); });
    });
    CHECK(has(printed, "  3|-3|0x0003|0.38|12884901888|0|{100%}\n"));
    CHECK(has(printed, " 40|-40|0x0028|5.00|171798691840|1|{100%}\n"));
    CHECK(has(printed, "\"done\"\n"));
    CHECK(std::ranges::count(printed, '\n') == 3);
  }
}

TEST_CASE("a format that does not suit its values is refused") {
  const auto message = [](const char* format) {
    return refusal("sm_80", [&](tile::Builder& k) { k.printf(format, {k.thread()}); }).message;
  };
  CHECK(has(message("{} {}"), "2 fields for 1 value"));
  CHECK(has(message("%d"), "0 fields for 1 value"));
  CHECK(has(message("{:.2f}"), "cannot print u32"));
  CHECK(has(message("{"), "unmatched brace"));
}

TEST_ON_EVERY_TARGET(lanes_exchange, "shuffles move values of each size") {
  const auto got = machine.run(128, {Array::filled(f64, {128, 3}, 0)}, [](tile::Builder& k) {
    const tile::View out = k.output("out", f64, {128, 3})[k.thread()];
    const Expr next = (k.thread() + 1) % k.threads(tile::Scope::warp);
    k.store(out.at({0}), cast(f64, k.shuffle(k.thread(), next)));
    k.store(out.at({1}), k.shuffle_xor(cast(f64, k.thread()) / 3, 5));
    k.store(out.at({2}), cast(f64, k.shuffle(-cast(f16, k.thread()), 7)));
  });
  for (std::size_t thread = 0; thread < 128; ++thread) {
    const std::size_t first = thread - thread % machine.warp();
    CHECK(got[3 * thread] == static_cast<double>(first + (thread + 1) % machine.warp()));
    CHECK(got[3 * thread + 1] == static_cast<double>(thread ^ 5U) / 3);
    CHECK(got[3 * thread + 2] == -static_cast<double>(first + 7));
  }
}

TEST_ON_EVERY_TARGET(atomics_add, "atomic adds of each type hand out each number once") {
  for (const Type type : {u32, s32, u64, f32, f64}) {
    INFO(to_string(type));
    auto got = machine.run(96, {Array::filled(type, {98}, 0)}, [&](tile::Builder& k) {
      const tile::View out = k.tensor({"out", Direction::inout, type, {98}});
      const tile::Pointer counter = k.shared(type, 1);
      k.if_(k.thread() == 0, [&] { k.store(counter, 0); });
      k.barrier();
      k.atomic_add(counter, 1);
      k.barrier();
      k.store(out.at({k.thread()}), k.fetch_add(counter, 1));
      k.atomic_add(out.at({96}), 2);
      k.fetch_add(out.at({97}), cast(type, k.thread()));
    });
    std::vector<double> want(96);
    std::iota(want.begin(), want.end(), 96);
    want.insert(want.end(), {192, 4560});
    std::ranges::sort(got);
    CHECK(got == want);
  }
}

TEST_CASE("what is misused says how") {
  using tile::Builder;
  const auto message = [](const TileBody& body) {
    return refusal("gfx942", body, 96).message;
  };
  CHECK(has(message([](Builder& k) { k.ptx(); }), "this is PTX, but the target is gfx942"));
  CHECK(has(message([](Builder& k) { k.thread(tile::Scope::warp); }), "do not divide"));
  CHECK(has(message([](Builder& k) { k.scope([&] { k.scalar("x", f32); }); }), "outside any"));
  CHECK(has(message([](Builder& k) { k.load(k.regs(f32, 3), k.shared(f32, 4)); }), "one access"));
  CHECK(has(message([](Builder& k) { k.atomic_add(k.shared(f16, 1), 1); }), "not f16"));
  CHECK(has(message([](Builder& k) { k.store(k.shared(f32, 1), k.thread()); }), "cast(f32"));
  CHECK(has(message([](Builder& k) { k.store(k.shared(bf16, 1), k.let(1.5)); }), "cast(bf16"));
  CHECK(has(message([](Builder& k) { k.grid(k.thread()); }), "the host computes this"));
  CHECK(has(message([](Builder& k) { k.store(k.output("y", u32, {4}).base, k.block_id()); }),
            "never calls k.grid"));
  CHECK(has(message([](Builder& k) { k.input("x", f32, {4}).tile({2, 4}, 0, 0); }), "broadcast"));
  CHECK(has(message([](Builder& k) { k.input("x", f32, {4}).slice(1, 0, 1); }), "no dimension 1"));
  CHECK(has(message([](Builder& k) { k.input("x", f32, {4, 4}).at({0}); }), "2 coordinates"));
  CHECK(has(message([](Builder& k) { k.let(symbol("n")); }), "only on the host"));
}

TEST_CASE("the CPU device holds a kernel to its tensors and names them") {
  for (const char* target : {"sm_80", "gfx942"}) {
    const Machine machine = on_cpu(target);
    const auto fault = [&](const char* name, Direction direction, int threads) {
      const Kernel kernel(machine.device, machine.build(threads, [&](tile::Builder& k) {
        k.store(k.tensor({name, direction, f32, {100}}).at({k.thread()}), 7);
      }));
      const Buffer larger = machine.device.allocate(1024);
      return error_of(
          [&] { kernel.launch(machine.device.create_stream(), {larger.tensor(f32, {100}, 4)}); });
    };
    CHECK(has(fault("y", Direction::output, 101).message, "400 of a buffer of 400 bytes ('y')"));
    CHECK(has(to_string(fault("x", Direction::input, 1)), "declare it as an output or inout"));
  }
}

TEST_CASE("a launch says what a size must be and what a row must be a multiple of") {
  const Device device = Device::cpu();
  const Kernel kernel(device, tile::build("k", "sm_80", 1, [](tile::Builder& k) {
                        k.input("x", f32, {symbol("m"), symbol("h"), symbol("n")}, 16);
                        k.input("half", f32, {symbol("n") / 2});
                      }));
  const Buffer buffer = device.allocate(1024);
  const auto message = [&](const std::vector<Tensor>& tensors) {
    return error_of([&] { kernel.launch(device.create_stream(), tensors); }).message;
  };
  CHECK(kernel.signature().requirements.size() == 5);
  CHECK(has(message({}), "but got 0; pass x, half"));
  CHECK(has(message({buffer.tensor(f32, {2, 3, 8}), buffer.tensor(f32, {8})}),
            "must be n / 2 = 4 (n = 8), but is 8"));
  CHECK(has(message({buffer.tensor(f32, {2, 3, 6}), buffer.tensor(f32, {3})}),
            "k: (n % 4) == 0 does not hold (n = 6): the kernel moves 16 bytes of x"));
}

TEST_CASE("numbers go to a buffer and back in any type") {
  const Device device = Device::cpu();
  const std::vector<double> numbers = {-300, 1.75, 0.1};
  CHECK(device.upload_as(f64, numbers).download_as(f64) == numbers);
  CHECK(device.upload_as(s16, numbers).download_as(s16) == std::vector<double>{-300, 1, 0});
  CHECK(device.upload_as(bf16, numbers).download<std::uint16_t>() ==
        std::vector<std::uint16_t>{0xC396, 0x3FE0, 0x3DCD});
  CHECK(has(error_of([&] { device.upload_as(u8, {NAN}); }).message, "is nan"));
  CHECK(has(error_of([&] { device.upload_as(pred, numbers); }).message, "not a number"));
}

TEST_CASE("an AMDGCN value that outlives its scope is refused") {
  const Diagnostic error = refusal("gfx942", [](tile::Builder& k) {
    Reg inner;
    k.if_(k.thread() == 0, [&] { inner = k.let(k.thread()); });
    k.let(inner + 1);
  });
  CHECK(has(error.message, "scope"));
}

}  // namespace
}  // namespace warpsmith::test
