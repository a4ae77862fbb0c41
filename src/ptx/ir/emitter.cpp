#include <string>

#include "ptx/ir/layout.hpp"
#include "support/syntax/source_text.hpp"
#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::ptx {

std::string emit(const Module& module) {
  if (module.root().is_built()) {
    return format(module);
  }
  return emit_tokens(module.tree(), module.root().id());
}

std::string format(const Module& module, Comments comments) {
  std::string out;
  out.reserve(4 * module.tree().size());
  CanonicalLayout(out, comments).module(module.root());
  return out;
}

}  // namespace warpsmith::ptx
