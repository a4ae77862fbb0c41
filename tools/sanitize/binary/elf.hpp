// The sections of a 64-bit ELF file, such as a cubin or the program itself.
#pragma once

#include <string_view>
#include <vector>

#include <elf.h>

namespace warpsmith::sanitize {

bool is_elf(std::string_view bytes);

/// It points into the bytes, which may go on past the file's end. Every call throws for damage.
class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  const std::vector<Elf64_Shdr>& sections() const { return sections_; }
  std::string_view name_of(const Elf64_Shdr& section) const;
  std::string_view contents_of(const Elf64_Shdr& section) const;
  const Elf64_Shdr& section_at(std::uint64_t index) const;

  /// The contents of the first section with this name, or nothing.
  std::string_view section(std::string_view name) const;

 private:
  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::string_view names_;
};

}  // namespace warpsmith::sanitize
