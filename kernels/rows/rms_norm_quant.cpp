#include "warpsmith/kernels/rms_norm_quant.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "common/common.hpp"
#include "rows/operands.hpp"
#include "rows/plan.hpp"
#include "rows/reduction.hpp"
#include "rows/rms_passes.hpp"

namespace warpsmith::kernels {
namespace {

using namespace rows;

constexpr int scaled_columns = 128;
constexpr double largest_e4m3 = 448;

Expr scales_in_row() {
  return ceil_div(symbol("width"), scaled_columns);
}

// Stores each group of `scaled_columns` results as e4m3 values and a scale.
class Quantizer {
 public:
  Quantizer(ptx::Builder& k, const Team& team) : k(k), team_(team) {
    y_ = team.row_of(team.output("y", e4m3));
    const Expr step = symbol("scales_step");
    TensorSpec scales = {"scales", Direction::output, f32, row_sizes(team.variant()),
                         row_strides(team.variant(), "scales")};
    scales.shape.push_back(scales_in_row());
    scales.strides.push_back(step);
    scales_ = team.row_of(team.beside_rows(scales)).address;
    scales_step_ = k.load_param(u64, "scales_step", in_bytes(step, f32));
  }

  void operator()(const Chunk& chunk, const Normalized& normalized) const {
    const Variant& variant = team_.variant();
    const int lanes = std::min(scaled_columns / variant.access_elements(), variant.row_threads);
    const std::size_t accesses = scaled_columns / (lanes * variant.access_elements());
    for (std::size_t first = 0; first < chunk.size(); first += accesses) {
      store_group(std::span(chunk).subspan(first, std::min(accesses, chunk.size() - first)), lanes,
                  normalized);
    }
  }

 private:
  // The group lies in these accesses of `lanes` neighbouring lanes.
  void store_group(std::span<const Access> group, int lanes, const Normalized& normalized) const {
    std::vector<Regs> results;
    const Reg largest = k.let(0.0, "largest");
    for (const Access& access : group) {
      results.push_back(normalized(access));
      const Reg of_access = k.let(largest);
      for (const Reg value : results.back()) {
        k.set(of_access, max(of_access, math::abs(value)));
      }
      k.set(largest, select(access.is_in_row, of_access, largest));
    }
    reduce_lanes(k, largest, max, lanes);
    constexpr double least_scale = std::numeric_limits<float>::min();
    const Reg scale = k.let(max(largest * (1 / largest_e4m3), least_scale), "group_scale");
    store_scale(group.front(), scale);
    const Reg inverse = reciprocal(k, scale);
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (const Reg value : results[i]) {
        k.set(value, value * inverse);
      }
      team_.store(y_, group[i], results[i]);
    }
  }

  void store_scale(const Access& access, Reg scale) const {
    const Reg column = k.let(team_.column_of(access), "column");
    const Reg address = k.let(scales_ + cast(u64, column / scaled_columns) * scales_step_);
    k.when(access.is_in_row && column % scaled_columns == 0)
        << ptx::st.global.f32(mem(address), scale);
  }

  ptx::Builder& k;
  const Team& team_;
  Row y_;
  Reg scales_;
  Reg scales_step_;
};

void build_rms_norm_quant(ptx::Builder& k, const Variant& variant) {
  const Team team(k, variant);
  const Row x = team.row_of(team.input("x"));
  const Vector weight = team.weight();
  const Quantizer quantizer(k, team);
  const Reg epsilon = k.load_param(f32, "epsilon");
  const auto load = [&](const Chunk& chunk) {
    return team.load(x, chunk, Use::again);
  };
  normalize(k, team, {x, weight, epsilon}, load, quantizer);
}

TensorDescription typed_output(std::string name, Type dtype, const Expr& columns) {
  TensorDescription matrix = output_rows(std::move(name));
  matrix.dtype = dtype;
  matrix.shape.back() = columns;
  return matrix;
}

const RowKernel& quant_kernel() {
  static const RowKernel kernel = {
      .name = "rms_norm_quant",
      .tensors = {input_rows("x"), one_row("weight"), typed_output("y", e4m3, symbol("width")),
                  typed_output("scales", f32, scales_in_row())},
      .scalars = {{"epsilon", f32, rms_norm_epsilon}},
      .share = {.usual = 32, .most = 64, .group_columns = scaled_columns},
      .build = build_rms_norm_quant,
      .unaligned_outputs = 1,
      .least_sm = 89};
  return kernel;
}

}  // namespace

Plan plan_rms_norm_quant(const DeviceInfo& device, const RowProblem& problem) {
  return plan(quant_kernel(), device, problem);
}

void rms_norm_quant(const Stream& stream, const Tensor& x, const Tensor& weight, const Tensor& y,
                    const Tensor& scales, float epsilon, const RowOptions& options) {
  launch(quant_kernel(), stream, {x, weight, y, scales}, {epsilon}, options);
}

KernelDescription describe_rms_norm_quant() {
  return describe(quant_kernel(),
                  "`rms_norm` as e4m3 values, and an f32 scale for each 128 of them in a row.\n\n"
                  "A result is its value times its scale. `gemm_fp8_blockwise` reads both.",
                  "rms_norm to e4m3, with a scale for each 128 columns");
}

}  // namespace warpsmith::kernels
