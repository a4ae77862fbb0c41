#include "support/syntax/source_text.hpp"

#include <utility>

#include <fmt/core.h>

#include "support/host/huge_pages.hpp"

namespace warpsmith {
namespace {

using Node = SyntaxNode<std::uint8_t>;

// Copies each token with its trivia. Tokens that are adjacent in memory are copied together.
class TokenCopier {
 public:
  explicit TokenCopier(std::size_t most_bytes) {
    out_.reserve(most_bytes);
    prefer_huge_pages(out_.data(), most_bytes);
  }

  void add(Node group) {
    for (const Node child : group.children()) {
      if (!child.is_token()) {
        add(child);
        continue;
      }
      const std::string_view trivia = child.trivia();
      if (trivia.begin() != pending_.end()) {
        out_ += std::exchange(pending_, trivia.substr(0, 0));
      }
      pending_ = {pending_.begin(), child.text().end()};
    }
  }

  std::string finish() {
    out_ += pending_;
    return std::move(out_);
  }

 private:
  std::string out_;
  std::string_view pending_;
};

}  // namespace

std::string emit_tokens(const SyntaxTree& tree, NodeId root) {
  const Node group(tree, root);
  const bool is_whole = group.last().is_token() && group.last().text().empty();
  TokenCopier copier(is_whole ? tree.text_bytes() : 0);
  copier.add(group);
  return copier.finish();
}

}  // namespace warpsmith
