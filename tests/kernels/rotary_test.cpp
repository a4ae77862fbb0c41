#include "warpsmith/kernels/rotary.hpp"

#include "kernels/inspect.hpp"
#include "kernels/strided_array.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/runtime/preset.hpp"

namespace warpsmith::test {
namespace {

constexpr std::int64_t rotary_batch = 2;
constexpr std::int64_t rotary_tokens = 3;
constexpr std::int64_t rotary_heads = 5;
constexpr std::int64_t table_rows = 11;

struct RotaryCase {
  Type dtype = bf16;
  Type angle_type = f32;
  std::int64_t size = 64;
  std::int64_t pairs = size / 2;
  std::string options = {};
  Extents angle_rows = {rotary_tokens};  // Or the shape of the positions.
  Type position_type = s32;
  int start = 0;
  bool is_in_place = false;

  bool has(std::string_view option) const { return KernelCall{{}, {}, options}.has(option); }
};

struct RotaryInputs {
  explicit RotaryInputs(const RotaryCase& of)
      : x(HostArray::random(of.dtype, rotary_batch * rotary_tokens * rotary_heads * of.size, 1)),
        positions(HostArray::uniform(of.position_type, angle_tokens(of), 2, 0, table_rows - 1)),
        cos(HostArray::random(of.angle_type,
                              (of.has("positions") ? table_rows : angle_tokens(of)) * of.pairs, 3)),
        sin(HostArray::random(of.angle_type, cos.size(), 4)) {}

  static std::int64_t angle_tokens(const RotaryCase& of) {
    return of.angle_rows.size() == 2 ? of.angle_rows[0] * rotary_tokens : rotary_tokens;
  }

  HostArray x;
  HostArray positions;
  HostArray cos;
  HostArray sin;
};

HostArray rotated(const RotaryCase& of, const RotaryInputs& in) {
  HostArray y = in.x;
  const bool is_interleaved = of.has("interleaved");
  for (std::int64_t head = 0; head < in.x.size() / of.size; ++head) {
    const std::int64_t token = head / rotary_heads % in.positions.size();
    const auto row = of.has("positions") ? static_cast<std::int64_t>(in.positions[token]) : token;
    for (std::int64_t pair = 0; pair < of.pairs; ++pair) {
      const std::int64_t first = head * of.size + (is_interleaved ? 2 * pair : pair);
      const std::int64_t second = first + (is_interleaved ? 1 : of.pairs);
      const double cos = in.cos[row * of.pairs + pair];
      const double sin = in.sin[row * of.pairs + pair] * (of.has("inverse") ? -1 : 1);
      y.set(first, in.x[first] * cos - in.x[second] * sin);
      y.set(second, in.x[second] * cos + in.x[first] * sin);
    }
  }
  return y;
}

// x is a [batch, heads, tokens, size] tensor with a gap, seen with its tokens before its heads.
HostArray rotate_on(const Device& device, const RotaryCase& of, const RotaryInputs& in) {
  const Extents shape = {rotary_batch, rotary_tokens, rotary_heads, of.size};
  const Extents strides = {24 * of.size, of.size, 4 * of.size, 1};
  const StridedArray x(device, in.x, shape, strides, of.start);
  const StridedArray y = of.is_in_place ? x : StridedArray(device, in.x, shape);
  std::vector angles(of.angle_rows.begin(), of.angle_rows.end());
  if (of.has("positions")) {
    angles = {table_rows};
  }
  angles.push_back(of.pairs);
  std::vector tensors = {x.tensor(), StridedArray(device, in.cos, Extents(angles)).tensor(),
                         StridedArray(device, in.sin, Extents(angles)).tensor(), y.tensor()};
  if (of.has("positions")) {
    tensors.push_back(StridedArray(device, in.positions, of.angle_rows).tensor());
  }
  const Stream stream = device.create_stream();
  kernels::find_kernel("rotary").launch(stream, {tensors, {}, of.options});
  stream.synchronize();
  return y.download();
}

void check_rotary_cases(const Device& device) {
  const Extents own = {rotary_batch, rotary_tokens};
  const std::vector<RotaryCase> cases = {
      {},
      {.dtype = f16, .angle_type = f16, .size = 80, .angle_rows = own, .is_in_place = true},
      {.dtype = f32, .angle_type = bf16, .size = 12, .angle_rows = {1, rotary_tokens}},
      {.size = 72, .pairs = 16},
      {.size = 7, .pairs = 2, .options = "interleaved"},
      {.size = 128, .pairs = 32, .options = "interleaved+inverse", .is_in_place = true},
      {.options = "inverse", .start = 1},
      {.size = 16, .pairs = 0},
      {.options = "positions"},
      {.options = "positions", .angle_rows = own, .position_type = s64}};
  for (const RotaryCase& of : cases) {
    INFO(to_string(of.dtype) << " " << of.size << " " << of.pairs << " " << of.options);
    const RotaryInputs in(of);
    const Tolerance tolerance = {2 * rounding_error(of.dtype), 4e-6};
    CHECK(rotate_on(device, of, in).find_difference(rotated(of, in), tolerance) == in.x.size());
  }
}

TEST_ON_EVERY_DEVICE(rotary_forms, "rotary matches float64 in each of its forms") {
  check_rotary_cases(device);
}

TEST_CASE("rotary matches float64 on AMD") {
  check_rotary_cases(strict_cpu({.target = "gfx942"}));
}

TEST_CASE("rotary traps for a position outside its tables") {
  const RotaryCase of = {.options = "positions", .position_type = s64};
  for (const double position : {-1.0, 11.0, 0x1p32}) {
    RotaryInputs in(of);
    in.positions.set(1, position);
    CHECK(error_of([&] { rotate_on(strict_cpu(), of, in); }).kind == FindingKind::trap);
  }
}

TEST_CASE("rotary says what is wrong with its tensors") {
  const Stream stream = strict_cpu().create_stream();
  const Buffer data = stream.device().upload(std::vector<float>(1024));
  const auto refusal = [&](const Extents& heads, const Extents& angles) {
    const Tensor x = data.tensor(f32, heads);
    const Tensor cos = data.tensor(f32, angles, 2048);
    return error_of([&] { kernels::rotary(stream, x, cos, cos, x); }).message;
  };
  CHECK(has(refusal({3, 8}, {3, 4}), "'x' must have rank 3 or 4, but has rank 2"));
  CHECK(has(refusal({3, 2, 8}, {3, 8}), "pass the first half of cos and of sin"));
  CHECK(has(refusal({3, 2, 8}, {5, 4}), "dimension 0 of 'cos' must be tokens"));
  CHECK(has(refusal({2, 3, 2, 8}, {4, 3, 4}), "dimension 0 of 'cos' must be batch"));
}

TEST_CASE("rotary assembles with no spill") {
  NEEDS_TOOL("ptxas");
  PresetKernel kernel = presets_of(kernels::find_kernel("rotary")).front();
  for (const char* options : {"", "positions+interleaved"}) {
    kernel.options = options;
    check_assembles_cleanly(kernel.plan({}, kernel.large).build().text, "sm_90a");
    check_assembles_cleanly(kernel.plan({}, {f32, {8, 8, 64}}).build().text, "sm_90a");
  }
}

}  // namespace
}  // namespace warpsmith::test
