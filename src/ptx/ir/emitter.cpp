#include <string>

#include "ptx/ir/layout.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {
namespace {

void emit_tokens(Node group, std::string& out) {
  for (const Node child : group.children()) {
    if (child.is_token()) {
      // A token's trivia lies right before its text, so one copy serves both.
      out.append(child.trivia().data(), child.trivia().size() + child.text().size());
    } else {
      emit_tokens(child, out);
    }
  }
}

}  // namespace

std::string emit(const Module& module) {
  if (module.root().is_built()) {
    return format(module);
  }
  std::string out;
  emit_tokens(module.root(), out);
  return out;
}

std::string format(const Module& module, Comments comments) {
  std::string out;
  CanonicalLayout(out, comments).module(module.root());
  return out;
}

}  // namespace warpsmith::ptx
