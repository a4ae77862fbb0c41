#include "launch.hpp"

namespace warpsmith::python {

namespace nb = nanobind;

Number number_of(nb::handle scalar) {
  if (PyFloat_Check(scalar.ptr())) {
    return PyFloat_AsDouble(scalar.ptr());
  }
  if (std::int64_t integer = 0; PyLong_Check(scalar.ptr()) && nb::try_cast(scalar, integer)) {
    return integer;
  }
  if (std::uint64_t integer = 0; PyLong_Check(scalar.ptr()) && nb::try_cast(scalar, integer)) {
    return integer;
  }
  return number_of(nb::module_::import_("warpsmith._scalars").attr("as_number")(scalar));
}

Launched launch_objects(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                        std::uint64_t fresh, const nb::tuple& scalars,
                        std::optional<std::uintptr_t> stream, nb::handle new_workspace) {
  Views views(stream_of(stream));
  KernelArguments arguments;
  for (const nb::handle tensor : tensors) {
    const std::size_t position = arguments.tensors().size();
    arguments.add(views.view(tensor, position).for_use(position, (written & 1U) != 0));
    written >>= 1U;
  }
  for (const nb::handle scalar : scalars) {
    arguments.add(number_of(scalar));
  }
  if (arguments.tensors().empty()) {
    throw Error(FindingKind::argument, "a launch needs a tensor, to say which device it is for");
  }
  return launch_views(Callee(key), views, arguments, fresh, tensors[0], new_workspace);
}

Launched launch_views(const Callee& callee, Views& views, KernelArguments& arguments,
                      std::uint64_t fresh, nb::handle first, nb::handle new_workspace) {
  const DeviceId device = arguments.tensors()[0].device;
  nb::object workspace = nb::none();
  if (callee.takes_workspace()) {
    const std::size_t bytes = [&] {
      const nb::gil_scoped_release unlocked;
      return callee.workspace_bytes(device, arguments.tensors(), arguments.scalars());
    }();
    const std::size_t position = arguments.tensors().size();
    workspace = new_workspace(first, bytes);
    arguments.add(views.view(workspace, position).for_use(position, true));
    fresh |= position < 64 ? std::uint64_t{1} << position : 0;
  }
  void* native = device.kind == DeviceKind::cpu ? nullptr : views.stream();
  {
    const nb::gil_scoped_release unlocked;
    callee.launch(device, native, arguments.tensors(), fresh, arguments.scalars());
  }
  return {{device, native}, std::move(workspace)};
}

}  // namespace warpsmith::python
