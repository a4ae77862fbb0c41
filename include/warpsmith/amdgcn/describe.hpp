// The spec as a reference page, which `warpsmith isa` prints.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::amdgcn {

/// Describes the forms of an instruction, with their operands and modifiers. Returns nothing for an
/// unknown mnemonic.
std::optional<std::string> describe(std::string_view mnemonic);

/// Returns the mnemonics of all targets, sorted.
std::vector<std::string> mnemonics();

}  // namespace warpsmith::amdgcn
