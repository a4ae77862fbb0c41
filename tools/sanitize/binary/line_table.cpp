// Section 6.2 of the DWARF 3 standard has the format. ptxas adds one opcode, for inlining.
#include "sanitize/binary/line_table.hpp"

#include <utility>

#include "sanitize/binary/bytes.hpp"

namespace warpsmith::sanitize {
namespace {

class DwarfCursor {
 public:
  explicit DwarfCursor(std::string_view bytes) : rest_(bytes) {}

  bool is_done() const { return rest_.empty(); }
  const char* position() const { return rest_.data(); }

  std::string_view take(std::uint64_t size) {
    const std::string_view bytes = slice(rest_, 0, size, "a line table");
    rest_.remove_prefix(size);
    return bytes;
  }

  template <class T>
  T fixed() {
    return read_at<T>(take(sizeof(T)), 0, "a line table");
  }

  std::string_view string() { return until_nul(take(until_nul(rest_).size() + 1)); }

  // A negative number comes as its two's complement.
  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 63; shift += 7) {
      const auto byte = fixed<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if ((byte & 0x80U) == 0) {
        return is_signed && (byte & 0x40U) != 0 ? value - (std::uint64_t{0x80} << shift) : value;
      }
    }
    fail_damaged("a number in a line table is too long");
  }

 private:
  std::string_view rest_;
};

enum class LineOpcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9,
};

enum class ExtendedOpcode : std::uint8_t { end_sequence = 1, set_address = 2, inlined_call = 0x90 };

struct LineEncoding {
  std::uint8_t instruction_bytes;
  std::uint8_t default_is_statement;
  std::int8_t line_base;
  std::uint8_t line_range;
  std::uint8_t opcode_base;
};

// The symbol that each relocated offset of a section refers to. Older cubins have no addends.
std::map<std::uint64_t, std::uint64_t> relocations_of(const ElfFile& cubin,
                                                      const std::string& section) {
  std::map<std::uint64_t, std::uint64_t> symbols;
  for (const auto& [prefix, size] :
       {std::pair(".rel", sizeof(Elf64_Rel)), std::pair(".rela", sizeof(Elf64_Rela))}) {
    const std::string_view table = cubin.section(prefix + section);
    for (std::size_t offset = 0; offset < table.size(); offset += size) {
      const auto relocation = read_at<Elf64_Rel>(table, offset, "a relocation");
      symbols[relocation.r_offset] = ELF64_R_SYM(relocation.r_info);
    }
  }
  return symbols;
}

class LineReader {
 public:
  LineReader(const ElfFile& cubin, const std::string& section)
      : section_(cubin.section(section)), symbols_(relocations_of(cubin, section)) {}

  LineTable read() {
    if (section_.empty()) {
      return {};
    }
    DwarfCursor all(section_);
    DwarfCursor unit(all.take(all.fixed<std::uint32_t>()));
    if (unit.fixed<std::uint16_t>() > 3) {
      return {};
    }
    read_header(DwarfCursor(unit.take(unit.fixed<std::uint32_t>())));
    while (!unit.is_done()) {
      step(unit);
    }
    return std::move(table_);
  }

 private:
  void read_header(DwarfCursor header) {
    encoding_ = header.fixed<LineEncoding>();
    if (encoding_.line_range == 0 || encoding_.opcode_base == 0) {
      fail_damaged("a line table has no valid encoding");
    }
    operand_counts_ = header.take(encoding_.opcode_base - 1);
    std::vector<std::string_view> folders = {""};
    for (std::string_view name = header.string(); !name.empty(); name = header.string()) {
      folders.push_back(name);
    }
    for (std::string_view name = header.string(); !name.empty(); name = header.string()) {
      const std::uint64_t folder = header.leb128();
      table_.files.push_back({folder < folders.size() ? folders[folder] : "", name});
      header.leb128();  // The file's time,
      header.leb128();  // and its size.
    }
  }

  void advance(std::uint64_t instructions) {
    row_.address += instructions * encoding_.instruction_bytes;
  }

  void step(DwarfCursor& program) {
    const auto opcode = program.fixed<std::uint8_t>();
    if (opcode >= encoding_.opcode_base) {
      const int special = opcode - encoding_.opcode_base;
      advance(special / encoding_.line_range);
      row_.line += encoding_.line_base + special % encoding_.line_range;
      rows_.push_back(row_);
      return;
    }
    switch (LineOpcode{opcode}) {
      case LineOpcode::extended:
        step_extended(DwarfCursor(program.take(program.leb128())));
        break;
      case LineOpcode::copy:
        rows_.push_back(row_);
        break;
      case LineOpcode::advance_pc:
        advance(program.leb128());
        break;
      case LineOpcode::advance_line:
        row_.line += program.leb128(true);
        break;
      case LineOpcode::set_file:
        row_.file = program.leb128();
        break;
      case LineOpcode::const_add_pc:
        advance((255 - encoding_.opcode_base) / encoding_.line_range);
        break;
      case LineOpcode::fixed_advance_pc:
        row_.address += program.fixed<std::uint16_t>();
        break;
      default:
        for (char left = operand_counts_[opcode - 1]; left > 0; --left) {
          program.leb128();
        }
    }
  }

  void step_extended(DwarfCursor operands) {
    const auto opcode = operands.fixed<ExtendedOpcode>();
    if (opcode == ExtendedOpcode::end_sequence) {
      table_.functions[symbol_] = std::exchange(rows_, {});
      row_ = {};
    } else if (opcode == ExtendedOpcode::set_address) {
      symbol_ = symbols_[operands.position() - section_.data()];
      row_.address = operands.fixed<std::uint64_t>();
    } else if (opcode == ExtendedOpcode::inlined_call) {
      row_.caller = operands.leb128();
      row_.name = operands.leb128();
    }
  }

  std::string_view section_;
  std::map<std::uint64_t, std::uint64_t> symbols_;
  LineEncoding encoding_ = {};
  std::string_view operand_counts_;
  LineTable table_;
  std::uint64_t symbol_ = 0;
  std::vector<LineRow> rows_;
  LineRow row_;
};

}  // namespace

LineTable read_line_table(const ElfFile& cubin, const std::string& section) {
  return LineReader(cubin, section).read();
}

}  // namespace warpsmith::sanitize
