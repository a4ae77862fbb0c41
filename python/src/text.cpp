// Parsing, checking and emitting PTX.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "parts.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

nb::bytes bytes_of(const std::string& text) {
  return nb::bytes(text.data(), text.size());
}

nb::list kernel_names(const ptx::Module& module) {
  nb::list names;
  for (const ptx::FunctionView& kernel : ptx::kernels(module)) {
    names.append(kernel.name);
  }
  return names;
}

nb::list instruction_spellings(const ptx::Module& module) {
  nb::list spellings;
  for (const ptx::InstructionView& instruction : ptx::instructions(module.root())) {
    spellings.append(instruction.spelling());
  }
  return spellings;
}

nb::list check(const nb::bytes& text, const std::string& name,
               const std::optional<std::string>& target) {
  ptx::CheckOptions options;
  if (target) {
    options.target = ptx::Target(*target, Location());
  }
  nb::list found;
  for (const Diagnostic& one : ptx::check(string_of(text), name, options)) {
    found.append(nb::make_tuple(one.severity == Severity::error ? "error" : "warning", one.kind,
                                text_of(one.message), one.line, one.column,
                                text_of(to_string(one))));
  }
  return found;
}

}  // namespace

void add_text(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<ptx::Module>(module, "Module")
      .def_prop_ro("name", &ptx::Module::name)
      .def_prop_ro("kernels", kernel_names)
      .def_prop_ro("instructions", instruction_spellings);
  module.def("parse", [](const nb::bytes& text, const std::string& name) {
    return ptx::parse(string_of(text), name);
  });
  module.def("emit", [](const ptx::Module& parsed, bool is_canonical) {
    return bytes_of(is_canonical ? ptx::format(parsed) : ptx::emit(parsed));
  });
  module.def("check", check, "text"_a, "name"_a, "target"_a.none());
}

}  // namespace warpsmith::python
