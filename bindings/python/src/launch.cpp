#include "launch.hpp"

#include <bit>

#include "bindings/c/arguments.hpp"
#include "registry.hpp"
#include "tensors.hpp"

namespace warpsmith::python {
namespace {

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

}  // namespace

LaunchPlace launch_objects(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                           std::uint64_t fresh, const nb::tuple& scalars,
                           std::optional<std::uintptr_t> stream) {
  Views views(stream ? std::optional(std::bit_cast<void*>(*stream)) : std::nullopt);
  capi::Arguments arguments;
  for (const nb::handle tensor : tensors) {
    arguments.add(views.view(tensor, arguments.tensors().size(), (written & 1U) != 0));
    written >>= 1U;
  }
  for (const nb::handle scalar : scalars) {
    arguments.add(number_of(scalar));
  }
  if (arguments.tensors().empty()) {
    throw Error(FindingKind::argument, "a launch needs a tensor, to say which device it is for");
  }
  const DeviceId device = arguments.tensors()[0].device;
  void* native = device.kind == DeviceKind::cpu ? nullptr : views.stream();
  const nb::gil_scoped_release unlocked;
  launch(key, device, native, arguments.tensors(), fresh, arguments.scalars());
  return {device, native};
}

}  // namespace warpsmith::python
