// The module, and errors as Python's exceptions.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "bindings/c/library.hpp"
#include "in_flight.hpp"
#include "launch.hpp"
#include "parts.hpp"
#include "registry.hpp"
#include "tensors.hpp"
#include "turns.hpp"
#include "warnings.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

void launch_on_own_stream(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                          std::uint64_t fresh, const nb::tuple& scalars,
                          std::optional<std::uintptr_t> stream) {
  launch_objects(key, tensors, written, fresh, scalars, stream);
  issue_warnings();
}

void launch_and_hold(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                     std::uint64_t fresh, const nb::tuple& scalars,
                     std::optional<std::uintptr_t> stream, nb::object workspace) {
  hold_until_done(launch_objects(key, tensors, written, fresh, scalars, stream), tensors,
                  std::move(workspace));
  issue_warnings();
}

nb::tuple describe(nb::handle object) {
  Views views(std::nullopt);
  const Tensor tensor = views.view(object, 0, false);
  nb::list shape;
  for (const std::int64_t size : tensor.shape) {
    shape.append(size);
  }
  return nb::make_tuple(nb::tuple(shape), to_string(tensor.dtype), tensor.device.kind,
                        tensor.device.index);
}

std::size_t workspace_bytes(std::string_view key, const nb::tuple& shape, std::string_view dtype,
                            DeviceKind kind, int index) {
  std::vector<std::int64_t> sizes;
  for (const nb::handle size : shape) {
    sizes.push_back(nb::cast<std::int64_t>(size));
  }
  const Tensor first = {.dtype = element_type_named(dtype).value(), .shape = Extents(sizes)};
  const nb::gil_scoped_release unlocked;
  const Turn turn(kind);
  const Device device = device_for({kind, index});
  return capi::library_workspace_bytes(key, device.info(), {&first, 1});
}

}  // namespace
}  // namespace warpsmith::python

// NOLINTNEXTLINE: nanobind's macro.
NB_MODULE(_core, module) {
  using namespace warpsmith::python;
  using namespace nanobind::literals;
  add_findings(module);
  start_collecting_warnings();
  start_taking_turns();
  module.attr("version") = WARPSMITH_VERSION;
  using warpsmith::DeviceKind;
  nanobind::enum_<DeviceKind>(module, "DeviceKind")
      .value("cpu", DeviceKind::cpu)
      .value("cuda", DeviceKind::cuda)
      .value("hip", DeviceKind::hip);
  module.def("launch", launch_on_own_stream, "key"_a, "tensors"_a, "written"_a, "fresh"_a,
             "scalars"_a, "stream"_a.none());
  module.def("launch_and_hold", launch_and_hold, "key"_a, "tensors"_a, "written"_a, "fresh"_a,
             "scalars"_a, "stream"_a.none(), "workspace"_a.none());
  module.def("describe", describe, "tensor"_a.none());
  module.def("workspace_bytes", workspace_bytes, "key"_a, "shape"_a, "dtype"_a, "kind"_a,
             "index"_a);
  module.def("close_all", [] {
    release_held_tensors();
    close_all();
  });
  add_eager(module);
  add_signatures(module);
  add_text(module);
  add_xla(module);
}
