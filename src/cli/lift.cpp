#include "warpsmith/ptx/lift.hpp"

#include <fmt/core.h>

#include "cli/common.hpp"
#include "cli/input.hpp"

namespace warpsmith::cli {

int lift(const LiftOptions& options) {
  Input input = read_ptx(options.path);
  fmt::print("{}", ptx::lift(ptx::parse(std::move(input.text), input.name), {options.with_main}));
  return exit_good;
}

}  // namespace warpsmith::cli
