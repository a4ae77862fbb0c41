// Assembles AMDGCN into a code object, with comgr if it supports the target, and otherwise with
// LLVM's tools. If neither does, each function throws `Unavailable`, listing what was tried.
#pragma once

#include <string>

namespace warpsmith {

/// Returns the full version text of the assembler for this target.
std::string amdgcn_assembler_version(const std::string& target);

/// The text must not include other files. If the assembler refuses it, the error gives the line, or
/// has the log as notes if no line is named.
std::string make_code_object(const std::string& text, const std::string& name,
                             const std::string& target, bool line_info);

}  // namespace warpsmith
