#include <utility>

#include <fmt/core.h>

#include "cli/common.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::cli {

int format(const FormatOptions& options) {
  Input input = read_ptx(options.path);
  const ptx::Module module = ptx::parse(std::move(input.text), input.name);
  fmt::print("{}", ptx::format(module, options.strip ? ptx::Comments::strip : ptx::Comments::keep));
  return exit_good;
}

}  // namespace warpsmith::cli
