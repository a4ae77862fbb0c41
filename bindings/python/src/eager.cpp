// The fast path for eager PyTorch calls. It makes the same queries as Python code would, in less
// time.
#include "eager.hpp"

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include <nanobind/stl/string_view.h>

#include "launch.hpp"
#include "parts.hpp"
#include "warnings.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

nb::object result_or_throw(nb::handle result) {
  if (!result) {
    throw nb::python_error();
  }
  return nb::steal(result);
}

// An attribute that a type computes. This reads it without looking it up each time.
class Property {
 public:
  explicit Property(nb::handle descriptor)
      : descriptor_(descriptor),
        get_(reinterpret_cast<descrgetfunc>(
            PyType_GetSlot(Py_TYPE(descriptor.ptr()), Py_tp_descr_get))) {}

  nb::object of(nb::handle object) const {
    return result_or_throw(get_(descriptor_.ptr(), object.ptr(), object.type().ptr()));
  }

 private:
  nb::handle descriptor_;
  descrgetfunc get_;
};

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
        forward_mode(keep(torch.attr("autograd").attr("forward_ad").attr("__dict__"))),
        increment_versions(keep(torch.attr("_C").attr("_increment_version"))),
        is_neg(keep(tensor_type.attr("is_neg"))),
        is_meta(keep(tensor_type.attr("is_meta"))),
        requires_grad(keep(tensor_type.attr("requires_grad"))) {}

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
  Property is_meta;
  Property requires_grad;
  nb::handle dual_level = PyUnicode_InternFromString("_current_level");
};

std::optional<Torch> torch;

bool is_true(const nb::object& answer) {
  return answer.ptr() == Py_True ||
         (answer.ptr() != Py_False && PyObject_IsTrue(answer.ptr()) != 0);
}

// Every call makes several of these, and nanobind's own way is slower.
nb::object answer_of(nb::handle function, nb::handle argument = {}) {
  const std::array arguments = {argument.ptr()};
  return result_or_throw(
      PyObject_Vectorcall(function.ptr(), arguments.data(), argument ? 1 : 0, nullptr));
}

bool is_plain(const nb::tuple& tensors) {
  std::vector<nb::handle> all;
  all.reserve(tensors.size());
  for (const nb::handle tensor : tensors) {
    if (!has_plain_type(tensor) || is_true(torch->is_meta.of(tensor))) {
      return false;
    }
    all.push_back(tensor);
  }
  return can_bypass_torch(all);
}

bool launch_if_plain(std::string_view key, const nb::tuple& tensors, std::uint64_t written,
                     std::uint64_t fresh, const nb::tuple& scalars) {
  if (!torch || !is_plain(tensors)) {
    return false;
  }
  std::uint64_t overwritten = written & ~fresh;
  for (const nb::handle tensor : tensors) {
    if ((overwritten & 1U) != 0) {
      mark_overwritten(tensor);
    }
    overwritten >>= 1U;
  }
  launch_objects(key, tensors, written, fresh, scalars, std::nullopt, torch->new_workspace);
  issue_warnings();
  return true;
}

}  // namespace

bool has_plain_type(nb::handle object) {
  return torch && (object.type().is(torch->tensor_type) || object.type().is(torch->parameter_type));
}

bool can_bypass_torch(std::span<const nb::handle> tensors) {
  bool has_gradient = false;
  for (const nb::handle tensor : tensors) {
    if (is_true(answer_of(torch->is_neg, tensor))) {
      return false;
    }
    has_gradient = has_gradient || is_true(torch->requires_grad.of(tensor));
  }
  const bool needs_gradient = has_gradient && is_true(answer_of(torch->is_grad_enabled));
  const nb::handle dual_level = PyDict_GetItem(torch->forward_mode.ptr(), torch->dual_level.ptr());
  const bool may_have_tangent = !dual_level || nb::cast<int>(dual_level) >= 0;
  return !needs_gradient && !may_have_tangent && !is_true(answer_of(torch->count_dispatch_modes)) &&
         !is_true(answer_of(torch->is_tracing)) && !is_true(answer_of(torch->has_transforms));
}

void mark_overwritten(nb::handle tensor) {
  answer_of(torch->increment_versions, nb::make_tuple(tensor));
}

void add_eager(nb::module_& module) {
  module.def("serve_torch", [](const nb::module_& imported, nb::object new_workspace) {
    torch.emplace(imported, std::move(new_workspace));
  });
  module.def("launch_if_plain", launch_if_plain);
}

}  // namespace warpsmith::python
