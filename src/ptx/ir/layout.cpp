#include "ptx/ir/layout.hpp"

#include <algorithm>

#include "ptx/ir/lexer.hpp"
#include "support/affixes.hpp"
#include "support/syntax/source_text.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

// Deeper blocks indent no further, which keeps the output linear in the input.
constexpr int max_indent = 32;

inline bool is_symbol(Node node, std::string_view among) {
  return node.kind() == Kind::punctuation && node.text().size() == 1 &&
         std::ranges::find(among, node.text()[0]) != among.end();
}

bool has_space_between(Kind parent, Node left, Node right) {
  if (is_symbol(right, ",;")) {
    return false;
  }
  if (is_symbol(left, ",")) {
    return true;
  }
  switch (parent) {
    case Kind::instruction:
      return right.kind() != Kind::word;
    case Kind::declaration:
      return right.kind() != Kind::address;
    case Kind::declarator:
      return is_symbol(left, "=") || is_symbol(right, "=") ||
             (left.kind() != Kind::punctuation && right.kind() != Kind::punctuation);
    case Kind::infix:
      return !is_symbol(left, "+-|") && !is_symbol(right, "+-|");
    case Kind::directive:
      return !is_symbol(right, ":");
    case Kind::conditional:
      return true;
    default:
      return false;
  }
}

bool stands_apart(Node statement) {
  return statement.kind() == Kind::function || statement.kind() == Kind::section;
}

}  // namespace

void CanonicalLayout::module(Node root) {
  Node previous = root.first();
  for (const Node node : root.children()) {
    if (node.kind() == Kind::end) {
      gap_ = Gap::line;
      comments_in(node.trivia());
      break;
    }
    const bool starts_group = stands_apart(node) || node.kind() != previous.kind();
    gap_ = starts_group ? Gap::blank_line : Gap::line;
    statement(node);
    previous = node;
  }
  if (!out_.empty()) {
    out_ += '\n';
  }
}

void CanonicalLayout::statement(Node node) {
  gap_ = std::max(gap_, Gap::line);
  switch (node.kind()) {
    case Kind::function:
    case Kind::section:
      function(node);
      break;
    case Kind::block:
      block(node);
      break;
    case Kind::preprocessor:
      preprocessor(node);
      break;
    case Kind::label:
      outdent_ = 1;
      inline_node(node);
      outdent_ = 0;
      break;
    default:
      inline_node(node);
  }
}

// Writes the prototype, and then each directive and the body on lines of their own.
void CanonicalLayout::function(Node node) {
  bool follows_name = false;
  for (const Node part : node.children()) {
    if (part.kind() == Kind::block || part.kind() == Kind::directive) {
      statement(part);
    } else if (part.kind() == Kind::parameters && follows_name) {
      parameter_lines(part);
    } else {
      gap_ = is_symbol(part, ";") ? Gap::none : std::max(gap_, Gap::space);
      inline_node(part);
    }
    follows_name = part.kind() == Kind::name;
  }
}

void CanonicalLayout::parameter_lines(Node node) {
  const bool is_empty = !node.child(Kind::declaration);
  for (const Node part : node.children()) {
    const bool is_parameter = part.kind() == Kind::declaration;
    gap_ = is_parameter || (is_symbol(part, ")") && !is_empty) ? Gap::line : Gap::none;
    depth_ += is_parameter ? 1 : 0;
    inline_node(part);
    depth_ -= is_parameter ? 1 : 0;
  }
}

void CanonicalLayout::block(Node node) {
  token(node.first());
  ++depth_;
  for (Node child = node.first().next(); child.next(); child = child.next()) {
    statement(child);
  }
  gap_ = Gap::line;
  comments_in(node.last().trivia());
  --depth_;
  write_gap();
  out_ += node.last().text();
}

// Spacing matters in a preprocessor line: `#define F(x)` is not `#define F (x)`.
void CanonicalLayout::preprocessor(Node node) {
  bool continues = false;
  for (const Node part : node.children()) {
    if (continues && part.trivia().find('\n') != std::string_view::npos) {
      gap_ = Gap::line;
    } else if (!part.trivia().empty()) {
      gap_ = std::max(gap_, Gap::space);
    }
    token(part);
    continues = is_symbol(part, "\\");
  }
}

void CanonicalLayout::inline_node(Node node) {
  if (node.is_token()) {
    token(node);
    return;
  }
  for (const Node child : node.children()) {
    inline_node(child);
    if (child.next() && has_space_between(node.kind(), child, child.next())) {
      gap_ = Gap::space;
    }
  }
}

void CanonicalLayout::token(Node node) {
  if (!node.trivia().empty()) {
    comments_in(node.trivia());
  }
  if (gap_ != Gap::none || is_in_line_comment_) {
    write_gap();
  }
  append_short(out_, node.text());
}

void CanonicalLayout::comments_in(std::string_view trivia) {
  if (comments_ == Comments::strip) {
    return;
  }
  bool had_own_line = out_.empty();
  for (std::size_t start = trivia.find('/'); start != std::string_view::npos;
       start = trivia.find('/')) {
    had_own_line |= trivia.substr(0, start).find_first_of("\r\n") != std::string_view::npos;
    trivia.remove_prefix(start);
    const std::size_t length = trivia.starts_with("//")
                                   ? std::min(end_of_line_comment(trivia, 0), trivia.size())
                                   : trivia.find("*/", 2) + 2;
    comment(trim(trivia.substr(0, length)), had_own_line);
    trivia.remove_prefix(length);
  }
}

// A comment between statements keeps its own line. Any other stays after the preceding token.
void CanonicalLayout::comment(std::string_view text, bool had_own_line) {
  const Gap wanted = gap_;
  const bool takes_own_line = had_own_line && wanted >= Gap::line;
  gap_ = takes_own_line ? wanted : Gap::space;
  write_gap();
  is_in_line_comment_ = text.starts_with("//");
  // A line feed in place of a lone carriage return would turn the rest of a `//` comment into code.
  const char for_return = is_in_line_comment_ ? ' ' : '\n';
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || text.substr(i + 1, 1) != "\n") {
      out_ += text[i] == '\r' ? for_return : text[i];
    }
  }
  gap_ = takes_own_line ? Gap::line : std::max(wanted, Gap::space);
}

void CanonicalLayout::write_gap() {
  if (gap_ >= Gap::line || is_in_line_comment_) {
    if (!out_.empty()) {
      out_.append(gap_ == Gap::blank_line ? 2 : 1, '\n');
    }
    const int continuation = gap_ < Gap::line ? 1 : 0;
    out_.append(
        static_cast<std::size_t>(std::clamp(depth_ - outdent_ + continuation, 0, max_indent)),
        '\t');
  } else if (gap_ == Gap::space) {
    out_ += ' ';
  }
  gap_ = Gap::none;
  is_in_line_comment_ = false;
}

}  // namespace warpsmith::ptx
