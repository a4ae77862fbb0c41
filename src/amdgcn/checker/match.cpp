// Finds the forms that a mnemonic may mean, and takes the first that accepts the instruction.
#include "amdgcn/checker/match.hpp"

#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using spec::Form;
using Candidates = std::vector<const Form*>;

Verdict refusal(FindingKind kind, std::string message) {
  return {std::nullopt, Complaint{kind, std::move(message)}};
}

Verdict best_verdict(const Instruction& instruction, const Candidates& candidates, Gpu gpu) {
  Verdict nearest;
  int least_distance = 0;
  for (const Form* form : candidates) {
    if (!form->gpus.has(gpu)) {
      continue;
    }
    spec::Attempt attempt = try_form(instruction, *form, gpu);
    if (!attempt.refusal) {
      return {match_of(attempt, *form), std::move(attempt.warning)};
    }
    if (!nearest.complaint || attempt.distance < least_distance) {
      nearest.complaint = std::move(attempt.refusal);
      least_distance = attempt.distance;
    }
  }
  return nearest;
}

Verdict refuse_mnemonic(std::string_view name, std::string_view suffix) {
  std::vector<std::string> suffixes;
  for (const Form& form : spec::forms_spelled(name)) {
    if (!contains(suffixes, suffix_of(form.shape->encoding))) {
      suffixes.emplace_back(suffix_of(form.shape->encoding));
    }
  }
  if (!suffixes.empty()) {
    return refusal(FindingKind::mnemonic,
                   fmt::format("{} has no {} encoding, only {}", name, suffix, one_of(suffixes)));
  }
  static const std::vector<std::string> known = mnemonics();
  return refusal(FindingKind::mnemonic, fmt::format("there is no instruction '{}{}'{}", name,
                                                    suffix, suggestion(name, known)));
}

/// An older GPU may have the instruction under what is now its alias.
std::string older_name_hint(const Candidates& candidates, Gpu gpu) {
  for (const Form& alias : spec::forms()) {
    const auto older = spec::forms_spelled(alias.spelling);
    if (alias.name == candidates[0]->name && older[0].gpus.has(gpu)) {
      return fmt::format("; {} has {}", to_string(gpu), alias.spelling);
    }
  }
  return "";
}

}  // namespace

Verdict match(const Instruction& instruction, Gpu gpu) {
  std::string_view name = instruction.mnemonic;
  const std::string_view suffix = spec::take_suffix(name);
  Candidates candidates;
  spec::Gpus having;
  for (const Form& form : spec::forms_spelled(name)) {
    if (suffix.empty() || suffix == suffix_of(form.shape->encoding)) {
      candidates.push_back(&form);
      having.bits |= form.gpus.bits;
    }
  }
  if (candidates.empty()) {
    return refuse_mnemonic(name, suffix);
  }
  if (!having.has(gpu)) {
    return refusal(FindingKind::target,
                   fmt::format("{} is not on {}, only on {}{}", name, to_string(gpu),
                               text_of(having), older_name_hint(candidates, gpu)));
  }
  Verdict verdict = best_verdict(instruction, candidates, gpu);
  if (verdict.match) {
    return verdict;
  }
  spec::Gpus accepting;
  for (const Gpu other : spec::all_gpus) {
    if (other != gpu && best_verdict(instruction, candidates, other).match) {
      accepting.add(other);
    }
  }
  if (accepting.bits != 0) {
    verdict.complaint->kind = FindingKind::target;
    verdict.complaint->message += fmt::format(" (as written, it is for {})", text_of(accepting));
  }
  return verdict;
}

}  // namespace warpsmith::amdgcn
