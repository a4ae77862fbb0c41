#include "library.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "library_call.hpp"
#include "warpsmith/kernels/attention.hpp"
#include "warpsmith/kernels/layer_norm.hpp"
#include "warpsmith/kernels/rms_norm.hpp"
#include "warpsmith/kernels/softmax.hpp"
#include "warpsmith/kernels/swiglu.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::capi {
namespace {

void call_attention(const Stream& stream, const LibraryCall& call) {
  const std::span tensors = call.tensors;
  kernels::attention(stream, tensors[0], tensors[1], tensors[2], tensors[3],
                     {.causal = !call.options.empty(), .scale = call.scalar()});
}

void call_rms_norm(const Stream& stream, const LibraryCall& call) {
  kernels::rms_norm(stream, call.matrix(0), call.tensors[1], call.matrix(2),
                    call.scalar().value_or(kernels::rms_norm_epsilon));
}

void call_rms_norm_residual(const Stream& stream, const LibraryCall& call) {
  kernels::rms_norm_residual(stream, call.matrix(0), call.matrix(1), call.tensors[2],
                             call.matrix(3), call.matrix(4),
                             call.scalar().value_or(kernels::rms_norm_epsilon));
}

void call_rms_norm_backward(const Stream& stream, const LibraryCall& call) {
  kernels::rms_norm_backward(stream, call.matrix(0), call.tensors[1], call.matrix(2),
                             call.matrix(3), call.tensors[4], call.tensors[5],
                             call.scalar().value_or(kernels::rms_norm_epsilon));
}

void call_layer_norm(const Stream& stream, const LibraryCall& call) {
  kernels::layer_norm(stream, call.matrix(0), call.tensors[1], call.tensors[2], call.matrix(3),
                      call.scalar().value_or(kernels::layer_norm_epsilon));
}

void call_softmax(const Stream& stream, const LibraryCall& call) {
  kernels::softmax(stream, call.matrix(0), call.matrix(1));
}

void call_swiglu(const Stream& stream, const LibraryCall& call) {
  kernels::swiglu(stream, call.matrix(0), call.matrix(1), call.matrix(2));
}

struct NamedKernel {
  std::string_view name;
  void (*call)(const Stream&, const LibraryCall&);
  std::string_view tensors;
  std::size_t most_scalars = 0;
  std::string_view option = {};
  bool has_epilogue = false;  ///< Which then says what more the kernel takes.
};

constexpr std::array<NamedKernel, 9> library = {{
    {.name = "gemm", .call = call_gemm, .tensors = "a, b, c", .has_epilogue = true},
    {.name = "grouped_gemm",
     .call = call_grouped_gemm,
     .tensors = "a, b, c, offsets",
     .has_epilogue = true},
    {"attention", call_attention, "q, k, v, out", 1, "causal"},
    {"rms_norm", call_rms_norm, "x, weight, y", 1},
    {"rms_norm_residual", call_rms_norm_residual, "x, residual, weight, sum, y", 1},
    {"rms_norm_backward", call_rms_norm_backward, "x, weight, dy, dx, dweight, workspace", 1},
    {"layer_norm", call_layer_norm, "x, weight, bias, y", 1},
    {"softmax", call_softmax, "x, y"},
    {"swiglu", call_swiglu, "gate, up, y"},
}};

const NamedKernel& find_kernel(std::string_view name) {
  const auto* found = std::ranges::find(library, name, &NamedKernel::name);
  if (found == library.end()) {
    std::vector<std::string> names(library.size());
    std::ranges::transform(library, names.begin(), &NamedKernel::name);
    throw Error(FindingKind::argument,
                fmt::format("there is no kernel '{}'; use {}", name, one_of(names)));
  }
  return *found;
}

void check_arguments(const NamedKernel& kernel, const LibraryCall& call) {
  const std::size_t wanted = std::ranges::count(kernel.tensors, ',') + 1;
  if (call.tensors.size() < wanted || (call.tensors.size() > wanted && !kernel.has_epilogue)) {
    call.refuse(fmt::format("it takes the {} tensors {}, but got {}", wanted, kernel.tensors,
                            call.tensors.size()));
  }
  if (kernel.has_epilogue) {
    return;
  }
  if (call.scalars.size() > kernel.most_scalars) {
    call.refuse(fmt::format("it takes at most {}, but got {}",
                            count_of(kernel.most_scalars, "scalar"), call.scalars.size()));
  }
  if (!call.options.empty() && call.options != kernel.option) {
    call.refuse(fmt::format("it has no option '{}'{}{}", call.options,
                            kernel.option.empty() ? "" : ", only ", kernel.option));
  }
}

}  // namespace

void call_library(std::string_view name, const Stream& stream, std::span<const Tensor> tensors,
                  std::span<const Number> scalars) {
  const std::string_view options = cut(name, "+");
  const NamedKernel& kernel = find_kernel(name);
  const LibraryCall call = {kernel.name, kernel.tensors, options, tensors, scalars};
  check_arguments(kernel, call);
  kernel.call(stream, call);
}

std::size_t library_workspace_bytes(std::string_view name, const DeviceInfo& device,
                                    std::span<const Tensor> tensors) {
  cut(name, "+");
  const NamedKernel& kernel = find_kernel(name);
  if (kernel.call != call_rms_norm_backward) {
    return 0;
  }
  const LibraryCall call = {kernel.name, kernel.tensors, "", tensors, {}};
  if (tensors.empty()) {
    call.refuse("the size of its workspace depends on the tensor x, which is missing");
  }
  const Tensor x = call.matrix(0);
  return kernels::plan_rms_norm_backward(device, {x.shape[0], x.shape[1], x.dtype}).workspace_bytes;
}

}  // namespace warpsmith::capi
