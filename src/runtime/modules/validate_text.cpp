#include "runtime/modules/validate_text.hpp"

#include <fmt/core.h>

#include "runtime/cuda/cuda_target.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith {
namespace {

// As in ptxas, a target's suffix restricts the text to that GPU or to that GPU's family.
bool compiles_for(const Target& own, const Target& wanted) {
  if (own.name().ends_with('a')) {
    return own.name() == wanted.name();
  }
  return own.name().ends_with('f') ? cuda::runs_on(own.name(), wanted.name())
                                   : own.sm() <= wanted.sm();
}

}  // namespace

void validate_text(const std::string& text, const ModuleContents& contents,
                   const std::string& target) {
  contents.require_target(target, "the target");
  if (!contents.gfx_target.empty()) {
    return;  // AMDGCN was already checked when it was read.
  }
  const ptx::Module module = ptx::parse(text, contents.name);
  for (const Diagnostic& diagnostic : ptx::check(module)) {
    if (diagnostic.severity == Severity::error) {
      throw Error(diagnostic);
    }
  }
  for (const ptx::Node word : ptx::find_directive(module.root(), ".target").children()) {
    const std::string_view own = word.text();
    if (vendor_of(own) && !compiles_for(Target(own), Target(target))) {
      throw Error(word.diagnose(
          FindingKind::target,
          fmt::format("this module is for {}, and cannot be compiled for {}", own, target)));
    }
  }
}

}  // namespace warpsmith
