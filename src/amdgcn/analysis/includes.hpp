// A module that is stored, or given to an assembler, must not depend on any other file.
#pragma once

#include <string>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// Returns the first `.incbin`, or null.
const Directive* find_incbin(const Program& program);

/// Whether expansion reached an `.include` or an `.incbin`.
bool needs_other_files(const Program& program);

/// Returns the text with each `.include` replaced by its file. Throws for an `.incbin`, for an
/// `.include` in a macro or a loop, and if the text is not loadable.
std::string inline_includes(const std::string& text, const std::string& name);

}  // namespace warpsmith::amdgcn
