// Errors as exceptions, and the findings that they and `check` give.
#include "warpsmith/runtime/findings.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "parts.hpp"
#include "warpsmith/support/cpu_options.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

using Words = std::vector<std::string>;

nb::object from_errors_module(const char* name) {
  return nb::module_::import_("warpsmith._errors").attr(name);
}

nb::list python_findings(const std::vector<Diagnostic>& findings) {
  const nb::object diagnostic = from_errors_module("Diagnostic");
  nb::list converted;
  for (const Diagnostic& one : findings) {
    nb::list notes;
    for (const std::string& note : one.notes) {
      notes.append(text_of(note));
    }
    converted.append(diagnostic(
        one.severity == Severity::error ? "error" : "warning", std::string(to_string(one.kind)),
        text_of(one.message), one.line, one.column, text_of(to_string(one)), text_of(one.file),
        text_of(one.kernel), text_of(one.origin), text_of(one.source_line), nb::tuple(notes)));
  }
  return converted;
}

Diagnostic native_finding(nb::handle finding) {
  const auto text = [&](const char* field) {
    return nb::cast<std::string>(finding.attr(field));
  };
  const std::optional<FindingKind> kind = finding_kind_named(text("kind"));
  if (!kind) {
    throw Error(FindingKind::argument, "'" + text("kind") + "' is not a kind of finding");
  }
  return {.kind = *kind,
          .message = text("message"),
          .file = text("file"),
          .line = nb::cast<int>(finding.attr("line")),
          .column = nb::cast<int>(finding.attr("column")),
          .source_line = text("source_line"),
          .notes = nb::cast<Words>(finding.attr("notes")),
          .severity = text("severity") == "error" ? Severity::error : Severity::warning,
          .kernel = text("kernel"),
          .origin = text("origin")};
}

const char* exception_name(Category category) {
  switch (category) {
    case Category::input:
      return "InputError";
    case Category::fault:
      return "KernelFault";
    case Category::unavailable:
      return "Unavailable";
    case Category::device:
      break;
  }
  return "Error";
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object type = from_errors_module(exception_name(error.category()));
    const nb::object exception = type(text_of(error.what()));
    const auto* fault = dynamic_cast<const KernelFault*>(&error);
    exception.attr("findings") =
        python_findings(fault != nullptr ? fault->findings() : std::vector{error.diagnostic()});
    PyErr_SetObject(type.ptr(), exception.ptr());
  }
}

nb::list check_text(const nb::bytes& text, const std::string& name, const std::string& target,
                    const Words& allowed, const Words& denied) {
  return python_findings(check_assembly(string_of(text), name, target, {allowed, denied}));
}

std::string sarif_of(const nb::list& findings) {
  std::vector<Diagnostic> native;
  for (const nb::handle finding : findings) {
    native.push_back(native_finding(finding));
  }
  return to_sarif(native);
}

}  // namespace

void add_findings(nb::module_& module) {
  nb::register_exception_translator(translate);
  module.def("check", check_text);
  module.def("to_sarif", sarif_of);
  module.def("set_finding_rules", [](const Words& allowed, const Words& denied) {
    set_finding_rules({allowed, denied});
  });
}

}  // namespace warpsmith::python
