// Goes from a line number of a PTX module to its statement, and to the C++ line that built it.
#pragma once

#include <map>
#include <string>

#include "warpsmith/ptx/ir.hpp"
#include "warpsmith/runtime/inspect.hpp"

namespace warpsmith::inspection {

int line_of(ptx::Node node);

/// The module must outlive it.
class PtxLines {
 public:
  explicit PtxLines(const ptx::Module& module);

  AssemblyLine at(int line) const;
  /// The first line of the instruction or the function that the line is part of.
  std::string text_at(int line) const;
  /// The function that the line is part of, or the null node before the first one.
  ptx::Node function_at(int line) const;

 private:
  struct Statement {
    ptx::Node node;
    ptx::Node function;
    ptx::Node loc;
  };

  const Statement* statement_at(int line) const;

  const ptx::Module& module_;
  std::map<int, Statement> statements_;
};

}  // namespace warpsmith::inspection
