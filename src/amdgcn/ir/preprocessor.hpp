// Lines for the C preprocessor. The assembler takes them for comments, but a compiler runs the
// preprocessor on a .S file first.
#pragma once

#include <optional>
#include <string_view>

#include "amdgcn/ir/source.hpp"

namespace warpsmith::amdgcn {

/// Whether a comment is a directive of the C preprocessor, such as `#if`. With a blank after the
/// `#`, it could also be a sentence.
bool is_preprocessor_line(std::string_view comment, bool may_have_blanks);

/// Looks at the comments before a statement. The finding is an error in a .S file, and otherwise a
/// warning.
std::optional<Diagnostic> find_preprocessor_line(const Place& statement);

}  // namespace warpsmith::amdgcn
