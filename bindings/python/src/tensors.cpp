#include "tensors.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include <fmt/core.h>
#include <nanobind/stl/string_view.h>

#include "c/dlpack.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// How DLPack spells CUDA's default stream. ROCm's is 0.
constexpr std::uintptr_t legacy_stream = 1;

nb::handle interned(const char* text) {
  return PyUnicode_InternFromString(text);
}

// They are made once, and never released.
struct Names {
  nb::handle dlpack = interned("__dlpack__");
  nb::handle dlpack_device = interned("__dlpack_device__");
  nb::handle exchange_api = interned("__dlpack_c_exchange_api__");
  nb::handle keywords =
      nb::make_tuple(interned("stream"), interned("copy"), interned("max_version")).release();
  nb::handle old_keywords = nb::make_tuple(interned("stream")).release();
  nb::handle version = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION).release();
};

const Names& names() {
  static const Names instance;
  return instance;
}

template <class T>
const T* content_of(nb::handle capsule, const char* name) {
  return PyCapsule_IsValid(capsule.ptr(), name) != 0
             ? static_cast<const T*>(PyCapsule_GetPointer(capsule.ptr(), name))
             : nullptr;
}

// Returns null unless the object's type can provide a view without calling into Python.
const DLPackExchangeAPI* exchange_api_of(nb::handle object) {
  static nb::handle last_type;
  static const DLPackExchangeAPI* last_api = nullptr;
  if (object.type().is(last_type)) {
    return last_api;
  }
  const nb::object capsule = nb::getattr(object.type(), names().exchange_api, nb::none());
  const auto* api = content_of<DLPackExchangeAPI>(capsule, "dlpack_exchange_api");
  const bool serves = api != nullptr && api->header.version.major == DLPACK_MAJOR_VERSION &&
                      api->dltensor_from_py_object_no_sync != nullptr;
  last_api = serves ? api : nullptr;
  std::exchange(last_type, object.type().inc_ref()).dec_ref();
  return serves ? api : nullptr;
}

}  // namespace

View::View(const DLTensor& given, std::size_t position)
    : tensor(capi::from_dlpack(given, position)) {}

const Tensor& View::for_use(std::size_t position, bool is_written) const {
  if (is_written && why_unwritable != nullptr) {
    capi::refuse_tensor(position, fmt::format("{}, and the kernel writes it", why_unwritable));
  }
  return tensor;
}

View Views::view(nb::handle object, std::size_t position) {
  if (const DLPackExchangeAPI* api = exchange_api_of(object)) {
    return exchange(*api, object, position);
  }
  if (!nb::hasattr(object, names().dlpack)) {
    throw nb::type_error(fmt::format("expected a tensor with __dlpack__, but got {}",
                                     nb::type_name(object.type()).c_str())
                             .c_str());
  }
  try {
    return view_capsule(export_capsule(object), position);
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_BufferError)) {
      throw;
    }
    return view_bits(object, position, error);
  }
}

View Views::convert(const DLTensor& tensor, std::size_t position) const {
  if (types_ == Types::any && (tensor.dtype.code == kDLBool || tensor.dtype.code == kDLComplex)) {
    DLTensor as_integers = tensor;
    as_integers.dtype.code = kDLUInt;
    return {as_integers, position};
  }
  return {tensor, position};
}

View Views::view_capsule(nb::object exported, std::size_t position) {
  capsules_.reserve(8);
  const nb::handle capsule = capsules_.emplace_back(std::move(exported));
  if (const auto* plain = content_of<DLManagedTensor>(capsule, "dltensor")) {
    return convert(plain->dl_tensor, position);
  }
  const auto* versioned = content_of<DLManagedTensorVersioned>(capsule, "dltensor_versioned");
  if (versioned == nullptr || versioned->version.major != DLPACK_MAJOR_VERSION) {
    capi::refuse_tensor(position, "gave no capsule of DLPack 0 or 1");
  }
  View view = convert(versioned->dl_tensor, position);
  if ((versioned->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0) {
    view.why_unwritable = "is read-only";
  } else if ((versioned->flags & DLPACK_FLAG_BITMASK_IS_COPIED) != 0) {
    view.why_unwritable = "gave a copy of itself";
  }
  return view;
}

// NumPy exports none of ml_dtypes' types, but it does export the same memory as integers.
View Views::view_bits(nb::handle object, std::size_t position, const nb::python_error& error) {
  const nb::object found = nb::module_::import_("warpsmith._ml_dtypes").attr("as_bits")(object);
  if (found.is_none()) {
    capi::refuse_tensor(position,
                        fmt::format("cannot be exported: {}", nb::str(error.value()).c_str()));
  }
  View bits = view(nb::object(found[0]), position);
  bits.tensor.dtype = element_type_named(nb::str(nb::object(found[1])).c_str()).value();
  return bits;
}

View Views::exchange(const DLPackExchangeAPI& api, nb::handle object, std::size_t position) {
  DLTensor view;
  if (api.dltensor_from_py_object_no_sync(object.ptr(), &view) != 0) {
    throw nb::python_error();
  }
  if (!stream_ && capi::from_dlpack(view.device).kind != DeviceKind::cpu &&
      api.current_work_stream(view.device.device_type, view.device.device_id, &stream_.emplace()) !=
          0) {
    throw nb::python_error();
  }
  return convert(view, position);
}

// The producer makes the stream wait for its own work on the tensor.
nb::object Views::export_capsule(nb::handle object) {
  const int device_type =
      nb::cast<int>(nb::int_(nb::object(object.attr(names().dlpack_device)()[0])));
  nb::object waiting = nb::none();
  if (device_type == kDLCUDA || device_type == kDLCUDAManaged || device_type == kDLROCM) {
    stream_ = stream();
    const auto handle = reinterpret_cast<std::uintptr_t>(stream());
    waiting = nb::int_(handle != 0 || device_type == kDLROCM ? handle : legacy_stream);
  }
  const std::array arguments = {object.ptr(), waiting.ptr(), Py_False, names().version.ptr()};
  const auto export_with = [&](nb::handle keywords) {
    return nb::steal(
        PyObject_VectorcallMethod(names().dlpack.ptr(), arguments.data(), 1, keywords.ptr()));
  };
  nb::object capsule = export_with(names().keywords);
  if (!capsule && PyErr_ExceptionMatches(PyExc_TypeError) != 0) {
    PyErr_Clear();
    capsule = export_with(names().old_keywords);  // For producers older than DLPack 1.0.
  }
  if (!capsule) {
    throw nb::python_error();
  }
  return capsule;
}

nb::tuple shape_and_type(const Tensor& tensor) {
  nb::list shape;
  for (const std::int64_t size : tensor.shape) {
    shape.append(size);
  }
  return nb::make_tuple(nb::tuple(shape), to_string(tensor.dtype));
}

}  // namespace warpsmith::python
