// The module, and errors as Python's exceptions.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "in_flight.hpp"
#include "launch.hpp"
#include "parts.hpp"
#include "registry.hpp"
#include "tensors.hpp"
#include "turns.hpp"
#include "warnings.hpp"
#include "warpsmith/runtime/arguments.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

void launch_on_own_stream(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                          std::uint64_t fresh, const nb::tuple& scalars,
                          std::optional<std::uintptr_t> stream, nb::handle new_workspace) {
  launch_objects(key, tensors, written, fresh, scalars, stream, new_workspace);
  issue_warnings();
}

void launch_and_hold(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                     std::uint64_t fresh, const nb::tuple& scalars,
                     std::optional<std::uintptr_t> stream, nb::handle new_workspace) {
  const auto [place, workspace] =
      launch_objects(key, tensors, written, fresh, scalars, stream, new_workspace);
  hold_until_done(place, tensors, workspace);
  issue_warnings();
}

nb::tuple describe(nb::handle object) {
  return shape_and_type(Views(std::nullopt).view(object, 0).tensor);
}

// For a tracer, which has only a shape and a type for each tensor.
std::size_t workspace_bytes(std::string_view key, const nb::tuple& tensors,
                            const nb::tuple& scalars, DeviceKind kind, int index) {
  KernelArguments arguments;
  for (const nb::handle tensor : tensors) {
    std::vector<std::int64_t> sizes;
    for (const nb::handle size : nb::object(tensor[0])) {
      sizes.push_back(nb::cast<std::int64_t>(size));
    }
    const Type dtype = element_type_named(nb::cast<std::string_view>(tensor[1])).value();
    arguments.add(Tensor{.dtype = dtype, .shape = Extents(sizes)});
  }
  for (const nb::handle scalar : scalars) {
    arguments.add(number_of(scalar));
  }
  const Callee callee(key);
  const nb::gil_scoped_release unlocked;
  return callee.workspace_bytes({kind, index}, arguments.tensors(), arguments.scalars());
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
             "scalars"_a, "stream"_a.none(), "new_workspace"_a);
  module.def("launch_and_hold", launch_and_hold, "key"_a, "tensors"_a, "written"_a, "fresh"_a,
             "scalars"_a, "stream"_a.none(), "new_workspace"_a);
  module.def("describe", describe, "tensor"_a.none());
  module.def("workspace_bytes", workspace_bytes, "key"_a, "tensors"_a, "scalars"_a, "kind"_a,
             "index"_a);
  module.def("takes_workspace", [](std::string_view key) { return Callee(key).takes_workspace(); });
  module.def(
      "use_tuning",
      [](const std::optional<nanobind::bytes>& path) {
        use_tuning(path ? std::optional(string_of(*path)) : std::nullopt);
      },
      "path"_a.none());
  module.def("close_all", [] {
    forget_replays();
    release_held_tensors();
    close_all();
  });
  add_command_line(module);
  add_descriptions(module);
  add_eager(module);
  add_plain(module);
  add_replay(module);
  add_reports(module);
  add_signatures(module);
  add_text(module);
  add_xla(module);
}
