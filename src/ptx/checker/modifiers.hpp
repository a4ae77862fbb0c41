// Fits an instruction's modifiers into the slots of a form.
#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

std::optional<Match> match_modifiers(const spec::Form& form, spec::Modifiers modifiers,
                                     Rigor rigor);

bool applies(const spec::Rule& rule, const Match& match);
/// Null if the modifiers go together.
const spec::Rule* broken_rule(const Match& match);
Violation explain_rule(const Match& match, std::string_view instruction);

/// For modifiers that fit no form.
Violation explain_modifiers(Op op, spec::Modifiers modifiers);

/// A note for each of the few forms that are nearest to these modifiers.
std::vector<std::string> accepted_forms(Op op, spec::Modifiers modifiers,
                                        const spec::Form* except = nullptr);

/// `$type = u32|s32`, for each set that the syntax names.
std::vector<std::string> sets_in_words(const spec::Form& form);

}  // namespace warpsmith::ptx
