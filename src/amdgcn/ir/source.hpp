// Where a statement came from, through any macros and included files.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct Source;

/// It keeps its tree alive.
struct Place {
  /// `column` is in the line as it was expanded, and by default the node's own.
  Diagnostic diagnose(FindingKind kind, std::string message, int column = 0) const;
  /// "file:line".
  std::string describe() const;

  std::shared_ptr<const Source> source;
  Node node;
};

/// A file, or one expansion of a body, whose lines are those of the body.
struct Source {
  /// From a diagnostic within `module` to one in the author's file, with a note for each caller.
  Diagnostic locate(Diagnostic diagnostic) const;

  std::shared_ptr<const Module> module;
  int lines_before = 0;
  std::optional<Place> caller = {};
  int depth = 0;
};

}  // namespace warpsmith::amdgcn
