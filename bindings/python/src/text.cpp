// Parsing and emitting PTX and AMDGCN.

#include <functional>
#include <variant>

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "parts.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/language.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

struct Parsed {
  std::variant<ptx::Module, amdgcn::Module> module;
};

void for_each_node(amdgcn::Node node, const std::function<void(amdgcn::Node)>& visit) {
  visit(node);
  for (amdgcn::Node child = node.first(); child; child = child.next()) {
    for_each_node(child, visit);
  }
}

nb::list kernel_names(const Parsed& parsed) {
  nb::list names;
  if (const auto* module = std::get_if<ptx::Module>(&parsed.module)) {
    for (const ptx::FunctionView& kernel : ptx::kernels(*module)) {
      names.append(kernel.name);
    }
    return names;
  }
  for_each_node(std::get<amdgcn::Module>(parsed.module).root(), [&](amdgcn::Node node) {
    const bool is_directive = node.kind() == amdgcn::Kind::directive;
    if (is_directive && node.first().text() == ".amdhsa_kernel" && node.first().next()) {
      names.append(node.first().next().text());
    }
  });
  return names;
}

nb::list instruction_spellings(const Parsed& parsed) {
  nb::list spellings;
  if (const auto* module = std::get_if<ptx::Module>(&parsed.module)) {
    for (const ptx::InstructionView& instruction : ptx::instructions(module->root())) {
      spellings.append(instruction.spelling());
    }
    return spellings;
  }
  for_each_node(std::get<amdgcn::Module>(parsed.module).root(), [&](amdgcn::Node node) {
    if (node.kind() == amdgcn::Kind::instruction) {
      spellings.append(node.first().text());
    }
  });
  return spellings;
}

std::string name_of(const Parsed& parsed) {
  return std::visit([](const auto& module) { return module.name(); }, parsed.module);
}

Parsed parse_text(const nb::bytes& bytes, const std::string& given_name) {
  const std::string text = string_of(bytes);
  const Language language = language_of(text, given_name);
  const std::string name =
      given_name.empty() ? std::string(placeholder_name(language)) : given_name;
  return language == Language::amdgcn ? Parsed{amdgcn::parse(text, name)}
                                      : Parsed{ptx::parse(text, name)};
}

nb::bytes emit_text(const Parsed& parsed, bool is_canonical) {
  return bytes_of(
      std::visit([&](const auto& module) { return is_canonical ? format(module) : emit(module); },
                 parsed.module));
}

}  // namespace

void add_text(nb::module_& module) {
  nb::class_<Parsed>(module, "Module")
      .def_prop_ro("name", name_of)
      .def_prop_ro("kernels", kernel_names)
      .def_prop_ro("instructions", instruction_spellings);
  module.def("parse", parse_text);
  module.def("emit", emit_text);
}

}  // namespace warpsmith::python
