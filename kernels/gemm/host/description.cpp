// The GEMMs by name, with the steps of an epilogue as their options.
#include <algorithm>
#include <array>
#include <utility>

#include "gemm/host/views.hpp"
#include "gemm/variant.hpp"
#include "warpsmith/kernels/gemm_fp8_blockwise.hpp"
#include "warpsmith/kernels/gemm_tuning.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::kernels {
namespace {

struct NamedStep {
  std::string_view name;
  EpilogueStep (*make)(Type of_tensor);
};

template <EpilogueStep (*make)()>
EpilogueStep untyped(Type /*of_tensor*/) {
  return make();
}

constexpr std::array<NamedStep, 9> named_steps = {
    {{"alpha", untyped<epilogues::alpha>},
     {"alpha_beta", epilogues::alpha_beta},
     {"bias", epilogues::bias},
     {"tensor_scales", untyped<epilogues::tensor_scales>},
     {"row_scales", untyped<epilogues::row_scales>},
     {"relu", untyped<epilogues::relu>},
     {"gelu", untyped<epilogues::gelu>},
     {"gelu_tanh", untyped<epilogues::gelu_tanh>},
     {"swiglu", untyped<epilogues::swiglu>}}};

// A step takes the type of its first tensor. The call's own tensors come before those.
Epilogue epilogue_of(const KernelCall& call, std::size_t own_tensors) {
  Epilogue epilogue;
  std::size_t next = own_tensors;
  for (std::string_view name = call.options; !name.empty();) {
    const std::string_view rest = cut(name, "+");
    const auto* step = std::ranges::find(named_steps, name, &NamedStep::name);
    if (step != named_steps.end()) {
      epilogue.push_back(step->make(next < call.tensors.size() ? call.tensors[next].dtype : f32));
      next += std::ranges::count_if(epilogue.back().inputs, [](const EpilogueInput& input) {
        return input.kind != EpilogueInput::Kind::scalar;
      });
    }
    name = rest;
  }
  return epilogue;
}

// The gate halves the columns.
Expr columns_of_c() {
  return symbol("N") / (1 + symbol("swiglu"));
}

Type type_of_c(Type of_a) {
  return gemms::out_dtype_of({.dtype = of_a});
}

// `columns` is the shape of a tensor with a value for each column.
std::vector<OptionDescription> epilogue_options(const Expr& rows,
                                                const std::vector<Expr>& columns) {
  using enum EpilogueInput::Kind;
  const std::map<EpilogueInput::Kind, std::vector<Expr>> shapes = {
      {per_tensor, {1}}, {per_row, {rows}}, {per_column, columns}, {matrix, {rows, symbol("N")}}};
  std::vector<OptionDescription> options;
  for (const NamedStep& step : named_steps) {
    OptionDescription option = {std::string(step.name)};
    for (const EpilogueInput& input : step.make(f32).inputs) {
      if (input.kind == scalar) {
        option.scalars.push_back({input.name});
      } else {
        option.tensors.push_back({input.name, Direction::input, shapes.at(input.kind), f32});
      }
    }
    options.push_back(std::move(option));
  }
  return options;
}

GemmProblem with_options(GemmProblem problem, const KernelCall& call) {
  problem.fast_accumulation = call.has("fast_accumulation");
  // A dimension of size 1 makes a tensor fit either layout. A bundle planned from shapes alone must
  // also work for other sizes, so it gets the usual layout of packed tensors.
  const auto is_bare = [](const Tensor& tensor) {
    return tensor.data == nullptr && tensor.strides.size() == 0;
  };
  if (std::ranges::all_of(call.tensors, is_bare)) {
    problem.a_major = Major::k;
    problem.b_major = Major::k;
    problem.alignment = std::nullopt;
  }
  return problem;
}

GemmProblem problem_of_call(const KernelCall& call) {
  return with_options(gemm_problem(call.tensors[0], call.tensors[1], call.tensors[2]), call);
}

GemmProblem blockwise_problem_of(const KernelCall& call) {
  GemmProblem problem = problem_of_call(call);
  problem.has_block_scales = true;
  return problem;
}

Plan plan_grouped_call(const DeviceInfo& device, const KernelCall& call) {
  const Tensor& c = call.tensors[2];
  const GemmProblem problem =
      with_options(gemms::grouped_problem(call.tensors[0], call.tensors[1], c), call);
  Plan plan = plan_grouped_gemm(device, problem, epilogue_of(call, 4));
  if (call.has("zero_unused_rows")) {
    return gemms::with_unused_rows_cleared(std::move(plan), device, c.dtype);
  }
  return plan;
}

KernelPreset gemm_preset(std::string name, std::string summary, Type dtype, std::int64_t n,
                         std::string options) {
  return {.name = std::move(name),
          .summary = std::move(summary),
          .sizes = {"M", "N", "K"},
          .large = {dtype, {4096, n, 4096}},
          .options = std::move(options),
          .dtypes = dtype == e4m3 ? std::vector{e4m3} : std::vector{bf16, f16}};
}

}  // namespace

