// The spec as a reference page, which `warpsmith isa` prints.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::amdgcn {

/// The forms of an instruction, with their operands and modifiers. Empty if there is no such
/// mnemonic.
std::optional<std::string> describe(std::string_view mnemonic);

/// Every mnemonic of any of the targets, sorted.
std::vector<std::string> mnemonics();

}  // namespace warpsmith::amdgcn
