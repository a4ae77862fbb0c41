#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/token_stream.hpp"
#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "support/host/file_updates.hpp"
#include "support/host/memory_limits.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/host_memory.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Role = BlockWord::Role;

std::string_view without_end_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

// The assembler strips its own comments from the YAML, except inside double quotes. It reads a
// single quote and the next two bytes as a character literal, so text near a single quote is left
// alone.
std::string_view before_comment(std::string_view line) {
  bool is_quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (!is_quoted && (rest.starts_with(';') || rest.starts_with("//") || rest.starts_with("/*"))) {
      return without_end_blanks(line.substr(0, at));
    }
    is_quoted = is_quoted != (line[at] == '"');
    at += is_quoted && line[at] == '\\' ? 1 : 0;
    if (!is_quoted && rest.starts_with('\'')) {
      at = line.rfind('\'') + 2;
    }
  }
  return without_end_blanks(line);
}

bool is_followed_by_blank(std::string_view text, std::size_t at) {
  return at + 1 == text.size() || is_blank(text[at + 1]);
}

// Recognizes the lines that llvm-objdump adds: "k.o: file format elf64-amdgpu", "Disassembly of
// section .text:", "0000000000001600 <k>:" and "...".
bool is_heading(std::string_view line) {
  const std::size_t digits = line.find_first_not_of("0123456789abcdef");
  const bool names_symbol = digits != std::string_view::npos && line.ends_with(">:") &&
                            trim(line.substr(digits)).starts_with('<');
  return names_symbol || line == "..." || line.starts_with("Disassembly of section ") ||
         line.ends_with("file format elf64-amdgpu");
}

class Parser {
 public:
  explicit Parser(SyntaxTree& tree) : in_(tree), may_have_headings_(has_headings(tree.source())) {}

  NodeId module() {
    const NodeId root = in_.group(Kind::module);
    statements(root);
    if (in_.kind() != Kind::end) {
      in_.fail(fmt::format("this {} has no matching opening directive", in_.text()));
    }
    in_.append(root, in_.take());
    return root;
  }

 private:
  // A quick test for a disassembly, so that other files avoid scanning each line twice.
  static bool has_headings(std::string_view source) {
    const auto has = [&](std::string_view word) {
      return memmem(source.data(), source.size(), word.data(), word.size()) != nullptr;
    };
    return source.find(">:") != std::string_view::npos || has("elf64-amdgpu");
  }

  void statements(NodeId group) {
    while (in_.kind() != Kind::end) {
      const BlockWord word = block_word(in_.text());
      if (word.role == Role::divides || word.role == Role::closes) {
        return;
      }
      in_.append(group, word.role == Role::opens ? block(word) : statement());
    }
  }

  NodeId statement() {
    if (may_have_headings_ && in_.is_statement_over()) {
      const std::string_view line = without_end_blanks(in_.rest_of_line());
      if (is_heading(line) && before_comment(line) == line) {
        return in_.group(Kind::heading, {in_.take_as(Kind::text, line.size())});
      }
    }
    const std::size_t start = in_.offset();
    const std::string_view word = in_.text();
    const Kind kind = in_.kind();
    const NodeId first = in_.take();
    if (kind != Kind::punctuation && in_.is_at(':')) {
      return in_.group(Kind::label, {first, in_.take()});
    }
    if (kind != Kind::name) {
      in_.fail_at(start, "expected an instruction, a directive or a label");
    }
    const Kind plain = word.starts_with('.') ? Kind::directive : Kind::instruction;
    const NodeId made = in_.group(in_.is_at('=') ? Kind::assignment : plain, {first});
    parse_operands(in_, made);
    return made;
  }

  NodeId directive() {
    const NodeId made = in_.group(Kind::directive, {in_.take()});
    parse_operands(in_, made);
    return made;
  }

  NodeId block(const BlockWord& opener) {
    const TokenStream::Level level(in_);
    const std::size_t start = in_.offset();
    const std::string_view name = in_.text();
    const NodeId made = in_.group(Kind::block);
    BlockWord word = opener;
    while (word.role != Role::closes) {
      in_.append(made, directive());
      in_.append(made, body(opener));
      word = block_word(in_.text());
      if (word.closer != opener.closer) {
        const std::string before =
            in_.kind() == Kind::end ? "" : fmt::format(" before the next {}", in_.text());
        in_.fail_at(start, fmt::format("this {} has no {}{}", name, opener.closer, before));
      }
    }
    in_.append(made, directive());
    return made;
  }

  NodeId body(const BlockWord& opener) {
    const NodeId made = in_.group(Kind::body);
    if (opener.block != Block::metadata) {
      statements(made);
      return made;
    }
    while (in_.kind() != Kind::end && in_.text() != opener.closer) {
      in_.append(made, entry());
    }
    return made;
  }

  NodeId entry() {
    const NodeId made = in_.group(Kind::entry);
    bool has_key = false;
    do {
      const std::string_view rest = before_comment(in_.rest_of_line());
      const std::size_t colon = has_key ? std::string_view::npos : rest.find(':');
      if (rest.empty()) {
        // This throws, because the only comment that is not trivia is an unterminated one.
        in_.take();
      } else if (!has_key && rest[0] == '-' && is_followed_by_blank(rest, 0)) {
        in_.append(made, in_.take_as(Kind::punctuation, 1));
      } else if (colon > 0 && colon < rest.size() && is_followed_by_blank(rest, colon) &&
                 is_name_character(rest[0])) {
        in_.append(made, in_.take_as(Kind::text, colon));
        in_.append(made, in_.take_as(Kind::punctuation, 1));
        has_key = true;
      } else {
        in_.append(made, in_.take_as(Kind::text, rest.size()));
      }
    } while (!in_.is_statement_over());
    return made;
  }

  TokenStream in_;
  bool may_have_headings_;
};

}  // namespace

Module parse(std::string text, std::string name) {
  require_file_size(text.size(), name);
  require_not_utf16(text, name);
  SyntaxTree tree(std::move(name), std::move(text));
  const NodeId root = within_memory("parse it", tree.name(), [&] {
    tree.reserve(tree.source().size() / 2);
    return Parser(tree).module();
  });
  return {std::move(tree), root};
}

}  // namespace warpsmith::amdgcn
