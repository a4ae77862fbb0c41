// Matches an instruction's modifiers to the forms of its opcode.
#pragma once

#include "ptx/checker/checker.hpp"

namespace warpsmith::ptx {

std::span<const spec::Form> forms_of(Op op);
std::optional<Match> match_modifiers(const spec::Form& form, std::span<const Mod> modifiers);

/// For modifiers that fit no form: what is wrong for the nearest one, and what it would accept.
Violation explain_modifiers(Op op, std::span<const Mod> modifiers);

}  // namespace warpsmith::ptx
