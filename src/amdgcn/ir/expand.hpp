// Does what the assembler does before it encodes: includes files, expands macros and loops, takes
// one side of each condition, and evaluates symbols.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "amdgcn/ir/instruction.hpp"
#include "amdgcn/ir/source.hpp"
#include "amdgcn/ir/symbols.hpp"

namespace warpsmith::amdgcn {

struct ExpansionSink {
  /// Receives each label, instruction, disassembly heading, descriptor, metadata block and other
  /// directive in order, while the symbols have their values at that line. It may throw an `Error`
  /// at any node.
  std::function<void(const Place&)> statement;
  std::function<void(Diagnostic)> report;
  /// Receives each included file before its statements. The source's `caller` is the `.include`.
  std::function<void(std::shared_ptr<const Source>)> include = [](const auto& /*file*/) {
  };
};

/// Continues after any error except one of kind "limit", or a line for the C preprocessor.
/// Returns whether it reached the end.
bool expand(std::shared_ptr<const Module> module, std::span<const std::string> include_folders,
            Symbols& symbols, const ExpansionSink& sink);

/// Reads one line with no symbols defined. Throws unless the line is an instruction.
Instruction read_instruction(std::string_view line);

}  // namespace warpsmith::amdgcn
