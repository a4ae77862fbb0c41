// The source lines that a module's `.loc` directives name, with their chains of inlining.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "warpsmith/ptx/views.hpp"

namespace warpsmith::interp {

/// The module must outlive it.
class SourceLines {
 public:
  explicit SourceLines(const ptx::Module& module);

  /// The frames of a `.loc`, innermost first. There are none if the module lacks its `.file`.
  std::vector<SourceFrame> frames_of(NodeId loc) const;

 private:
  struct Mark {
    std::string_view file;  // Its number.
    int line;
    int column;
    std::string_view function;  // The label of its name if it is inlined, and otherwise its symbol.
    NodeId inlined_at = NodeId::none;
  };

  void read_marks(const ptx::FunctionView& function);
  void read_strings(ptx::Node section);

  std::unordered_map<NodeId, Mark> marks_;
  std::map<std::string_view, std::string> files_;    // By number.
  std::map<std::string_view, std::string> strings_;  // By label.
};

}  // namespace warpsmith::interp
