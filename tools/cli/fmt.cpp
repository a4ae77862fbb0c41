#include <utility>

#include <fmt/core.h>

#include "common.hpp"
#include "input.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::cli {

int format(const FormatOptions& options) {
  Input input = read_assembly(options.path, options.target);
  if (input.language == Language::amdgcn) {
    const auto comments = options.strip ? amdgcn::Comments::strip : amdgcn::Comments::keep;
    fmt::print("{}", amdgcn::format(amdgcn::parse(std::move(input.text), input.name), comments));
    return exit_good;
  }
  const ptx::Module module = ptx::parse(std::move(input.text), input.name);
  fmt::print("{}", ptx::format(module, options.strip ? ptx::Comments::strip : ptx::Comments::keep));
  return exit_good;
}

}  // namespace warpsmith::cli
