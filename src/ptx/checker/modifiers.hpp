// Fits an instruction's modifiers into the slots of a form.
#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

std::optional<Match> match_modifiers(const spec::Form& form, spec::Modifiers modifiers,
                                     Rigor rigor);

/// Whether the manual allows the modifier in one of the form's slots.
bool offers(const spec::Form& form, Mod mod);

bool applies(const spec::Rule& rule, const Match& match);
/// Returns the first rule that the modifiers break, or null.
const spec::Rule* broken_rule(const Match& match);
Violation explain_rule(const Match& match, std::string_view instruction);

/// Explains why the modifiers fit no form.
Violation explain_modifiers(Op op, spec::Modifiers modifiers);

/// Returns a note for each of the few forms that are closest to these modifiers.
std::vector<std::string> accepted_forms(Op op, spec::Modifiers modifiers,
                                        const spec::Form* except = nullptr);

/// Returns text such as `$type = u32|s32` for each modifier set that the form's syntax names.
std::vector<std::string> sets_in_words(const spec::Form& form);

}  // namespace warpsmith::ptx
