#include "stand_in/code_object.hpp"

#include <cstring>

#include <elf.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "stand_in/stand_in.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/process.hpp"
#include "warpsmith/support/text.hpp"

namespace stand_in {
namespace {

using namespace warpsmith;

constexpr unsigned os_abi_of_hsa = 64;
constexpr unsigned machine_mask = 0xFF;
constexpr unsigned xnack_on = 0x300;
constexpr unsigned metadata_note_type = 32;

template <class T>
T read_at(const void* image, std::size_t offset) {
  T value = {};
  std::memcpy(&value, static_cast<const char*>(image) + offset, sizeof value);
  return value;
}

std::size_t padded(std::size_t size) {
  return (size + 3) / 4 * 4;
}

std::string_view metadata_note(std::string_view bytes, const Elf64_Ehdr& file) {
  for (std::size_t i = 0; i < file.e_phnum; ++i) {
    const auto segment = read_at<Elf64_Phdr>(bytes.data(), file.e_phoff + i * file.e_phentsize);
    std::size_t at = segment.p_offset;
    while (segment.p_type == PT_NOTE && at < segment.p_offset + segment.p_filesz) {
      const auto note = read_at<Elf64_Nhdr>(bytes.data(), at);
      at += sizeof note + padded(note.n_namesz);
      if (note.n_type == metadata_note_type) {
        return bytes.substr(at, note.n_descsz);
      }
      at += padded(note.n_descsz);
    }
  }
  require(false, "a code object has a metadata note");
  return {};
}

CodeObject::Kernel read_kernel(const nlohmann::json& map) {
  CodeObject::Kernel kernel = {
      {}, map.at(".max_flat_workgroup_size"), map.at(".group_segment_fixed_size")};
  for (const nlohmann::json& argument : map.value(".args", nlohmann::json::array())) {
    if (!argument.at(".value_kind").get<std::string>().starts_with("hidden_")) {
      kernel.argument_sizes.push_back(argument.at(".size"));
    }
  }
  return kernel;
}

std::map<std::string, std::string> variables_in(const std::string& bytes, const Elf64_Ehdr& file) {
  const auto section = [&](std::size_t index) {
    return read_at<Elf64_Shdr>(bytes.data(), file.e_shoff + index * file.e_shentsize);
  };
  std::map<std::string, std::string> variables;
  for (std::size_t i = 0; i < file.e_shnum; ++i) {
    const Elf64_Shdr table = section(i);
    for (std::size_t at = 0; table.sh_type == SHT_DYNSYM && at < table.sh_size;
         at += sizeof(Elf64_Sym)) {
      const auto symbol = read_at<Elf64_Sym>(bytes.data(), table.sh_offset + at);
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx >= file.e_shnum) {
        continue;
      }
      const Elf64_Shdr home = section(symbol.st_shndx);
      variables[bytes.c_str() + section(table.sh_link).sh_offset + symbol.st_name] =
          home.sh_type == SHT_NOBITS
              ? std::string(symbol.st_size, '\0')
              : bytes.substr(home.sh_offset + symbol.st_value - home.sh_addr, symbol.st_size);
    }
  }
  return variables;
}

std::string run_objdump(const std::string& bytes, const char* section) {
  const CommandResult result = run_command(
      {disassembler, "-D", "-j", section, "--symbolize-operands", "--no-leading-addr", "-"}, bytes);
  require(result.status == 0, "a code object disassembles");
  return result.out;
}

std::string code_in(const std::string& listing) {
  std::string code = ".text\n";
  for (std::string_view line : split(listing, '\n')) {
    if (remove_prefix(line, "<") && remove_suffix(line, ">:")) {
      code += fmt::format("{}:\n", line);
    } else if (line.starts_with('\t') && trim(line) != "...") {
      code += fmt::format("{}\n", line.substr(0, line.find("//")));
    }
  }
  return code;
}

// A descriptor counts the reserved SGPRs among the others, so the listing says that there are none.
std::string descriptors_in(const std::string& listing) {
  constexpr int most_sgprs = 102;
  std::string descriptors = ".rodata\n";
  for (const std::string_view whole : split(listing, '\n')) {
    std::string_view line = trim(whole);
    if (remove_prefix(line, ".amdhsa_next_free_sgpr ")) {
      descriptors += fmt::format(".amdhsa_next_free_sgpr {}\n",
                                 std::min(parse_number<int>(line).value(), most_sgprs));
    } else if (line.starts_with('.') && line != "..." && !line.starts_with(".amdhsa_reserve_")) {
      descriptors += fmt::format("{}\n", line);
    }
  }
  return descriptors;
}

}  // namespace

CodeObject::CodeObject(const void* image) {
  require(std::memcmp(image, ELFMAG, SELFMAG) == 0, "an image is an ELF file");
  const auto file = read_at<Elf64_Ehdr>(image, 0);
  require(file.e_machine == EM_AMDGPU && file.e_ident[EI_OSABI] == os_abi_of_hsa,
          "a code object is for HSA on an AMD GPU");
  require(file.e_type == ET_DYN, "a code object is linked");
  bytes.assign(static_cast<const char*>(image),
               file.e_shoff + std::size_t{file.e_shnum} * file.e_shentsize);
  std::map<unsigned, std::string> targets = {{0x3F, "gfx90a"}, {0x4C, "gfx942"}};
  target = targets[file.e_flags & machine_mask];
  needs_xnack = (file.e_flags & xnack_on) == xnack_on;
  variables = variables_in(bytes, file);
  const auto root = nlohmann::json::from_msgpack(metadata_note(bytes, file));
  for (const nlohmann::json& kernel : root.at("amdhsa.kernels")) {
    kernels.emplace(kernel.at(".name"), read_kernel(kernel));
  }
  metadata = fmt::format("amdhsa.version: {}\namdhsa.kernels: {}\n",
                         root.at("amdhsa.version").dump(0), root.at("amdhsa.kernels").dump(0));
}

std::string CodeObject::disassemble() const {
  return fmt::format(
      ".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n{}{}.amdgpu_metadata\n{}.end_amdgpu_metadata\n",
      target, code_in(run_objdump(bytes, ".text")), descriptors_in(run_objdump(bytes, ".rodata")),
      metadata);
}

}  // namespace stand_in
