// Each adds one part of the module. warpsmith/_core.pyi states their types.
#pragma once

#include <string>

#include <nanobind/nanobind.h>

namespace warpsmith::python {

void add_command_line(nanobind::module_& module);
void add_descriptions(nanobind::module_& module);
void add_eager(nanobind::module_& module);
void add_findings(nanobind::module_& module);
void add_plain(nanobind::module_& module);
void add_replay(nanobind::module_& module);
void add_reports(nanobind::module_& module);
void add_signatures(nanobind::module_& module);
void add_text(nanobind::module_& module);
void add_xla(nanobind::module_& module);

/// Drops the Python objects that `add_replay`'s part has kept.
void forget_replays();

inline std::string string_of(const nanobind::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

inline nanobind::bytes bytes_of(const std::string& text) {
  return nanobind::bytes(text.data(), text.size());
}

/// A message may quote a file that is not UTF-8.
inline nanobind::str text_of(const std::string& text) {
  return nanobind::steal<nanobind::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

}  // namespace warpsmith::python
