// A module that is stored, or given to an assembler, must not depend on any other file.
#pragma once

#include <string>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// The first, or null.
const Directive* find_incbin(const Program& program);

/// Whether it has reached an `.include` or an `.incbin`.
bool needs_other_files(const Program& program);

/// The text, with each included file in the place of its `.include`. Throws for an `.incbin`, for
/// an `.include` in a macro or a loop, and unless the text is loadable.
std::string inline_includes(const std::string& text, const std::string& name);

}  // namespace warpsmith::amdgcn
