#include <fmt/core.h>

#include "cli/common.hpp"
#include "warpsmith/ptx/target.hpp"

namespace warpsmith::cli {

int emit(const EmitOptions& options) {
  if (options.list) {
    for (const bench::LibraryKernel& kernel : bench::catalog()) {
      fmt::print("{:<17} {}\n", kernel.name, kernel.summary);
    }
    return exit_good;
  }
  if (options.kernel.empty() || options.target.empty()) {
    fail_usage(
        "emit needs a kernel and a target, as in 'emit gemm --target sm_90a', or else --list");
  }
  const bench::LibraryKernel& kernel = find_kernel(options.kernel);
  try {
    ptx::Target(options.target).name();
  } catch (const Error& error) {
    fail_usage(error.diagnostic().message);
  }
  const Plan plan =
      kernel.plan({.target = options.target}, apply(options.problem, kernel, kernel.large));
  if (!plan.note.empty()) {
    fmt::print(stderr, "warpsmith: note: {}\n", plan.note);
  }
  fmt::print("{}", plan.build().text);
  return exit_good;
}

}  // namespace warpsmith::cli
