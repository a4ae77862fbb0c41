#include <algorithm>

#include <fmt/core.h>

#include "common.hpp"
#include "named_kernels.hpp"
#include "warpsmith/kernels/library.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith::cli {
namespace {

// Each launch is a separate module, and two concatenated modules would not be a valid file.
Program chosen_launch(const Program& whole, const EmitOptions& options) {
  const std::size_t count = std::max<std::size_t>(whole.launches.size(), 1);
  const std::size_t number = options.launch.value_or(1);
  if (number < 1 || number > count) {
    fail_usage(fmt::format("{} has {} launch{}, so --launch cannot be {}", options.kernel, count,
                           count == 1 ? "" : "es", number));
  }
  if (count > 1 && !options.launch) {
    note(fmt::format("this is the first of {} launches; --launch N prints another", count));
  }
  return whole.launches.empty() ? whole : whole.launches[number - 1].program;
}

}  // namespace

int emit(const EmitOptions& options) {
  if (options.list) {
    for (const PresetKernel& kernel : kernels::library_presets()) {
      fmt::print("{:<19} {}\n", kernel.name, kernel.summary);
    }
    return exit_good;
  }
  if (options.kernel.empty() || options.target.empty()) {
    fail_usage(
        "emit needs a kernel and a target, as in 'emit gemm --target sm_90a', or else --list");
  }
  const Program whole = build_kernel(options.kernel, options.target, options.problem);
  const Program program = chosen_launch(whole, options);
  fmt::print("{}", options.signature ? to_json(program.signature, program.entry) : program.text);
  return exit_good;
}

}  // namespace warpsmith::cli
