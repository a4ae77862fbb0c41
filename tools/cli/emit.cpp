#include <fmt/core.h>

#include "common.hpp"
#include "warpsmith/runtime/bundle.hpp"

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
  const Program program = build_kernel(options.kernel, options.target, options.problem);
  fmt::print("{}", options.signature ? to_json(program.signature, program.entry) : program.text);
  return exit_good;
}

}  // namespace warpsmith::cli
