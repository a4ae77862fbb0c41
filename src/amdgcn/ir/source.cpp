#include "amdgcn/ir/source.hpp"

#include <utility>

#include <fmt/core.h>

namespace warpsmith::amdgcn {

Diagnostic Place::diagnose(FindingKind kind, std::string message, int column) const {
  Diagnostic diagnostic = node.diagnose(kind, std::move(message));
  diagnostic.column = column > 0 ? column : diagnostic.column;
  return source->locate(std::move(diagnostic));
}

std::string Place::describe() const {
  return fmt::format("{}:{}", source->module->name(),
                     node.diagnose({}, "").line + source->lines_before);
}

Diagnostic Source::locate(Diagnostic diagnostic) const {
  diagnostic.line += diagnostic.line > 0 ? lines_before : 0;
  for (const Source* inner = this; inner->caller; inner = inner->caller->source.get()) {
    diagnostic.notes.push_back(fmt::format(
        "from {} at {}", inner->caller->node.first_token().text(), inner->caller->describe()));
  }
  return diagnostic;
}

}  // namespace warpsmith::amdgcn
