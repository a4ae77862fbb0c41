// A user's described kernel, and programs of several launches.
#include "harness/harness.hpp"
#include "warpsmith/runtime/bundle.hpp"
#include "warpsmith/runtime/formula.hpp"
#include "warpsmith/runtime/preset.hpp"
#include "warpsmith/tile/builder.hpp"

namespace warpsmith::test {
namespace {

using Floats = std::vector<float>;

// y = x * factor, with a block for each row.
Program scale_program(const std::string& target, int threads = 32) {
  return tile::build("scale", target, threads, [&](tile::Builder& k) {
    const std::vector shape = {symbol("rows"), symbol("width")};
    const tile::View x = k.tensor({"x", Direction::input, f32, shape, {symbol("x_stride"), 1}});
    const tile::View y = k.output("y", f32, shape);
    const Expr factor = k.scalar("factor", f32);
    k.grid(symbol("rows"));
    k.for_(k.thread(), x.sizes[1], threads, [&](Reg i) {
      k.store(y.at({k.block_id(), i}), k.load(x.at({k.block_id(), i})) * factor);
    });
  });
}

// y = x * factor^3, by way of two scratch tensors.
Program cubed_program(const std::string& target) {
  const std::vector shape = {symbol("rows"), symbol("width")};
  return in_sequence(
      "cubed",
      {{scale_program(target), {"x", "once"}},
       {scale_program(target), {"once", "twice"}},
       {scale_program(target), {"twice", "y"}}},
      {{"once", Direction::output, f32, shape}, {"twice", Direction::output, f32, shape}});
}

KernelDescription describe_scale(std::vector<int>& built) {
  const auto plan_with = [&built](const DeviceInfo& device, int threads) {
    return Plan{"scale." + std::to_string(threads), [&built, threads, target = device.target] {
                  built.push_back(threads);
                  return scale_program(target, threads);
                }};
  };
  const std::vector shape = {symbol("rows"), symbol("width")};
  return {.name = "scale",
          .summary = "x * factor.\n\nWith `cubed`, it does that three times.",
          .tensors =
              {{.name = "x", .shape = shape, .folds_rows = true},
               {.name = "y", .direction = Direction::output, .shape = shape, .folds_rows = true}},
          .scalars = {{"factor", f32, 2.0}},
          .options = {{"cubed"}},
          .takes_workspace = true,
          .plan =
              [=](const DeviceInfo& device, const KernelCall& call) {
                if (!call.has("cubed")) {
                  return plan_with(device, 32);
                }
                const Extents& sizes = call.tensors[1].shape;
                return Plan{"cubed", [target = device.target] { return cubed_program(target); },
                            static_cast<std::size_t>(8 * sizes[0] * sizes[1] + 16)};
              },
          .choices =
              [=](const DeviceInfo& device, const KernelCall&) {
                return Choices{
                    {"scale", "any"},
                    {{"narrow", plan_with(device, 32)}, {"wide", plan_with(device, 64)}}};
              },
          .presets = {{.sizes = {"rows"}, .large = {f32, {8}}, .other_sizes = {{"width", 3}}}}};
}

struct Operands {
  explicit Operands(const Device& device)
      : stream(device.create_stream()),
        in(device.upload(Floats{1, 2, 3, 4, 5, 6})),
        out(device.upload(Floats(6))),
        spare(device.allocate(256)) {}

  Tensor workspace(std::int64_t bytes = 256) const { return spare.tensor(u8, {bytes}); }

