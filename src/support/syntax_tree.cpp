#include "warpsmith/support/syntax_tree.hpp"

#include <algorithm>
#include <limits>

#include "support/text.hpp"

namespace warpsmith {

SyntaxTree::SyntaxTree(std::string name, std::string source)
    : name_(std::move(name)), pool_(std::move(source)), source_size_(pool_.size()) {
  add_group(0);  // The null node.
}

std::uint32_t SyntaxTree::store(std::string_view trivia, std::string_view text) {
  const std::size_t new_size = pool_.size() + trivia.size() + text.size();
  if (text.size() > max_token_bytes || new_size > std::numeric_limits<std::uint32_t>::max()) {
    throw Error("limit", "a token holds at most 16 MiB of text, and a module 4 GiB");
  }
  if (new_size <= pool_.capacity() && trivia.empty()) {
    append_short(pool_, text);
  } else {
    pool_ += std::string(trivia).append(text);  // Either view may point into the pool.
  }
  return static_cast<std::uint32_t>(new_size - text.size());
}

NodeId SyntaxTree::add_token(std::uint8_t kind, std::string_view text, std::string_view trivia) {
  return source_token(kind, store(trivia, text), static_cast<std::uint32_t>(text.size()),
                      static_cast<std::uint32_t>(trivia.size()));
}

void SyntaxTree::set_text(NodeId token, std::uint8_t kind, std::string_view text) {
  const std::uint32_t offset = store(trivia(token), text);
  Entry& entry = at(token);
  entry.kind = kind;
  entry.begin = offset;
  entry.length = static_cast<std::uint32_t>(text.size());
}

Diagnostic SyntaxTree::diagnose(NodeId id, std::string kind, std::string message) const {
  while (id != NodeId::none && !is_token(id)) {
    id = first_child(id);
  }
  if (id == NodeId::none || at(id).begin + at(id).length > source_size_) {
    return {std::move(kind), std::move(message), name_};
  }
  return diagnose_offset(at(id).begin, std::move(kind), std::move(message));
}

Diagnostic SyntaxTree::diagnose_offset(std::size_t offset, std::string kind,
                                       std::string message) const {
  const std::string_view before = source().substr(0, offset);
  std::size_t line_start = before.rfind('\n') + 1;  // npos wraps to 0.
  if (line_start == 0 && before.starts_with(byte_order_mark)) {
    line_start = byte_order_mark.size();
  }
  std::string_view line = source().substr(line_start, source().find('\n', offset) - line_start);
  if (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return {.kind = std::move(kind),
          .message = std::move(message),
          .file = name_,
          .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
          .column = static_cast<int>(offset - line_start) + 1,
          .source_line = std::string(line)};
}

}  // namespace warpsmith
