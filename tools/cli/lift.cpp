#include "warpsmith/ptx/lift.hpp"

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "common.hpp"
#include "input.hpp"
#include "warpsmith/amdgcn/lift.hpp"

namespace warpsmith::cli {

int lift(const LiftOptions& options) {
  const std::string gpu = is_amdgcn_target(options.target) ? options.target : "";
  if (!gpu.empty() && !amdgcn::gpu_named(gpu)) {
    fail_usage(fmt::format("lift knows {}, and not {}", amdgcn::known_gpus, gpu));
  }
  Input input = read_assembly(options.path, options.target);
  if (input.language == Language::amdgcn) {
    fmt::print("{}", amdgcn::lift(amdgcn::parse(std::move(input.text), input.name),
                                  {options.with_main, gpu}));
  } else {
    fmt::print("{}", ptx::lift(ptx::parse(std::move(input.text), input.name), {options.with_main}));
  }
  return exit_good;
}

}  // namespace warpsmith::cli
