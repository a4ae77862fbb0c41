#include "inspect/ptx_lines.hpp"

#include <iterator>

#include "ptx/ir/origin.hpp"
#include "warpsmith/ptx/views.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::inspection {

int line_of(ptx::Node node) {
  return node.diagnose({}, "").line;
}

PtxLines::PtxLines(const ptx::Module& module) : module_(module) {
  for (const ptx::FunctionView& function : ptx::functions(module)) {
    ptx::Node loc = module.node(NodeId::none);
    ptx::walk(function.node, [&](ptx::Node node) {
      if (node.kind() == ptx::Kind::instruction || node.kind() == ptx::Kind::function) {
        statements_.emplace(line_of(node), Statement{node, function.node, loc});
      } else if (node.kind() == ptx::Kind::directive && node.first().text() == ".loc") {
        loc = node;
      }
    });
  }
}

const PtxLines::Statement* PtxLines::statement_at(int line) const {
  const auto later = statements_.upper_bound(line);
  return later == statements_.begin() ? nullptr : &std::prev(later)->second;
}

AssemblyLine PtxLines::at(int line) const {
  const Statement* statement = statement_at(line);
  return {module_.name(), line,
          statement == nullptr ? "" : ptx::origin_of(module_, statement->loc)};
}

std::string PtxLines::text_at(int line) const {
  const Statement* statement = statement_at(line);
  return statement == nullptr ? ""
                              : std::string(trim(statement->node.diagnose({}, "").source_line));
}

ptx::Node PtxLines::function_at(int line) const {
  const Statement* statement = statement_at(line);
  return statement == nullptr ? module_.node(NodeId::none) : statement->function;
}

}  // namespace warpsmith::inspection
