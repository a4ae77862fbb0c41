#include "warpsmith/support/syntax_tree.hpp"

#include <algorithm>
#include <limits>
#include <mutex>

#include "support/affixes.hpp"
#include "support/encoding.hpp"
#include "support/host/huge_pages.hpp"
#include "support/syntax/source_text.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {

// The offset of each line, computed when the first diagnostic needs it.
class SyntaxTree::LineIndex {
 public:
  const std::vector<std::size_t>& starts(std::string_view source) {
    std::call_once(is_built_, [&] {
      starts_.push_back(source.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
      for (std::size_t i = 0; i < source.size(); ++i) {
        if (source[i] == '\n') {
          starts_.push_back(i + 1);
        }
      }
    });
    return starts_;
  }

 private:
  std::once_flag is_built_;
  std::vector<std::size_t> starts_;
};

SyntaxTree::SyntaxTree(std::string name, std::string source)
    : name_(std::move(name)),
      pool_(std::move(source)),
      source_size_(pool_.size()),
      lines_(std::make_shared<LineIndex>()) {
  // Force a heap allocation: a short string is stored inline, so moving the tree would invalidate
  // views. A builder's empty pool will grow, but a parsed pool is kept small because each macro
  // expansion makes a tree.
  pool_.reserve(pool_.empty() ? 4096 : 32);
  add_group(0);  // The null node.
}

void SyntaxTree::reserve(std::size_t nodes) {
  entries_.reserve(nodes);
  prefer_huge_pages(entries_.data(), nodes * sizeof(Entry));
}

std::uint32_t SyntaxTree::store(std::string_view trivia, std::string_view text) {
  const std::size_t new_size = pool_.size() + trivia.size() + text.size();
  if (text.size() > max_token_bytes || new_size > std::numeric_limits<std::uint32_t>::max()) {
    throw Error(
        FindingKind::limit,
        "the text is too large; a token can have at most 16 MiB, and a module at most 4 GiB");
  }
  if (new_size > pool_.capacity()) {
    std::string larger;
    larger.reserve(2 * new_size);
    larger += pool_;
    outgrown_pools_.push_back(
        std::make_shared<const std::string>(std::exchange(pool_, std::move(larger))));
  }
  append_short(pool_, trivia);
  append_short(pool_, text);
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

void SyntaxTree::set_trivia(NodeId token, std::string_view trivia) {
  const std::uint32_t offset = store(trivia, text(token));
  at(token).begin = offset;
  at(token).extra = static_cast<std::uint32_t>(trivia.size());
}

void SyntaxTree::remove_after(NodeId group, NodeId after) {
  const NodeId child = after == NodeId::none ? first_child(group) : next(after);
  const NodeId following = std::exchange(at(child).next, NodeId::none);
  if (after == NodeId::none) {
    at(group).begin = static_cast<std::uint32_t>(following);
  } else {
    at(after).next = following;
  }
  if (following == NodeId::none) {
    at(group).extra = static_cast<std::uint32_t>(after);
  }
}

Diagnostic SyntaxTree::diagnose(NodeId id, FindingKind kind, std::string message) const {
  while (id != NodeId::none && !is_token(id)) {
    id = first_child(id);
  }
  if (id == NodeId::none || at(id).begin + at(id).length > source_size_) {
    return {kind, std::move(message), name_};
  }
  return diagnose_offset(at(id).begin, kind, std::move(message));
}

Diagnostic SyntaxTree::diagnose_offset(std::size_t offset, FindingKind kind,
                                       std::string message) const {
  const std::vector<std::size_t>& starts = lines_->starts(source());
  offset = std::max(offset, starts.front());
  const auto next_line = std::ranges::upper_bound(starts, offset);
  const std::size_t start = *std::prev(next_line);
  const std::size_t end = next_line == starts.end() ? source_size_ : *next_line - 1;
  std::string_view line = source().substr(start, end - start);
  remove_suffix(line, "\r");
  // A file may be one huge line, so limit how much of it each diagnostic copies.
  constexpr std::size_t longest_shown = 8192;
  line = offset - start < longest_shown ? line.substr(0, longest_shown) : "";
  return {.kind = kind,
          .message = std::move(message),
          .file = name_,
          .line = static_cast<int>(next_line - starts.begin()),
          .column = static_cast<int>(offset - start) + 1,
          .source_line = std::string(line)};
}

}  // namespace warpsmith
