#include <algorithm>
#include <string>
#include <utility>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/preprocessor.hpp"
#include "amdgcn/ir/trivia.hpp"
#include "support/syntax/source_text.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

class CanonicalLayout {
 public:
  CanonicalLayout(Comments comments, bool may_be_preprocessed)
      : comments_(comments), may_be_preprocessed_(may_be_preprocessed) {}

  std::string module(Node root) {
    statements(root, 1);
    if (out_.ends_with("\n\n")) {
      out_.pop_back();
    }
    return std::move(out_);
  }

 private:
  void statements(Node group, std::size_t depth) {
    for (const Node node : group.children()) {
      if (node.kind() == Kind::block) {
        block(node, depth);
      } else if (node.kind() == Kind::entry) {
        entry(node);
      } else {
        const bool is_outdented = node.kind() == Kind::label || node.kind() == Kind::heading;
        statement(node, std::string(is_outdented ? depth - 1 : depth, '\t'), depth);
      }
    }
  }

  void block(Node node, std::size_t depth) {
    for (const Node part : node.children()) {
      if (part.kind() == Kind::body) {
        statements(part, depth + 1);
      } else {
        statement(part, std::string(depth, '\t'), depth);
      }
    }
  }

  void statement(Node node, const std::string& indent, std::size_t depth) {
    start_line(node.first_token().trivia(), std::string(depth, '\t'));
    if (node.kind() == Kind::end) {
      return;
    }
    is_in_metadata_ = false;
    out_ += indent;
    const NodeId first = node.first().id();
    bool follows_comma = false;
    for (const Node part : node.children()) {
      for_each_token(part, [&](Node token) {
        if (token.id() != first) {
          inner_comments(token.trivia());
          const bool is_tight = token.text() == "," || node.kind() == Kind::label;
          out_ += !is_tight && (follows_comma || !token.trivia().empty()) ? " " : "";
        }
        out_ += token.text();
        follows_comma = false;
      });
      follows_comma = part.text() == ",";
    }
  }

  // In YAML the columns carry meaning, so they stay.
  void entry(Node node) {
    start_line(node.first().trivia(), "");
    is_in_metadata_ = true;
    out_ += entry_text(node);
    for (Node token = node.first().next(); token; token = token.next()) {
      inner_comments(token.trivia());
    }
  }

  void inner_comments(std::string_view trivia) {
    for (const Comment& comment : split_trivia(trivia).comments) {
      write_comment(comment, " ");
    }
  }

  // Ends the line before, with its trailing comments, and writes those on lines of their own.
  void start_line(std::string_view trivia, const std::string& indent) {
    const Trivia parts = split_trivia(trivia);
    for (const Comment& comment : parts.comments) {
      if (comment.line_breaks_before > 0 || out_.empty()) {
        break_lines(comment.line_breaks_before);
        write_comment(comment, indent);
      } else {
        write_comment(comment, " ");
      }
    }
    break_lines(parts.last_line_breaks);
  }

  void break_lines(int count) {
    if (!out_.empty() && !out_.ends_with('\n')) {
      out_ += '\n';
    }
    if (count > 1 && comments_ == Comments::keep && !out_.empty()) {
      out_ += '\n';
    }
  }

  void write_comment(const Comment& comment, std::string_view before) {
    const bool is_for_preprocessor = is_preprocessor_line(comment.text, may_be_preprocessed_);
    if (comments_ == Comments::keep || is_for_preprocessor) {
      out_ += is_in_metadata_ ? comment.blanks_before : before;
      std::ranges::remove_copy(trim(comment.text), std::back_inserter(out_), '\r');
    }
  }

  Comments comments_;
  bool may_be_preprocessed_;
  std::string out_;
  bool is_in_metadata_ = false;
};

}  // namespace

std::string emit(const Module& module) {
  return emit_tokens(module.tree(), module.root().id());
}

std::string format(const Module& module, Comments comments) {
  return CanonicalLayout(comments, !module.name().ends_with(".s")).module(module.root());
}

}  // namespace warpsmith::amdgcn
