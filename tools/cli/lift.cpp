#include "warpsmith/ptx/lift.hpp"

#include <fmt/core.h>

#include "common.hpp"
#include "input.hpp"
#include "warpsmith/amdgcn/lift.hpp"

namespace warpsmith::cli {

int lift(const LiftOptions& options, const AssemblerOptions& assembler) {
  if (!options.target.empty()) {
    require_target(options.target);
  }
  const std::string gpu =
      vendor_of(options.target) == GpuVendor::amd ? std::string(Target(options.target).name()) : "";
  const auto symbols = defined_symbols(assembler.definitions);
  Input input = read_assembly(options.path, options.target);
  if (input.language == Language::amdgcn) {
    fmt::print("{}", amdgcn::lift(amdgcn::parse(std::move(input.text), input.name),
                                  {options.with_main, gpu, symbols, assembler.include_folders}));
  } else {
    fmt::print("{}", ptx::lift(ptx::parse(std::move(input.text), input.name), {options.with_main}));
  }
  return exit_good;
}

}  // namespace warpsmith::cli
