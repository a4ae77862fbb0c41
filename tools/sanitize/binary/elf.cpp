#include "sanitize/binary/elf.hpp"

#include <fmt/core.h>

#include "sanitize/binary/bytes.hpp"

namespace warpsmith::sanitize {

bool is_elf(std::string_view bytes) {
  return bytes.starts_with(ELFMAG);
}

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes, 0, "an ELF header");
  if (!is_elf(bytes) || header.e_ident[EI_CLASS] != ELFCLASS64) {
    fail_damaged("a cubin is not a 64-bit ELF file");
  }
  // A count or an index that is too large for the header is in the first section.
  const auto first = read_at<Elf64_Shdr>(bytes, header.e_shoff, "an ELF section header");
  const std::uint64_t count = header.e_shnum == 0 ? first.sh_size : header.e_shnum;
  for (std::uint64_t index = 0; index < count; ++index) {
    sections_.push_back(read_at<Elf64_Shdr>(bytes, header.e_shoff + index * sizeof(Elf64_Shdr),
                                            "an ELF section header"));
  }
  names_ =
      contents_of(section_at(header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx));
}

std::string_view ElfFile::name_of(const Elf64_Shdr& section) const {
  constexpr std::size_t longest = 64;  // No section that we look for has a longer name.
  slice(names_, section.sh_name, 1, "the name of an ELF section");
  return until_nul(names_.substr(section.sh_name, longest));
}

std::string_view ElfFile::contents_of(const Elf64_Shdr& section) const {
  return slice(bytes_, section.sh_offset, section.sh_size, "an ELF section");
}

const Elf64_Shdr& ElfFile::section_at(std::uint64_t index) const {
  if (index >= sections_.size()) {
    fail_damaged(fmt::format("an ELF file has no section {}", index));
  }
  return sections_[index];
}

std::string_view ElfFile::section(std::string_view name) const {
  for (const Elf64_Shdr& section : sections_) {
    if (name_of(section) == name) {
      return contents_of(section);
    }
  }
  return {};
}

}  // namespace warpsmith::sanitize
