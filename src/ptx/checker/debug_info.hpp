#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include "ptx/checker/report.hpp"

namespace warpsmith::ptx {

/// Checks `.file`, `.loc` and the sections of a module, which refer to each other.
class DebugInfoCheck {
 public:
  DebugInfoCheck(Dialect dialect, Report& report) : dialect_(dialect), report_(report) {}

  void file(Node directive);
  void location(Node directive);
  void section(Node section, spec::Place place);
  void trace_mark(Node instruction);
  /// Checks the references, once the whole module has been seen.
  void finish();

 private:
  void dwarf_statement(Node statement);
  void dwarf_number(Node value, Node directive, int bytes);
  void dwarf_address(Node value, int bytes);
  void source_block(Node block);
  void metadata(Node statement);

  Dialect dialect_;
  Report& report_;
  std::set<std::uint32_t> files_;
  std::set<std::array<std::uint32_t, 3>> locations_;
  std::set<std::string_view> labels_;
  std::set<std::uint32_t> metadata_indices_;
  bool has_metadata_ = false;
  bool has_trace_domain_ = false;
  std::vector<Node> function_names_;
};

}  // namespace warpsmith::ptx
