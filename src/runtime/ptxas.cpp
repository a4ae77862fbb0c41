#include "runtime/ptxas.hpp"

#include <fmt/core.h>

#include "support/process.hpp"
#include "support/text.hpp"
#include "warpsmith/support/error.hpp"

namespace warpsmith {

std::string ptxas_version() {
  const CommandResult result = run_command({"ptxas", "--version"});
  if (result.status != 0) {
    throw Unavailable(fmt::format("ptxas does not run: {}", trim(result.err)));
  }
  return result.out;
}

std::string run_ptxas(const std::string& text, const std::string& name, const std::string& target,
                      bool line_info) {
  const std::string input = "/proc/self/fd/0";
  std::vector<std::string> command = {"ptxas", "-arch=" + target, "-o", "/proc/self/fd/1", input};
  if (line_info) {
    command.emplace_back("-lineinfo");
  }
  std::string_view source = text;
  remove_prefix(source, byte_order_mark);
  const CommandResult result = run_command(command, source);
  if (result.status == 0 && !result.out.empty()) {
    return result.out;
  }
  Diagnostic failure = {"ptxas", "ptxas refused this module for " + target, name};
  for (std::string_view line : split(trim(result.err), '\n')) {
    remove_prefix(line, "ptxas " + input + ", ");
    failure.notes.emplace_back(line);
  }
  throw Error(failure);
}

}  // namespace warpsmith
