// Rotary position embedding, in Llama's `rotate_half` form, for both vendors. It verifies the
// kernel on the CPU device, and with arguments, writes the bundle that from_pytorch.py loads.
//
//   example-rotary [TARGET FILE]
#include <cmath>
#include <iostream>
#include <numeric>
#include <random>

#include <warpsmith/runtime/bundle.hpp>
#include <warpsmith/runtime/preset.hpp>
#include <warpsmith/tile/operations.hpp>

using namespace warpsmith;
using tile::Scope;
using tile::Tile;
using tile::View;

namespace {

constexpr int threads = 128;
constexpr int threads_per_head = 8;
constexpr int widest_access = 16;

// Each takes elements of {x's left half, x's right half, cos, sin}, and works in f32.
Expr turned_left(const std::vector<Expr>& e) {
  return cast(e[0].type(), e[0] * e[2] - e[1] * e[3]);
}

Expr turned_right(const std::vector<Expr>& e) {
  return cast(e[0].type(), e[1] * e[2] + e[0] * e[3]);
}

// A block takes some heads of one token, and a thread `run` neighbouring pairs of one head.
void rotary(tile::Builder& k, Type dtype, int run) {
  const Expr tokens = symbol("tokens");
  const Expr heads = symbol("heads");
  const Expr head_size = symbol("head_size");
  const Expr pairs = head_size / 2;
  k.signature().requirements = {
      {head_size % 2 == 0, "the head size must be even, as its elements turn in pairs"},
      {pairs % run == 0, "this variant's accesses are too wide; build one for this head size"}};
  const int angle_bytes = std::min(run * size_of(f32), widest_access);
  const View x = k.input("x", dtype, {tokens, heads, head_size}, run * size_of(dtype));
  const View cos = k.input("cos", f32, {tokens, pairs}, angle_bytes);
  const View sin = k.input("sin", f32, {tokens, pairs}, angle_bytes);
  const View y = k.output("y", dtype, {tokens, heads, head_size}, run * size_of(dtype));
  const Expr half = k.value(u32, pairs / run) * run;  // As a product, so that slices stay wide.
  const tile::Shape part = {threads / threads_per_head, threads_per_head * run};
  k.grid(tokens, ceil_div(heads, part.rows), ceil_div(pairs, part.columns));

  const Expr token = k.block_id(0);
  const auto own = [&](const View& matrix, const Expr& start) {
    return matrix.slice(1, start, half).tile(part, k.block_id(1), k.block_id(2));
  };
  // Both halves of y need all four, so they are loaded once.
  std::vector<Tile> held;
  for (const Tile& from :
       {own(x[token], 0), own(x[token], half), own(cos[token].broadcast(x.sizes[1]), 0),
        own(sin[token].broadcast(x.sizes[1]), 0)}) {
    held.push_back(k.registers(from.dtype, tile::Fragment::dealt(part, threads, run)));
    tile::copy(k, Scope::block, held.back(), from);
  }
  tile::map(k, Scope::block, own(y[token], 0), held, turned_left);
  tile::map(k, Scope::block, own(y[token], half), held, turned_right);
}

// The variant with the widest accesses that the head size allows. It serves its multiples too.
Plan plan_rotary(const DeviceInfo& device, const KernelCall& call) {
  const Tensor& x = call.tensors[0];
  if (x.shape.size() != 3 || (x.dtype != bf16 && x.dtype != f16 && x.dtype != f32)) {
    throw Error(FindingKind::argument, "rotary: 'x' must have rank 3, and be bf16, f16 or f32");
  }
  const Type dtype = x.dtype;
  const auto run = static_cast<int>(std::gcd(x.shape[2] / 2, widest_access / size_of(dtype)));
  const auto build = [=, target = device.target] {
    return tile::build("rotary", target, threads, [&](tile::Builder& k) { rotary(k, dtype, run); });
  };
  return {"rotary." + std::string(to_string(dtype)) + "." + std::to_string(run), build};
}

KernelDescription describe_rotary() {
  const std::vector heads = {symbol("tokens"), symbol("heads"), symbol("head_size")};
  const std::vector angles = {symbol("tokens"), symbol("head_size") / 2};
  return {
      .name = "rotary",
      .summary = "Turns each pair of a head's elements by its token's angle.",
      .tensors = {{"x", Direction::input, heads},
                  {"cos", Direction::input, angles, f32},
                  {"sin", Direction::input, angles, f32},
                  {"y", Direction::output, heads}},
      .plan = plan_rotary,
      .presets = {{.sizes = {"tokens", "heads", "head_size"}, .large = {bf16, {4096, 32, 16}}}}};
}

// Eighths, so that every type holds the results exactly.
std::vector<double> random_numbers(int count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<double> numbers(count);
  for (double& number : numbers) {
    number = static_cast<double>(engine() % 17) / 8 - 1;
  }
  return numbers;
}

void verify(const Device& device, Type dtype, int tokens, int heads, int head_size) {
  const int half = head_size / 2;
  const std::vector<double> x = random_numbers(tokens * heads * head_size, 1);
  const std::vector<double> cos = random_numbers(tokens * half, 2);
  const std::vector<double> sin = random_numbers(tokens * half, 3);
  std::vector<double> y(x.size());
  for (int pair = 0; pair < tokens * heads * half; ++pair) {
    const int left = pair / half * head_size + pair % half;
    const int angle = pair / half / heads * half + pair % half;
    y[left] = x[left] * cos[angle] - x[left + half] * sin[angle];
    y[left + half] = x[left + half] * cos[angle] + x[left] * sin[angle];
  }

  const Buffer x_there = device.upload_as(dtype, x);
  const Buffer cos_there = device.upload_as(f32, cos);
  const Buffer sin_there = device.upload_as(f32, sin);
  const Buffer y_there = device.allocate(x_there.size());
  const Extents shape = {tokens, heads, head_size};
  describe_rotary().launch(device.create_stream(),
                           {x_there.tensor(dtype, shape), cos_there.tensor(f32, {tokens, half}),
                            sin_there.tensor(f32, {tokens, half}), y_there.tensor(dtype, shape)});
  if (y_there.download_as(dtype) != y) {
    throw std::runtime_error("wrong for a head size of " + std::to_string(head_size));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  for (const char* name : {"cpu:sm_90a", "cpu:gfx942"}) {
    const Device device = Device::open(name);
    for (const Type dtype : {bf16, f16, f32}) {
      for (const int head_size : {2, 12, 24, 144}) {
        verify(device, dtype, 2, 17, head_size);
      }
    }
    std::cout << name << " is right\n";
  }
  if (argc == 3) {
    const KernelDescription description = describe_rotary();
    const PresetKernel preset = presets_of(description).front();
    Bundle(preset.plan({.target = argv[1]}, preset.large).build()).write(argv[2]);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
