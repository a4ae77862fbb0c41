// The handlers through which XLA launches a kernel. Its arguments are the kernel's inputs, and its
// results the tensors that the kernel writes; `written` has a bit for each of those, and `fresh`
// for each of them that does not start as a copy of an argument.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "parts.hpp"
#include "registry.hpp"
#include "warnings.hpp"
#include "warpsmith/runtime/arguments.hpp"
#include "warpsmith/runtime/cuda_host.hpp"
#include "warpsmith/support/text.hpp"
#include "xla_api.hpp"

namespace warpsmith::python {
namespace {

Type type_of(xla::DataType given) {
  using X = xla::DataType;
  constexpr std::array theirs = {X::bf16,     X::f16,      X::f32,   X::f64, X::e4m3, X::e5m2,
                                 X::e4m3fnuz, X::e5m2fnuz, X::ue8m0, X::s8,  X::s16,  X::s32,
                                 X::s64,      X::u8,       X::u16,   X::u32, X::u64};
  constexpr std::array ours = {bf16, f16, f32, f64, e4m3, e5m2, e4m3fnuz, e5m2fnuz, ue8m0,
                               s8,   s16, s32, s64, u8,   u16,  u32,      u64};
  const auto* found = std::ranges::find(theirs, given);
  if (found == theirs.end()) {
    throw Error(FindingKind::argument, "an array has a type that no kernel takes");
  }
  return ours.at(found - theirs.begin());
}

Tensor tensor_at(const xla::Buffers& list, std::int64_t index, DeviceId device) {
  if (index >= list.count) {
    throw Error(FindingKind::argument, "a call from XLA lacks an array");
  }
  const xla::Buffer& buffer = *list.buffers[index];
  return {buffer.data, device, type_of(buffer.dtype),
          Extents(std::span(buffer.sizes, static_cast<std::size_t>(buffer.rank)))};
}

std::string_view view_of(const xla::Text& text) {
  return {text.data, text.size};
}

const void* attribute(const xla::CallFrame& frame, std::string_view name, int kind) {
  const xla::Attributes& all = frame.attributes;
  for (std::int64_t i = 0; i < all.count; ++i) {
    if (all.kinds[i] == kind && view_of(*all.names[i]) == name) {
      return all.values[i];
    }
  }
  throw Error(FindingKind::argument, fmt::format("a call from XLA lacks the attribute {}", name));
}

std::string_view text_attribute(const xla::CallFrame& frame, std::string_view name) {
  return view_of(*static_cast<const xla::Text*>(attribute(frame, name, xla::attribute_string)));
}

std::uint64_t word_attribute(const xla::CallFrame& frame, std::string_view name) {
  const auto& word =
      *static_cast<const xla::Scalar*>(attribute(frame, name, xla::attribute_scalar));
  if (word.dtype != xla::DataType::u64 && word.dtype != xla::DataType::s64) {
    throw Error(FindingKind::argument, fmt::format("the attribute {} must have 64 bits", name));
  }
  return *static_cast<const std::uint64_t*>(word.value);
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

void launch_frame(const xla::CallFrame& frame, DeviceId device, void* stream) {
  KernelArguments arguments;
  std::int64_t next_input = 0;
  std::int64_t next_result = 0;
  std::uint64_t written = word_attribute(frame, "written");
  for (std::uint64_t left = word_attribute(frame, "count"); left > 0; --left, written >>= 1U) {
    arguments.add((written & 1U) != 0 ? tensor_at(frame.results, next_result++, device)
                                      : tensor_at(frame.arguments, next_input++, device));
  }
  add_scalars(text_attribute(frame, "scalars"), arguments);
  Callee(text_attribute(frame, "key"))
      .launch(device, stream, arguments.tensors(), word_attribute(frame, "fresh"),
              arguments.scalars());
  issue_warnings_soon();
}

xla::Error* failure(const xla::CallFrame& frame, int code, const char* message) {
  xla::NewError error = {{offsetof(xla::NewError, code) + sizeof code}, message, code};
  return frame.api->create_error(&error);
}

xla::Error* run_frame(const xla::CallFrame& frame, DeviceKind kind, void* stream) {
  try {
    // XLA has made its context current. Only later versions of the interface report the GPU.
    launch_frame(frame, kind == DeviceKind::cpu ? DeviceId() : current_cuda_device(), stream);
    return nullptr;
  } catch (nanobind::python_error& error) {
    raise_soon(std::move(error));
    return failure(frame, xla::error_cancelled, "a signal handler has ended the launch");
  } catch (const std::exception& error) {
    return failure(frame, xla::error_invalid_argument, error.what());
  }
}

// When XLA registers a handler, it calls it once only to ask for these.
bool answers_metadata(const xla::CallFrame& frame, std::uint32_t traits) {
  const xla::Extension* extension = frame.header.extension;
  if (extension == nullptr || extension->type != xla::extension_metadata) {
    return false;
  }
  xla::Metadata& metadata = *reinterpret_cast<const xla::MetadataExtension*>(extension)->metadata;
  metadata.version = {{sizeof(xla::Version)}, xla::major_version, xla::minor_version};
  metadata.traits = traits;
  return true;
}

xla::Error* cpu_handler(xla::CallFrame* frame) {
  return answers_metadata(*frame, 0) ? nullptr : run_frame(*frame, DeviceKind::cpu, nullptr);
}

// It only launches on XLA's stream, so XLA may keep it inside a CUDA graph.
xla::Error* cuda_handler(xla::CallFrame* frame) {
  if (answers_metadata(*frame, xla::command_buffer_compatible)) {
    return nullptr;
  }
  xla::StreamQuery query = {{sizeof(xla::StreamQuery)}, frame->context};
  xla::Error* error = frame->api->get_stream(&query);
  return error != nullptr ? error : run_frame(*frame, DeviceKind::cuda, query.stream);
}

}  // namespace

void add_xla(nanobind::module_& module) {
  module.attr("xla_cpu_handler") = nanobind::capsule(reinterpret_cast<void*>(cpu_handler));
  module.attr("xla_cuda_handler") = nanobind::capsule(reinterpret_cast<void*>(cuda_handler));
}

}  // namespace warpsmith::python
