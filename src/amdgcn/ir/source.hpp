// Where a statement came from, through any macros and included files.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "warpsmith/amdgcn/ir.hpp"

namespace warpsmith::amdgcn {

struct Source;

/// A node and the source that it came from, which keeps the node's tree alive.
struct Place {
  /// `column` refers to the line after expansion, and defaults to the node's column.
  Diagnostic diagnose(FindingKind kind, std::string message, int column = 0) const;
  /// "file:line".
  std::string describe() const;

  std::shared_ptr<const Source> source;
  Node node;
};

/// A file, or one expansion of a macro or loop body. An expansion reports the line numbers of the
/// body.
struct Source {
  /// Maps a diagnostic in `module` to the author's file, adding a note for each caller.
  Diagnostic locate(Diagnostic diagnostic) const;

  std::shared_ptr<const Module> module;
  int lines_before = 0;
  std::optional<Place> caller = {};
  int depth = 0;
};

}  // namespace warpsmith::amdgcn
