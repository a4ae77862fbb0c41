// Python's tensors as views, through DLPack. Nothing is copied.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <nanobind/nanobind.h>

#include "warpsmith/runtime/tensor.hpp"

struct DLPackExchangeAPI;

namespace warpsmith::python {

/// The views are valid as long as both this object and their Python objects are alive.
class Views {
 public:
  /// With no stream given, the work goes on the first tensor's current one, or else the default.
  explicit Views(std::optional<void*> stream) : stream_(stream) {}

  Tensor view(nanobind::handle object, std::size_t position, bool is_written);
  void* stream() const { return stream_.value_or(nullptr); }

 private:
  Tensor exchange(const DLPackExchangeAPI& api, nanobind::handle object, std::size_t position);
  nanobind::object export_or_refuse(nanobind::handle object, std::size_t position);
  nanobind::object export_capsule(nanobind::handle object);

  std::optional<void*> stream_;
  std::vector<nanobind::object> capsules_;
};

}  // namespace warpsmith::python
