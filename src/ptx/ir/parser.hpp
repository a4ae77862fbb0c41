// Parses fragments of a file, and files that have errors.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

enum class Scope : std::uint8_t { module, function, section };

/// If `errors` is given, a malformed statement in a block is reported there and skipped.
Module parse_statements(std::string text, std::string name, Scope scope,
                        std::vector<Diagnostic>* errors = nullptr);

/// The operand is the first child of the root.
Module parse_operand(std::string text, std::string name);

/// Whether the statement is a `#` line, other than a line marker left by a preprocessor.
bool needs_preprocessor(Node statement);

}  // namespace warpsmith::ptx
