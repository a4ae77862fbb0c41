#include <fmt/core.h>

#include "cli/commands.hpp"
#include "ptx/checker/describe.hpp"

namespace warpsmith::cli {

int isa(const std::string& name) {
  fmt::print("{}", name.empty() ? ptx::describe_all() : ptx::describe(name));
  return exit_good;
}

}  // namespace warpsmith::cli
