#include "gemm/epilogue/output.hpp"

#include <fmt/core.h>

#include "gemm/epilogue/step_identity.hpp"

namespace warpsmith::kernels::gemms {
namespace {

using Kind = EpilogueInput::Kind;

enum class Step : std::uint8_t { none, one, given };

// Declares a tensor's parameters. `steps` describes its strides along the batch, M and N.
TensorLayout declare(ptx::Builder& k, const Variant& variant, const std::string& name, Type dtype,
                     std::array<Step, 3> steps) {
  const Reg base = k.load_pointer(name);
  const auto stride = [&](Step step, std::string_view dimension) -> Stride {
    if (step != Step::given) {
      return {step == Step::one ? size_of(dtype) : 0};
    }
    return {0, k.load_param(s64, fmt::format("{}_stride_{}", name, dimension),
                            stride_of(name, dimension) * size_of(dtype))};
  };
  TensorLayout layout = {base, dtype, stride(steps[0], "B"), stride(steps[1], "M"),
                         stride(steps[2], "N")};
  if (variant.config.is_swapped) {
    std::swap(layout.row, layout.column);
  }
  return layout;
}

Step batch_step(const Variant& variant) {
  return variant.batching == Batching::batches ? Step::given : Step::none;
}

std::array<Step, 3> steps_of(Kind kind, const Variant& variant) {
  switch (kind) {
    case Kind::per_row:
      return {batch_step(variant), Step::given, Step::none};
    case Kind::per_column:
      return {variant.batching == Batching::none ? Step::none : Step::given, Step::none, Step::one};
    case Kind::matrix:
      return {batch_step(variant), Step::given, Step::one};
    default:
      return {Step::none, Step::none, Step::none};
  }
}

}  // namespace

Output::Output(tile::Builder& builder, const Variant& variant)
    : k(builder.ptx()), variant_(variant) {
  columns_ = k.let(builder.value(u32, variant.out_columns()), "columns");
  if (variant.stores_from_registers()) {
    const Step along_rows = variant.store == Store::elements ? Step::given : Step::one;
    c_ =
        declare(k, variant, "c", variant.out_dtype, {batch_step(variant), Step::given, along_rows});
  }
  bool has_halves = variant.is_gated();
  for (const EpilogueStep& step : variant.epilogue) {
    has_halves = has_halves && !step.is_gate;
    for (const EpilogueInput& input : step.inputs) {
      if (input.kind == Kind::scalar) {
        scalars_.emplace(input.name, k.load_param(f32, input.name));
      } else {
        const TensorLayout layout =
            declare(k, variant, input.name, input.dtype, steps_of(input.kind, variant));
        tensors_.emplace(input.name, InputTensor{layout, has_halves});
      }
    }
    for (const EpilogueInput& input : step.inputs) {
      if (!input.factor.empty()) {
        tensors_.at(input.name).factor = scalars_.at(input.factor);
      }
    }
  }
}

InputReader Output::read_inputs(const Corner& corner, int width, int spare_registers) const {
  return {k, tensors_, {corner, width, columns_}, spare_registers};
}

Reg Output::input_of(const EpilogueStep& step, std::string_view name, InputReader& inputs,
                     Cell offset, bool is_up) const {
  const EpilogueInput& input = input_named(step, name);
  return input.kind == Kind::scalar ? scalars_.at(input.name)
                                    : inputs.read(input.name, offset, is_up);
}

void Output::run_steps(const Sums& sums, int element, InputReader& inputs) const {
  const Reg up = sums.up.value_or(sums.values)[element];
  bool has_halves = sums.up.has_value();
  for (const EpilogueStep& step : variant_.epilogue) {
    const auto apply = [&](Reg value, bool is_up) {
      step.apply({k, value, up, [&](std::string_view name) {
                    return input_of(step, name, inputs, offset_of(element), is_up);
                  }});
    };
    has_halves = has_halves && !step.is_gate;
    apply(sums.values[element], false);
    if (has_halves) {
      apply(up, true);
    }
  }
}

// Skips the columns past the edge of the matrix. These branches also keep ptxas from interleaving
// all the elements, which would spill registers.
void Output::run_epilogue(const Sums& sums, InputReader& inputs) const {
  constexpr int elements_between_branches = 16;
  if (variant_.epilogue.empty()) {
    return;
  }
  const Label done = k.label("epilogue_done");
  for (int element = 0; element < sums.values.size(); ++element) {
    if (element > 0 && element % elements_between_branches == 0) {
      const Expr column = inputs.corner().column + offset_of(element).column;
      k.when(column >= columns_) << ptx::bra(done);
    }
    run_steps(sums, element, inputs);
  }
  k.bind(done);
}

// Returns two elements in their storage format. They are rounded together, because ptxas serializes
// every wgmma if an accumulator is rounded on its own.
Regs Output::rounded_pair(Regs values, int pair) const {
  if (variant_.out_dtype == f32) {
    return values.slice(2 * pair, 2);
  }
  const Regs packed = k.regs(b32, 1);
  k << ptx::cvt.rn[variant_.out_dtype == f16 ? f16x2 : bf16x2][f32](packed[0], values[2 * pair + 1],
                                                                    values[2 * pair]);
  if (variant_.store != Store::elements) {
    return packed;
  }
  const Regs halves = k.regs(b16, 2);
  k << ptx::mov.b32(halves, packed[0]);
  return halves;
}

void Output::store(Regs values, const Corner& corner) const {
  const LaneBounds lane(k, corner, columns_);
  FragmentView c(k, *c_, lane);
  const auto store_at = [&](int element, Regs data) {
    const Cell offset = offset_of(element);
    const Address<Reg> address = c.at(offset);
    const ptx::Mod vector = data.size() == 2 ? ptx::Mod::v2 : ptx::Mod::none;
    k.when(lane.has(offset)) << ptx::st.global[vector][data.type()](address, data);
  };
  for (int pair = 0; pair < values.size() / 2; ++pair) {
    const Regs data = rounded_pair(values, pair);
    if (variant_.store == Store::elements) {
      store_at(2 * pair, data.slice(0, 1));
      store_at(2 * pair + 1, data.slice(1, 1));
    } else {
      store_at(2 * pair, data);
    }
  }
}

}  // namespace warpsmith::kernels::gemms
