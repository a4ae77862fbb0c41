#include "amdgcn/ir/preprocessor.hpp"

#include <algorithm>
#include <array>

#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/trivia.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {

bool is_preprocessor_line(std::string_view comment, bool may_have_blanks) {
  constexpr std::array<std::string_view, 12> words = {"if",      "ifdef",    "ifndef",  "elif",
                                                      "elifdef", "elifndef", "else",    "endif",
                                                      "define",  "undef",    "include", "error"};
  if (!remove_prefix(comment, "#")) {
    return false;
  }
  const std::string_view text = may_have_blanks ? trim(comment) : comment;
  return contains(
      words, std::string_view(text.begin(), std::ranges::find_if_not(text, is_name_character)));
}

std::optional<Diagnostic> find_preprocessor_line(const Place& statement) {
  const std::string_view trivia = statement.node.first_token().trivia();
  if (trivia.find('#') == std::string_view::npos) {
    return std::nullopt;
  }
  const SyntaxTree& tree = statement.source->module->tree();
  const bool is_preprocessed = tree.name().ends_with(".S");
  for (const Comment& comment : split_trivia(trivia).comments) {
    if (is_preprocessor_line(comment.text, is_preprocessed)) {
      const auto offset = static_cast<std::size_t>(comment.text.begin() - tree.source().begin());
      Diagnostic finding = tree.diagnose_offset(
          offset, FindingKind::preprocessor,
          is_preprocessed ? "this line needs the C preprocessor; run cpp on the file first"
                          : "the assembler takes this line for a comment; if it is meant for the C "
                            "preprocessor, run cpp on the file first");
      finding.severity = is_preprocessed ? Severity::error : Severity::warning;
      return statement.source->locate(std::move(finding));
    }
  }
  return std::nullopt;
}

}  // namespace warpsmith::amdgcn
