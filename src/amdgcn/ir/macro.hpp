// A macro's parameters and arguments, as LLVM's assembler reads them: token by token.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amdgcn/ir/symbols.hpp"

namespace warpsmith::amdgcn {

struct MacroParameter {
  std::string name;
  std::string value = {};  ///< The default value, or the argument in a call.
  bool is_required = false;
  bool takes_rest = false;
};

/// The tokens of a statement after its first.
std::vector<Node> tokens_after_name(Node statement);

/// Joins the tokens, with a single space wherever they had whitespace between them.
std::string joined_text(std::span<const Node> tokens);

/// `tokens` are the rest of a `.macro` line after the macro's name.
std::vector<MacroParameter> read_parameters(std::span<const Node> tokens);

/// The values of an `.irp`.
std::vector<std::string> read_values(std::span<const Node> tokens);

/// Gives each parameter its argument. Under `.altmacro`, pass `symbols` to evaluate the arguments
/// that start with `%`.
std::vector<MacroParameter> bind_arguments(Node call, std::vector<MacroParameter> parameters,
                                           const Symbols* symbols);

struct Substitution {
  std::span<const MacroParameter> arguments = {};
  std::size_t all_calls = 0;      ///< `\@`
  std::size_t own_calls = 0;      ///< `\+`
  bool takes_bare_names = false;  ///< Under `.altmacro`.

  /// Substitutes the arguments into `body`. Stops soon after the result reaches `most` bytes.
  std::string apply(std::string_view body, std::size_t most) const;
};

}  // namespace warpsmith::amdgcn
