// The library's descriptions, from which warpsmith/_described.py makes the functions of `ops`.
#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "parts.hpp"
#include "shapes.hpp"
#include "warpsmith/kernels/library.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// The result lists the tensor's type for each type that the call's first tensor may have.
nb::tuple described_tensor(const TensorDescription& tensor) {
  nb::dict dtypes;
  for (int i = 0; i < type_count; ++i) {
    const auto first = static_cast<Type>(i);
    dtypes[nb::cast(to_string(first))] = to_string(tensor.dtype_beside(first));
  }
  return nb::make_tuple(tensor.name, to_string(tensor.direction), dtypes,
                        shape_formulas(tensor.shape), tensor.folds_rows, tensor.like);
}

nb::list described_tensors(const std::vector<TensorDescription>& tensors) {
  nb::list all;
  for (const TensorDescription& tensor : tensors) {
    all.append(described_tensor(tensor));
  }
  return all;
}

nb::tuple described_option(const OptionDescription& option) {
  return nb::make_tuple(option.name, described_tensors(option.tensors), !option.scalars.empty(),
                        option.omits);
}

// The default as Python source: empty if there is none, and "None" if the library computes it.
std::string spelled_default(const ScalarDescription& scalar) {
  const auto* number = std::get_if<Number>(&scalar.default_value);
  if (number == nullptr) {
    return std::holds_alternative<std::monostate>(scalar.default_value) ? "" : "None";
  }
  const auto* real = std::get_if<double>(&number->value);
  if (real == nullptr) {
    return std::visit([](auto integer) { return fmt::format("{}", integer); }, number->value);
  }
  // The shortest digits that give the same f32 are those that the kernel's author wrote.
  return scalar.type == f32 ? fmt::format("float('{}')", static_cast<float>(*real))
                            : fmt::format("float('{}')", *real);
}

nb::dict described_kernel(const KernelDescription& kernel) {
  nb::list scalars;
  for (const ScalarDescription& scalar : kernel.scalars) {
    scalars.append(nb::make_tuple(scalar.name, spelled_default(scalar)));
  }
  nb::list options;
  for (const OptionDescription& option : kernel.options) {
    options.append(described_option(option));
  }
  nb::dict described;
  described["name"] = kernel.name;
  described["summary"] = kernel.summary;
  described["tensors"] = described_tensors(kernel.tensors);
  described["scalars"] = scalars;
  described["options"] = options;
  return described;
}

}  // namespace

void add_descriptions(nb::module_& module) {
  module.def("library", [] {
    nb::list all;
    for (const KernelDescription& kernel : kernels::library()) {
      all.append(described_kernel(kernel));
    }
    return all;
  });
}

}  // namespace warpsmith::python
