// Python's tensors as views, through DLPack. Nothing is copied.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <dlpack/dlpack.h>
#include <nanobind/nanobind.h>

#include "warpsmith/runtime/tensor.hpp"

namespace warpsmith::python {

struct View {
  View(const DLTensor& given, std::size_t position);

  Tensor tensor;
  const char* why_unwritable = nullptr;

  /// Throws if the kernel writes the tensor, and must not. `position` names it in the error.
  const Tensor& for_use(std::size_t position, bool is_written) const;
};

/// The views are valid as long as both this object and their Python objects are alive.
class Views {
 public:
  /// With `any`, a boolean or a complex number counts as an unsigned integer of its size.
  enum class Types : std::uint8_t { of_kernels, any };

  /// With no stream given, the work goes on the first tensor's current one, or else the default.
  explicit Views(std::optional<void*> stream, Types types = Types::of_kernels)
      : stream_(stream), types_(types) {}

  View view(nanobind::handle object, std::size_t position);
  void* stream() const { return stream_.value_or(nullptr); }

 private:
  View convert(const DLTensor& tensor, std::size_t position) const;
  View exchange(const DLPackExchangeAPI& api, nanobind::handle object, std::size_t position);
  View view_capsule(nanobind::object exported, std::size_t position);
  View view_bits(nanobind::handle object, std::size_t position,
                 const nanobind::python_error& error);
  nanobind::object export_capsule(nanobind::handle object);

  std::optional<void*> stream_;
  Types types_;
  std::vector<nanobind::object> capsules_;
};

inline std::optional<void*> stream_of(std::optional<std::uintptr_t> handle) {
  return handle ? std::optional(std::bit_cast<void*>(*handle)) : std::nullopt;
}

/// The fields of `_call.New`.
nanobind::tuple shape_and_type(const Tensor& tensor);

}  // namespace warpsmith::python
