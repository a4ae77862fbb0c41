// The fast path for eager PyTorch calls. It makes the same queries as Python code would, in a third
// of the time.
#include <optional>
#include <utility>

#include <nanobind/stl/string_view.h>

#include "launch.hpp"
#include "parts.hpp"
#include "warnings.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// The objects are never released: they last as long as PyTorch does.
struct Torch {
  Torch(const nb::module_& torch, nb::object new_workspace)
      : new_workspace(keep(std::move(new_workspace))),
        tensor_type(keep(torch.attr("Tensor"))),
        parameter_type(keep(torch.attr("nn").attr("Parameter"))),
        is_grad_enabled(keep(torch.attr("is_grad_enabled"))),
        count_dispatch_modes(keep(torch.attr("_C").attr("_len_torch_dispatch_stack"))),
        is_tracing(keep(torch.attr("_C").attr("_is_tracing"))),
        has_transforms(keep(torch.attr("_C").attr("_are_functorch_transforms_active"))),
        forward_mode(keep(torch.attr("autograd").attr("forward_ad"))),
        increment_versions(keep(torch.attr("_C").attr("_increment_version"))),
        is_neg(keep(tensor_type.attr("is_neg"))) {}

  static nb::handle keep(nb::object object) { return object.release(); }

  nb::handle new_workspace;
  nb::handle tensor_type;
  nb::handle parameter_type;
  nb::handle is_grad_enabled;
  nb::handle count_dispatch_modes;
  nb::handle is_tracing;
  nb::handle has_transforms;
  nb::handle forward_mode;
  nb::handle increment_versions;
  nb::handle is_neg;
  nb::handle dual_level = PyUnicode_InternFromString("_current_level");
  nb::handle is_meta = PyUnicode_InternFromString("is_meta");
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
};

std::optional<Torch> torch;

bool is_true(const nb::object& answer) {
  return PyObject_IsTrue(answer.ptr()) != 0;
}

// Whether the tensors are plain memory, and no PyTorch feature needs to intercept the call.
bool is_plain(const nb::tuple& tensors) {
  bool has_gradient = false;
  for (const nb::handle tensor : tensors) {
    if (!tensor.type().is(torch->tensor_type) && !tensor.type().is(torch->parameter_type)) {
      return false;
    }
    if (is_true(nb::getattr(tensor, torch->is_meta)) || is_true(torch->is_neg(tensor))) {
      return false;
    }
    has_gradient = has_gradient || is_true(nb::getattr(tensor, torch->requires_grad));
  }
  const bool needs_gradient = has_gradient && is_true(torch->is_grad_enabled());
  const bool may_have_tangent =
      nb::cast<int>(nb::getattr(torch->forward_mode, torch->dual_level)) >= 0;
  return !needs_gradient && !may_have_tangent && !is_true(torch->count_dispatch_modes()) &&
         !is_true(torch->is_tracing()) && !is_true(torch->has_transforms());
}

bool launch_if_plain(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                     std::uint64_t fresh, const nb::tuple& scalars) {
  if (!torch || !is_plain(tensors)) {
    return false;
  }
  // Tell autograd before the launch, so that it detects an overwritten saved tensor even if the
  // launch then fails.
  std::uint64_t overwritten = written & ~fresh;
  for (const nb::handle tensor : tensors) {
    if ((overwritten & 1U) != 0) {
      torch->increment_versions(nb::make_tuple(tensor));
    }
    overwritten >>= 1U;
  }
  launch_objects(key, tensors, written, fresh, scalars, std::nullopt, torch->new_workspace);
  issue_warnings();
  return true;
}

}  // namespace

void add_eager(nb::module_& module) {
  module.def("serve_torch", [](const nb::module_& imported, nb::object new_workspace) {
    torch.emplace(imported, std::move(new_workspace));
  });
  module.def("launch_if_plain", launch_if_plain);
}

}  // namespace warpsmith::python
