#pragma once

#include <string>

#include "runtime/modules/entry_point.hpp"

namespace warpsmith {

/// Throws for a module that the assembler would reject for this target. It uses Warpsmith's own
/// checker, so it needs no assembler.
void validate_text(const std::string& text, const ModuleContents& contents,
                   const std::string& target);

}  // namespace warpsmith
