// The handlers through which XLA launches a kernel. Its arguments are the kernel's inputs, and its
// results the tensors that the kernel writes; `written` has a bit for each of those, and `fresh`
// for each of them that does not start as a copy of an argument.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <xla/ffi/api/ffi.h>

#include "parts.hpp"
#include "registry.hpp"
#include "warnings.hpp"
#include "warpsmith/runtime/arguments.hpp"
#include "warpsmith/runtime/cuda_host.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::python {
namespace {

namespace ffi = xla::ffi;

Type type_of(ffi::DataType given) {
  using enum ffi::DataType;
  constexpr std::array theirs = {BF16, F16, F32, F64, F8E4M3FN, F8E5M2, F8E4M3FNUZ, F8E5M2FNUZ,
                                 S8,   S16, S32, S64, U8,       U16,    U32,        U64};
  constexpr std::array ours = {bf16, f16, f32, f64, e4m3, e5m2, e4m3fnuz, e5m2fnuz,
                               s8,   s16, s32, s64, u8,   u16,  u32,      u64};
  const auto* found = std::ranges::find(theirs, given);
  if (found == theirs.end()) {
    throw Error(FindingKind::argument, "an array has a type that no kernel takes");
  }
  return ours.at(found - theirs.begin());
}

Tensor tensor_of(const ffi::AnyBuffer& buffer, DeviceId device) {
  const auto sizes = buffer.dimensions();
  return {buffer.untyped_data(), device, type_of(buffer.element_type()),
          Extents(std::span(sizes.begin(), sizes.size()))};
}

template <class T>
T present(ffi::ErrorOr<T> operand) {
  if (operand.has_error()) {
    throw Error(FindingKind::argument, "a call from XLA lacks an array");
  }
  return operand.value();
}

Number number_in(std::string_view text) {
  if (const std::optional<std::int64_t> integer = parse_number<std::int64_t>(text)) {
    return *integer;
  }
  if (const std::optional<std::uint64_t> integer = parse_number<std::uint64_t>(text)) {
    return *integer;
  }
  return parse_number<double>(text).value();
}

// An XLA attribute has a single type but the scalars have several, so they are passed as text.
void add_scalars(std::string_view text, KernelArguments& arguments) {
  while (!text.empty()) {
    const std::string_view rest = cut(text, " ");
    arguments.add(number_in(text));
    text = rest;
  }
}

// XLA can propagate only an error message, but a KeyboardInterrupt must keep its type.
void raise_soon(nanobind::python_error error) {
  const auto raise = [](void* pending) {
    std::unique_ptr<nanobind::python_error>(static_cast<nanobind::python_error*>(pending))
        ->restore();
    return -1;
  };
  Py_AddPendingCall(raise, new nanobind::python_error(std::move(error)));
}

template <DeviceKind kind>
ffi::Error run(void* stream, ffi::RemainingArgs inputs, ffi::RemainingRets results,
               std::string_view key, std::uint64_t written, std::uint64_t fresh, std::int64_t count,
               std::string_view scalars) {
  try {
    // XLA has made its context current. Newer FFI headers can report the GPU, but older JAX
    // versions reject those headers.
    const DeviceId device = kind == DeviceKind::cpu ? DeviceId() : current_cuda_device();
    KernelArguments arguments;
    std::size_t next_input = 0;
    std::size_t next_result = 0;
    for (std::int64_t i = 0; i < count; ++i, written >>= 1U) {
      const ffi::AnyBuffer buffer = (written & 1U) != 0
                                        ? *present(results.get<ffi::AnyBuffer>(next_result++))
                                        : present(inputs.get<ffi::AnyBuffer>(next_input++));
      arguments.add(tensor_of(buffer, device));
    }
    add_scalars(scalars, arguments);
    Callee(key).launch(device, stream, arguments.tensors(), fresh, arguments.scalars());
    issue_warnings_soon();
    return ffi::Error::Success();
  } catch (nanobind::python_error& error) {
    raise_soon(std::move(error));
    return {ffi::ErrorCode::kCancelled, "a signal handler has ended the launch"};
  } catch (const std::exception& error) {
    return {ffi::ErrorCode::kInvalidArgument, error.what()};
  }
}

ffi::Error run_on_cpu(ffi::RemainingArgs inputs, ffi::RemainingRets results, std::string_view key,
                      std::uint64_t written, std::uint64_t fresh, std::int64_t count,
                      std::string_view scalars) {
  return run<DeviceKind::cpu>(nullptr, inputs, results, key, written, fresh, count, scalars);
}

template <class Binding>
auto with_arguments(Binding binding) {
  return std::move(binding)
      .RemainingArgs()
      .RemainingRets()
      .template Attr<std::string_view>("key")
      .template Attr<std::uint64_t>("written")
      .template Attr<std::uint64_t>("fresh")
      .template Attr<std::int64_t>("count")
      .template Attr<std::string_view>("scalars");
}

XLA_FFI_Error* cpu_handler(XLA_FFI_CallFrame* frame) {
  static const auto handler = with_arguments(ffi::Ffi::Bind()).To(run_on_cpu);
  return handler->Call(frame);
}

// It only launches on XLA's stream, so XLA may keep it inside a CUDA graph.
XLA_FFI_Error* cuda_handler(XLA_FFI_CallFrame* frame) {
  static const auto handler = with_arguments(ffi::Ffi::Bind().Ctx<ffi::PlatformStream<void*>>())
                                  .To(run<DeviceKind::cuda>, {ffi::Traits::kCmdBufferCompatible});
  return handler->Call(frame);
}

}  // namespace

void add_xla(nanobind::module_& module) {
  module.attr("xla_cpu_handler") = nanobind::capsule(reinterpret_cast<void*>(cpu_handler));
  module.attr("xla_cuda_handler") = nanobind::capsule(reinterpret_cast<void*>(cuda_handler));
}

}  // namespace warpsmith::python
