#include <utility>

#include "warpsmith/amdgcn/check.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/runtime/findings.hpp"
#include "warpsmith/support/language.hpp"

namespace warpsmith {
namespace {

// One target may be given for a folder with files in both languages, so a target of the other
// vendor is ignored.
std::vector<Diagnostic> check_in(Language language, std::string text, std::string name,
                                 std::optional<Target> target, amdgcn::CheckOptions options) {
  const bool is_amd_target = target && target->is_amd();
  if (language == Language::amdgcn) {
    options.target = is_amd_target ? target->name() : "";
    return amdgcn::check(std::move(text), std::move(name), options);
  }
  return ptx::check(std::move(text), std::move(name), {is_amd_target ? std::nullopt : target});
}

}  // namespace

std::vector<Diagnostic> check_assembly(std::string text, std::string name, std::string_view target,
                                       const FindingRules& rules) {
  return check_assembly_with({std::string(target)}, std::move(text), std::move(name), rules);
}

std::vector<Diagnostic> check_assembly_with(const amdgcn::CheckOptions& options, std::string text,
                                            std::string name, const FindingRules& rules) {
  const std::string& target = options.target;
  std::optional<Target> known_target;
  if (!target.empty()) {
    known_target.emplace(target, Location());
  }
  const Language language = language_of(text, name, target);
  if (name.empty()) {
    name = placeholder_name(language);
  }
  std::vector<Diagnostic> kept;
  for (Diagnostic& finding :
       check_in(language, std::move(text), std::move(name), known_target, options)) {
    if (std::optional<Diagnostic> judged = rules.apply(std::move(finding))) {
      kept.push_back(std::move(*judged));
    }
  }
  return kept;
}

}  // namespace warpsmith
