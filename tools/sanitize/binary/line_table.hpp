// A cubin's DWARF line tables, which map the addresses of machine code to lines.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sanitize/binary/elf.hpp"

namespace warpsmith::sanitize {

/// It applies from its address to that of the next row.
struct LineRow {
  std::uint64_t address = 0;
  std::uint64_t file = 1;  ///< Counted from 1.
  std::uint64_t line = 1;
  /// For inlined code, the row of the call, counted from 1 in the same function. Otherwise 0.
  std::uint64_t caller = 0;
  std::uint64_t name = 0;  ///< Where the inlined function's name is in `.debug_str`.
};

struct LineFile {
  std::string_view folder;
  std::string_view name;
};

struct LineTable {
  std::vector<LineFile> files;
  std::map<std::uint64_t, std::vector<LineRow>> functions;  ///< By the index of their symbol.
};

/// Empty if there is no such section, or it is newer than DWARF 3.
LineTable read_line_table(const ElfFile& cubin, const std::string& section);

}  // namespace warpsmith::sanitize
