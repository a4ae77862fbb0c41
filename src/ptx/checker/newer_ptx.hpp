// Modules whose version is newer than the spec. They are checked as far as the spec goes.
#pragma once

#include "ptx/checker/report.hpp"
#include "ptx/ir/symbol_table.hpp"

namespace warpsmith::ptx {

/// A short name with a number, such as `%rd7`, is never that of a new special register.
bool is_spelled_like_register(Node node);

/// Whether a later version of PTX may explain one of the instruction's words: its opcode, a
/// modifier, a special register, or the type of a register.
bool has_unknown_word(const InstructionView& instruction, const SymbolTable& symbols);

/// Adds the module's one warning, which names what `report` has let pass.
void warn_of_newer_version(const Module& module, Dialect dialect, Report& report);

}  // namespace warpsmith::ptx
