// A struct as a parameter, in registers and in memory, laid out as the host's is.
#include <cstdio>

#include "warpsmith/runtime/device.hpp"
#include "warpsmith/tile/builder.hpp"

using namespace warpsmith;

namespace {

struct Ball {
  bool is_moving;
  double height;
  std::int16_t bounces;
};

// Each thread drops the ball once more than the one before.
void drop(tile::Builder& k) {
  const tile::Struct type = {{"is_moving", pred}, {"height", f64}, {"bounces", s16}};
  std::printf("%u bytes, and %zu on the host\n", type.size(), sizeof(Ball));

  const tile::Record ball = k.param("ball", type);
  const tile::StructPointer out = {type, {k.scalar("out", u64), u8}};
  const Reg height = ball.field("height");
  k.for_(0, k.thread(), 1, [&](Reg) {
    k.set(height, height / 2);
    k.set(ball.field("bounces"), ball.field("bounces") + 1);
  });
  k.set(ball.field("is_moving"), height > 1);
  k.store(out + k.thread(), ball);
}

}  // namespace

int main() try {
  const Device device = Device::cpu();
  const Program program = tile::build("drop", device.info().target, 3, drop);
  const Buffer out = device.upload(std::vector<Ball>(3));
  device.create_stream().launch(device.load(program.text).function("drop"), {.block = {3}},
                                {Ball{true, 3.0, 0}, out.data()});
  for (const Ball& ball : out.download<Ball>()) {
    std::printf("after %d: %g, %s\n", ball.bounces, ball.height,
                ball.is_moving ? "moving" : "at rest");
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
