#pragma once

#include <string>
#include <string_view>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

/// Appends statements to `out` in canonical layout. The result depends on the tokens and the
/// comments alone, never on the spacing that they had.
class CanonicalLayout {
 public:
  CanonicalLayout(std::string& out, Comments comments) : out_(out), comments_(comments) {}

  void module(Node root);
  void statement(Node node);

 private:
  enum class Gap : std::uint8_t { none, space, line, blank_line };

  void function(Node node);
  void parameter_lines(Node node);
  void block(Node node);
  void preprocessor(Node node);
  void inline_node(Node node);
  void token(Node node);
  void comments_in(std::string_view trivia);
  void comment(std::string_view text, bool had_own_line);
  void write_gap();

  std::string& out_;
  Comments comments_;
  int depth_ = 0;
  int outdent_ = 0;
  Gap gap_ = Gap::none;  // What must come before the next token.
  bool is_in_line_comment_ = false;
};

}  // namespace warpsmith::ptx
