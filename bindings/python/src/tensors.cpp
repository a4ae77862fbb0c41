#include "tensors.hpp"

#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "c/dlpack.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

// How DLPack spells CUDA's default stream. ROCm's is 0.
constexpr std::uintptr_t legacy_stream = 1;

template <class T>
const T* content_of(nb::handle capsule, const char* name) {
  return PyCapsule_IsValid(capsule.ptr(), name) != 0
             ? static_cast<const T*>(PyCapsule_GetPointer(capsule.ptr(), name))
             : nullptr;
}

// Returns null unless the object's type can provide a view without calling into Python.
const DLPackExchangeAPI* exchange_api_of(nb::handle object) {
  static const nb::handle name = PyUnicode_InternFromString("__dlpack_c_exchange_api__");
  static nb::handle last_type;
  static const DLPackExchangeAPI* last_api = nullptr;
  if (object.type().is(last_type)) {
    return last_api;
  }
  const nb::object capsule = nb::getattr(object.type(), name, nb::none());
  const auto* api = content_of<DLPackExchangeAPI>(capsule, "dlpack_exchange_api");
  const bool serves = api != nullptr && api->header.version.major == DLPACK_MAJOR_VERSION &&
                      api->dltensor_from_py_object_no_sync != nullptr;
  last_api = serves ? api : nullptr;
  std::exchange(last_type, object.type().inc_ref()).dec_ref();
  return serves ? api : nullptr;
}

}  // namespace

Tensor Views::view(nb::handle object, std::size_t position, bool is_written) {
  if (const DLPackExchangeAPI* api = exchange_api_of(object)) {
    return exchange(*api, object, position);
  }
  if (!nb::hasattr(object, "__dlpack__")) {
    throw nb::type_error(fmt::format("expected a tensor with __dlpack__, but got {}",
                                     nb::type_name(object.type()).c_str())
                             .c_str());
  }
  const nb::handle capsule = capsules_.emplace_back(export_or_refuse(object, position));
  if (const auto* plain = content_of<DLManagedTensor>(capsule, "dltensor")) {
    return capi::from_dlpack(plain->dl_tensor, position);
  }
  const auto* versioned = content_of<DLManagedTensorVersioned>(capsule, "dltensor_versioned");
  if (versioned == nullptr || versioned->version.major != DLPACK_MAJOR_VERSION) {
    capi::refuse_tensor(position, "gave no capsule of DLPack 0 or 1");
  }
  if (is_written && (versioned->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    capi::refuse_tensor(position, "is read-only, and the kernel writes it");
  }
  if (is_written && (versioned->flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0) {
    capi::refuse_tensor(position, "gave a copy of itself, and the kernel writes it");
  }
  return capi::from_dlpack(versioned->dl_tensor, position);
}

Tensor Views::exchange(const DLPackExchangeAPI& api, nb::handle object, std::size_t position) {
  DLTensor view;
  if (api.dltensor_from_py_object_no_sync(object.ptr(), &view) != 0) {
    throw nb::python_error();
  }
  const Tensor tensor = capi::from_dlpack(view, position);
  if (!stream_ && tensor.device.kind != DeviceKind::cpu &&
      api.current_work_stream(view.device.device_type, view.device.device_id, &stream_.emplace()) !=
          0) {
    throw nb::python_error();
  }
  return tensor;
}

nb::object Views::export_or_refuse(nb::handle object, std::size_t position) {
  try {
    return export_capsule(object);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_BufferError)) {
      throw;
    }
    capi::refuse_tensor(position,
                        fmt::format("cannot be exported: {}", nb::str(error.value()).c_str()));
  }
}

// The producer makes the stream wait for its own work on the tensor.
nb::object Views::export_capsule(nb::handle object) {
  const int device_type =
      nb::cast<int>(nb::int_(nb::object(object.attr("__dlpack_device__")()[0])));
  nb::object waiting = nb::none();
  if (device_type == kDLCUDA || device_type == kDLCUDAManaged || device_type == kDLROCM) {
    stream_ = stream();
    const auto handle = reinterpret_cast<std::uintptr_t>(stream());
    waiting = nb::int_(handle != 0 || device_type == kDLROCM ? handle : legacy_stream);
  }
  const nb::object exporter = object.attr("__dlpack__");
  try {
    return exporter("stream"_a = waiting, "copy"_a = false,
                    "max_version"_a = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) {
      throw;
    }
  }
  return exporter("stream"_a = waiting);  // For producers older than DLPack 1.0.
}

}  // namespace warpsmith::python