KernelDescription describe_gemm() {
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  const Expr k = symbol("K");
  std::vector<OptionDescription> options = epilogue_options(m, {n});
  options.push_back({"fast_accumulation"});
  return {.name = "gemm",
          .summary = "c = epilogue(a @ b.mT), for a [..., K] and b [N, K].",
          .tensors = {{"a", Direction::input, {m, k}},
                      {"b", Direction::input, {n, k}},
                      {"c", Direction::output, {m, columns_of_c()}, type_of_c}},
          .options = std::move(options),
          .plan =
              [](const DeviceInfo& device, const KernelCall& call) {
                return plan_gemm(device, problem_of_call(call), epilogue_of(call, 3));
              },
          .choices =
              [](const DeviceInfo& device, const KernelCall& call) {
                return gemm_choices(device, problem_of_call(call), epilogue_of(call, 3));
              },
          .views =
              [](const KernelCall& call) {
                return gemms::gemm_views(call.tensors, epilogue_of(call, 3));
              },
          .presets =
              {gemm_preset("gemm", "C = A * B^T in bf16 or f16, for sm_80 and later and for AMD",
                           bf16, 4096, ""),
               gemm_preset("gemm_swiglu", "a GEMM whose two halves of N are SwiGLU's gate and up",
                           bf16, 28672, "swiglu"),
               gemm_preset("gemm_fp8",
                           "an e4m3 GEMM with scales and fast accumulation, for sm_90a and sm_100a",
                           e4m3, 4096, "tensor_scales+fast_accumulation"),
               gemm_preset("gemm_fp8_promoted",
                           "an e4m3 GEMM with scales and f32 accumulation, for sm_90a and sm_100a",
                           e4m3, 4096, "tensor_scales")}};
}

KernelDescription describe_gemm_fp8_blockwise() {
  const Expr m = symbol("M");
  const Expr n = symbol("N");
  const Expr k = symbol("K");
  const Expr slices = ceil_div(k, gemms::scale_block);
  return {
      .name = "gemm_fp8_blockwise",
      .summary = "An 8-bit GEMM with a scale for each 1 x 128 block of a and 128 x 128 of b.",
      .tensors = {{"a", Direction::input, {m, k}},
                  {"b", Direction::input, {n, k}},
                  {"c", Direction::output, {m, columns_of_c()}, type_of_c},
                  {"a_scales", Direction::input, {m, slices}, f32},
                  {"b_scales", Direction::input, {ceil_div(n, gemms::scale_block), slices}, f32}},
      .options = epilogue_options(m, {n}),
      .plan =
          [](const DeviceInfo& device, const KernelCall& call) {
            return plan_gemm(device, blockwise_problem_of(call), epilogue_of(call, 5));
          },
      .choices =
          [](const DeviceInfo& device, const KernelCall& call) {
            return gemm_choices(device, blockwise_problem_of(call), epilogue_of(call, 5));
          },
      .views =
          [](const KernelCall& call) {
            return gemms::blockwise_views(call.tensors, epilogue_of(call, 5));
          },
      .presets = {{.summary = "an 8-bit GEMM with a scale for each 128 terms, for sm_90a",
                   .sizes = {"M", "N", "K"},
                   .large = {e4m3, {4096, 4096, 4096}},
                   .dtypes = {e4m3, e5m2}}}};
}

KernelDescription describe_grouped_gemm() {
  const Expr groups = symbol("groups");
  const Expr rows = symbol("rows");
  const Expr n = symbol("N");
  const Expr k = symbol("K");
  std::vector<OptionDescription> options = epilogue_options(rows, {groups, n});
  options.push_back({"fast_accumulation"});
  options.push_back({"zero_unused_rows"});
  return {.name = "grouped_gemm",
          .summary = "A GEMM of each group of a's rows with its own matrix of b.",
          .tensors = {{"a", Direction::input, {rows, k}},
                      {"b", Direction::input, {groups, n, k}},
                      {"c", Direction::inout, {rows, columns_of_c()}, type_of_c},
                      {"offsets", Direction::input, {groups}, s32}},
          .options = std::move(options),
          .plan = plan_grouped_call,
          .views =
              [](const KernelCall& call) {
                return gemms::grouped_views(call.tensors, epilogue_of(call, 4));
              },
          .presets = {{.summary = "a GEMM for each group of A's rows, for sm_90a and sm_100a",
                       .sizes = {"groups", "M", "N", "K"},
                       .large = {bf16, {8, 2048, 4096, 4096}},
                       .other_sizes = {{"rows", groups * symbol("M")}},
                       .dtypes = {bf16, f16}}}};
}

}  // namespace warpsmith::kernels