  Stream stream;
  Buffer in;
  Buffer out;
  Buffer spare;
  Tensor x = in.tensor(f32, {2, 3});
  Tensor y = out.tensor(f32, {2, 3});
};

TEST_ON_EVERY_DEVICE(described, "a described kernel takes defaults, options and any rank") {
  std::vector<int> built;
  const KernelDescription scale = describe_scale(built);
  const Operands of(device);
  scale.launch(of.stream, {of.x, of.y, of.workspace(0)});
  CHECK(of.out.download<float>() == Floats{2, 4, 6, 8, 10, 12});
  const std::array deep = {of.in.tensor(f32, {2, 1, 3}), of.out.tensor(f32, {2, 1, 3})};
  scale.launch(of.stream, {deep[0], deep[1], of.workspace(0)}, {-1});
  CHECK(of.out.download<float>()[5] == -6);
  CHECK(built == std::vector{32});

  CHECK(scale.workspace_bytes(device.info(), {deep}) == 0);
  CHECK(scale.workspace_bytes(device.info(), {std::span(deep).first(1), {}, "cubed"}) == 64);
  scale.launch(of.stream, {deep[0], deep[1], of.workspace(64)}, {}, "cubed");
  CHECK(of.out.download<float>() == Floats{8, 16, 24, 32, 40, 48});
}

TEST_CASE("uneven rows fold into three dimensions, if the kernel takes them") {
  std::vector<int> built;
  KernelDescription scale = describe_scale(built);
  scale.plan = [](const DeviceInfo&, const KernelCall& call) -> Plan {
    const Tensor& x = call.tensors[0];
    throw Error(FindingKind::argument, to_string(x.shape) + " by " + to_string(x.strides));
  };
  const Operands of(Device::cpu());
  const auto outcome = [&](const Extents& strides) {
    const Tensor x = {.shape = {2, 3, 1, 4, 5, 6}, .strides = strides};
    return error_of([&] { scale.launch(of.stream, {x, x, of.workspace()}); }).message;
  };
  const Extents sliced = {900, 300, 7, 40, 10, 1};
  CHECK(has(outcome(sliced), "evenly spaced rows, so the stride of dimension 3 must be 50"));
  scale.takes_nested_rows = true;
  CHECK(outcome({600, 200, 7, 50, 10, 1}) == "[120, 6] by [10, 1]");
  CHECK(outcome(sliced) == "[6, 4, 5, 6] by [300, 40, 10, 1]");
  CHECK(has(outcome({901, 300, 7, 40, 10, 1}), "the rows do not fold into 3 dimensions"));
}

TEST_CASE("a described kernel follows a tuning") {
  std::vector<int> built;
  const Device device = Device::cpu();
  const Operands of(device);
  Tuning tuning;
  tuning.set(device.info(), {"scale", "any"}, "wide");
  const std::array tensors = {of.x, of.y, of.workspace()};
  describe_scale(built).launch(of.stream, {.tensors = tensors, .tuning = &tuning});
  CHECK(built == std::vector{64});
}

TEST_CASE("a wrong call of a described kernel names the cause") {
  std::vector<int> built;
  KernelDescription scale = describe_scale(built);
  const Operands of(Device::cpu());
  const auto refusal = [&](std::initializer_list<Tensor> tensors,
                           std::initializer_list<Number> scalars = {}, const char* options = "") {
    return error_of([&] { scale.launch(of.stream, tensors, scalars, options); }).message;
  };
  const Tensor workspace = of.workspace();
  CHECK(refusal({of.x, of.y}) == "scale: it takes the 3 tensors x, y, workspace, but got 2");
  CHECK(has(refusal({of.x, of.y, workspace}, {1, 2}), "at most 1 scalar, but got 2"));
  CHECK(has(refusal({of.x, of.y, workspace}, {1e300}), "'factor' must be within the range"));
  CHECK(has(refusal({of.x, of.y, workspace}, {}, "squared"), "no option 'squared'; use cubed"));
  CHECK(has(refusal({of.in.tensor(f32, {}), of.y, workspace}), "'x' must have rank 1 or more"));
  CHECK(has(refusal({of.in.tensor(f32, {1, 2, 3}), of.y, workspace}),
            "'y' must have the shape [1, 2, 3], but has [2, 3]"));
  scale.scalars = {{"factor"}};
  CHECK(has(refusal({of.x, of.y, workspace}), "'factor' has no default"));
  scale.plan = nullptr;
  CHECK(has(refusal({of.x, of.y, workspace}, {1}), "has no plan"));
}

TEST_CASE("a preset makes a call from a type and sizes") {
  std::vector<int> built;
  const KernelDescription scale = describe_scale(built);
  PresetKernel preset = presets_of(scale).at(0);
  CHECK(preset.name == "scale");
  CHECK(preset.summary == "x * factor.");
  CHECK(to_string(preset.tensors({f32, {5}}).at(1).shape) == "[5, 3]");
  CHECK(preset.choices({}, preset.large).list.size() == 2);
  const auto refusal = [&](const KernelProblem& problem) {
    return error_of([&] { preset.plan({}, problem); }).message;
  };
  CHECK(has(refusal({f32, {5, 3}}), "has the sizes rows, but this one has 2"));
  preset.dtypes = {f32};
  CHECK(has(refusal({f16, {5}}), "the type must be f32, but is f16"));
  preset.other_sizes.clear();
  CHECK(has(refusal({f32, {5}}), "the shape of 'x' is unknown: nothing gives the size width"));
}

TEST_CASE("a host evaluates a size, or takes it apart") {
  const Expr size = ceil_div(symbol("n"), symbol("m")) + 1;
  CHECK(evaluate(size, {{"n", 7}, {"m", 2}}) == 5);
  CHECK(has(error_of([&] { evaluate(size, {{"n", 7}, {"m", 0}}); }).message, "divides by zero"));
  const SizeFormula formula = formula_of(size);
  CHECK(formula.name == "+");
  CHECK(formula.operands.at(0).operands.at(1).name == "m");
  CHECK(formula.operands.at(1).integer == 1);
  CHECK(error_of([] { formula_of(0.5); }).kind == FindingKind::signature);
}

TEST_CASE("a sequence is stored as a bundle of format 2, and a single kernel as format 1") {
  for (const std::string target : {"sm_80", "gfx942"}) {
    CHECK(Bundle(scale_program(target)).bytes().starts_with("warpsmith bundle 1\n"));
    const std::string stored = Bundle(cubed_program(target)).bytes();
    CHECK(stored.starts_with("warpsmith bundle 2\n"));
    Bundle bundle = Bundle::parse(stored);
    CHECK(bundle.bytes() == stored);
    CHECK(bundle.modules().size() == 3);
    CHECK_NOTHROW(bundle.validate(target));

    const Device device = Device::cpu({.target = target});
    const Operands of(device);
    const Kernel kernel(device, bundle);
    CHECK(kernel.name() == "cubed");
    // The second scratch tensor starts at the next multiple of 16.
    CHECK(kernel.workspace_bytes(std::array{of.x, of.y}, std::array{Number(3)}) == 32 + 24);
    CHECK(kernel.launch(of.stream, {of.x, of.y, of.workspace(56)}, {3}));
    CHECK(of.out.download<float>() == Floats{27, 54, 81, 108, 135, 162});
    const Tensor empty = of.in.tensor(f32, {0, 3});
    CHECK(!kernel.launch(of.stream, {empty, empty}, {3}));
    CHECK(has(error_of([&] { device.load(bundle); }).message, "load it as a Kernel"));
    CHECK(has(error_of([&] { bundle.add_signature("scale", {}); }).message, "is a sequence"));
  }
}

TEST_CASE("a sequence validates all its launches before it writes anything") {
  const Device device = Device::cpu();
  const Operands of(device);
  Program program = cubed_program("sm_80");
  const auto refusal = [&](std::initializer_list<Tensor> tensors) {
    const Kernel kernel(device, program);
    of.spare.fill(std::byte{7});
    std::string message = error_of([&] { kernel.launch(of.stream, tensors, {1}); }).message;
    CHECK(error_of([&] { kernel.check(tensors, {1}); }).message == message);
    CHECK(of.spare.download<char>() == std::vector<char>(256, 7));
    return message;
  };
  // No single launch sees both x and y.
  CHECK(has(refusal({of.x, of.x, of.workspace()}), "'y' is written, and overlaps 'x'"));
  CHECK(has(refusal({of.x, of.out.tensor(f32, {1, 3}), of.workspace()}), "must be rows"));
  CHECK(has(refusal({of.x, of.y}), "2 tensors and then a workspace"));
  CHECK(has(refusal({of.x, of.y, of.workspace(55)}), "a u8 vector of at least 56 bytes"));
  CHECK(has(refusal({of.x, of.y, of.spare.tensor(u8, {100}, 4)}), "a multiple of 16"));
  CHECK(has(refusal({of.x, of.spare.tensor(f32, {2, 3}), of.workspace()}),
            "'y' is written, and overlaps 'workspace'"));
  CHECK(has(refusal({of.spare.tensor(f32, {2, 3}), of.y, of.workspace()}),
            "'workspace' is written, and overlaps 'x'"));
  program.launches[2].program.signature.requirements.push_back({symbol("rows") > 2, "too few"});
  CHECK(has(refusal({of.x, of.y, of.workspace()}), "too few"));
}

TEST_CASE("a sequence whose parts do not fit together is refused") {
  const auto refusal = [](const std::function<void(Program&)>& change) {
    Program program = cubed_program("sm_80");
    change(program);
    return error_of([&] { Bundle{program}; }).message;
  };
  CHECK(has(refusal([](Program& p) { p.scratch.pop_back(); }), "uses the tensor 'twice'"));
  CHECK(has(refusal([](Program& p) { p.scratch[0].name = "x"; }), "declares 'x' twice"));
  CHECK(has(refusal([](Program& p) { p.scratch[0].strides = {4, 1}; }), "must be packed"));
  CHECK(has(refusal([](Program& p) { p.scratch[0].shape = {symbol("q")}; }), "the symbol q"));
  CHECK(has(refusal([](Program& p) { p.signature.scalars.clear(); }), "the scalar 'factor'"));
  CHECK(has(refusal([](Program& p) { p.launches[1].tensors[1] = "x"; }), "writes 'x'"));
  CHECK(has(refusal([](Program& p) { p.launches[0].program = cubed_program("sm_80"); }),
            "is a sequence itself"));
  CHECK(has(error_of([] { in_sequence("none", {}); }).message, "needs a launch"));
  CHECK(has(error_of([] { in_sequence("few", {{scale_program("sm_80"), {"x"}}}); }).message,
            "takes 2 tensors, but names 1"));
}

TEST_CASE("a tensor that one launch reads and a later one writes is changed in place") {
  const Program there_and_back =
      in_sequence("twice", {{scale_program("sm_80")}, {scale_program("sm_80"), {"y", "x"}}});
  CHECK(there_and_back.signature.tensors.at(0).direction == Direction::inout);
  const Device device = Device::cpu();
  const Operands of(device);
  Kernel(device, there_and_back).launch(of.stream, {of.x, of.y}, {2});
  CHECK(of.in.download<float>() == Floats{4, 8, 12, 16, 20, 24});
}

}  // namespace
}  // namespace warpsmith::test
