#include <string>
#include <utility>

#include "ptx/ir/layout.hpp"
#include "support/huge_pages.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {
namespace {

// Copies each token with its trivia. Tokens that lie next to each other share one copy.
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

std::string emit(const Module& module) {
  if (module.root().is_built()) {
    return format(module);
  }
  TokenCopier copier(module.tree().text_bytes());
  copier.add(module.root());
  return copier.finish();
}

std::string format(const Module& module, Comments comments) {
  std::string out;
  out.reserve(4 * module.tree().size());
  CanonicalLayout(out, comments).module(module.root());
  return out;
}

}  // namespace warpsmith::ptx
