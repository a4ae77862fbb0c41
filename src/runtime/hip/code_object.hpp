// AMDGCN text to a code object, by comgr if it serves the target, and otherwise by LLVM's tools.
// Each function throws `Unavailable`, saying what was tried, if none does.
#pragma once

#include <string>

namespace warpsmith {

/// All that the assembler for this target says of its release.
std::string amdgcn_assembler_version(const std::string& target);

/// The text must need no other file. A refusal names the text's line, and carries the rest of the
/// log as notes.
std::string make_code_object(const std::string& text, const std::string& name,
                             const std::string& target, bool line_info);

}  // namespace warpsmith
