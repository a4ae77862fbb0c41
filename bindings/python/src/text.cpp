// Parsing, checking and emitting PTX and AMDGCN.
#include "warpsmith/support/text.hpp"

#include <functional>
#include <variant>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "amdgcn/analysis/kernels.hpp"
#include "parts.hpp"
#include "warpsmith/amdgcn/check.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

struct Parsed {
  std::variant<ptx::Module, amdgcn::Module> module;
};

// The name of a text that came with none.
std::string name_for(const std::string& name, std::string_view text, std::string_view target) {
  if (!name.empty()) {
    return name;
  }
  return target.starts_with("gfx") || amdgcn::is_amdgcn(text) ? "<amdgcn>" : "<ptx>";
}

bool is_amdgcn(const std::string& name, std::string_view text) {
  return name == "<amdgcn>" || lower_case(name).ends_with(".s") || amdgcn::is_amdgcn(text);
}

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
  const std::string name = name_for(given_name, text, "");
  return is_amdgcn(name, text) ? Parsed{amdgcn::parse(text, name)} : Parsed{ptx::parse(text, name)};
}

nb::bytes emit_text(const Parsed& parsed, bool is_canonical) {
  return bytes_of(
      std::visit([&](const auto& module) { return is_canonical ? format(module) : emit(module); },
                 parsed.module));
}

std::vector<Diagnostic> diagnose(const std::string& text, const std::string& given_name,
                                 const std::optional<std::string>& target) {
  const std::string name = name_for(given_name, text, target.value_or(""));
  if (is_amdgcn(name, text)) {
    return amdgcn::check(text, name, {target.value_or("")});
  }
  ptx::CheckOptions options;
  if (target) {
    options.target = ptx::Target(*target, Location());
  }
  return ptx::check(text, name, options);
}

nb::list check(const nb::bytes& text, const std::string& name,
               const std::optional<std::string>& target) {
  nb::list found;
  for (const Diagnostic& one : diagnose(string_of(text), name, target)) {
    found.append(nb::make_tuple(one.severity == Severity::error ? "error" : "warning", one.kind,
                                text_of(one.message), one.line, one.column,
                                text_of(to_string(one))));
  }
  return found;
}

}  // namespace

void add_text(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Parsed>(module, "Module")
      .def_prop_ro("name", name_of)
      .def_prop_ro("kernels", kernel_names)
      .def_prop_ro("instructions", instruction_spellings);
  module.def("parse", parse_text);
  module.def("emit", emit_text);
  module.def("check", check, "text"_a, "name"_a, "target"_a.none());
}

}  // namespace warpsmith::python
