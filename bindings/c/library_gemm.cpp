// A GEMM's epilogue, from the names of its steps.
#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "library_call.hpp"
#include "warpsmith/kernels/grouped_gemm.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::capi {
namespace {

namespace epilogues = kernels::epilogues;
using kernels::EpilogueStep;

struct NamedStep {
  std::string_view name;
  EpilogueStep (*make)(Type of_tensor);
};

template <EpilogueStep (*make)()>
EpilogueStep untyped(Type /*of_tensor*/) {
  return make();
}

constexpr std::string_view fast_accumulation = "fast_accumulation";
constexpr std::string_view zero_unused_rows = "zero_unused_rows";
constexpr std::array<NamedStep, 9> steps = {{{"alpha", untyped<epilogues::alpha>},
                                             {"alpha_beta", epilogues::alpha_beta},
                                             {"bias", epilogues::bias},
                                             {"tensor_scales", untyped<epilogues::tensor_scales>},
                                             {"row_scales", untyped<epilogues::row_scales>},
                                             {"relu", untyped<epilogues::relu>},
                                             {"gelu", untyped<epilogues::gelu>},
                                             {"gelu_tanh", untyped<epilogues::gelu_tanh>},
                                             {"swiglu", untyped<epilogues::swiglu>}}};

const NamedStep& find_step(const LibraryCall& call, std::string_view name) {
  const auto* found = std::ranges::find(steps, name, &NamedStep::name);
  if (found == steps.end()) {
    std::vector<std::string> names(steps.size());
    std::ranges::transform(steps, names.begin(), &NamedStep::name);
    names.emplace_back(fast_accumulation);
    if (call.kernel == "grouped_gemm") {
      names.emplace_back(zero_unused_rows);
    }
    call.refuse(fmt::format("it has no option '{}'; use {}", name, one_of(names)));
  }
  return *found;
}

// The signature says so if the tensors are too few for the steps.
kernels::GemmOptions options_of(const LibraryCall& call, std::size_t own_tensors) {
  const std::span extra = call.tensors.subspan(own_tensors);
  kernels::GemmOptions options = {.tensors = {extra.begin(), extra.end()},
                                  .scalars = {call.scalars.begin(), call.scalars.end()}};
  std::size_t next = 0;
  for (std::string_view name = call.options; !name.empty();) {
    const std::string_view rest = cut(name, "+");
    if (name == fast_accumulation) {
      options.fast_accumulation = true;
    } else if (name == zero_unused_rows && call.kernel == "grouped_gemm") {
      options.zero_unused_rows = true;
    } else {
      options.epilogue.push_back(
          find_step(call, name).make(next < extra.size() ? extra[next].dtype : f32));
      next += std::ranges::count_if(options.epilogue.back().inputs, [](const auto& input) {
        return input.kind != kernels::EpilogueInput::Kind::scalar;
      });
    }
    name = rest;
  }
  return options;
}

}  // namespace

void call_gemm(const Stream& stream, const LibraryCall& call) {
  const std::span tensors = call.tensors;
  kernels::gemm(stream, tensors[0], tensors[1], tensors[2], options_of(call, 3));
}

void call_grouped_gemm(const Stream& stream, const LibraryCall& call) {
  const std::span tensors = call.tensors;
  kernels::grouped_gemm(stream, tensors[0], tensors[1], tensors[2], tensors[3],
                        options_of(call, 4));
}

}  // namespace warpsmith::capi
