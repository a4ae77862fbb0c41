// Parses what is less than a file, and files with errors.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

enum class Scope : std::uint8_t { module, function, section };

/// With `errors`, a malformed statement in a block goes there, and is left out of the module.
Module parse_statements(std::string text, std::string name, Scope scope,
                        std::vector<Diagnostic>* errors = nullptr);

/// The operand is the first child of the root.
Module parse_operand(std::string text, std::string name);

/// Whether the statement is a `#` line, other than the markers that a preprocessor leaves behind.
bool needs_preprocessor(Node statement);

}  // namespace warpsmith::ptx
