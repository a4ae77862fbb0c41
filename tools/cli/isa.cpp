#include <fmt/core.h>

#include "amdgcn/checker/match.hpp"
#include "commands.hpp"
#include "input.hpp"
#include "ptx/checker/describe.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

// No PTX opcode has an underscore.
bool looks_like_amdgcn(std::string_view name) {
  return contains(name.substr(0, name.find('.')), '_') && !name.starts_with('%');
}

}  // namespace

int isa(const IsaOptions& options) {
  const std::string& name = options.name;
  const bool is_amdgcn = is_amdgcn_target(options.target);
  if (name.empty()) {
    fmt::print("{}", is_amdgcn ? join(amdgcn::mnemonics(), "\n") + "\n" : ptx::describe_all());
    return exit_good;
  }
  if (const std::optional<std::string> text = amdgcn::describe(name)) {
    fmt::print("{}", *text);
    return exit_good;
  }
  const std::string hint = looks_like_amdgcn(name) ? suggestion(name, amdgcn::mnemonics()) : "";
  if (is_amdgcn || !hint.empty()) {
    throw Error(FindingKind::mnemonic,
                fmt::format("there is no AMDGCN instruction '{}'{}", name, hint));
  }
  fmt::print("{}", ptx::describe(name));
  return exit_good;
}

}  // namespace warpsmith::cli
