// The `warpsmith` command. It lives in the extension, so that a wheel has the library only once.
#include "cli/command_line.hpp"

#include <vector>

#include <nanobind/stl/vector.h>

#include "parts.hpp"
#include "warpsmith/runtime/cpu_host.hpp"
#include "warpsmith/runtime/findings.hpp"

namespace warpsmith::python {
namespace {

namespace nb = nanobind;

// The command has the process to itself, so the library no longer calls back into Python.
int run_as_program(const std::vector<nb::bytes>& words, const nb::bytes& package) {
  set_warning_handler(nullptr);
  set_cpu_pause(nullptr);
  std::vector<const char*> argv = {"warpsmith"};
  for (const nb::bytes& word : words) {
    argv.push_back(word.c_str());
  }
  return cli::run_command_line(
      static_cast<int>(argv.size()), argv.data(),
      std::filesystem::path(package.c_str()) / WARPSMITH_SUBSTITUTES_FOLDER);
}

}  // namespace

void add_command_line(nb::module_& module) {
  module.def("run_command_line", run_as_program);
}

}  // namespace warpsmith::python
