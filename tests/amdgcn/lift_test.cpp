#include "warpsmith/amdgcn/lift.hpp"

#include <cstring>

#include <elf.h>

#include "amdgcn/checking.hpp"
#include "harness/lifted.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

namespace fs = std::filesystem;

std::string lifted(const std::string& text, const std::string& name = "k.s") {
  return amdgcn::lift(amdgcn::parse(text, name), {.target = "gfx942"});
}

// The sections that are loaded, by name. The metadata's note is one, and has its keys sorted.
std::map<std::string, std::string> loaded_sections(const std::string& image) {
  Elf64_Ehdr file = {};
  std::memcpy(&file, image.data(), sizeof(file));
  std::vector<Elf64_Shdr> headers(file.e_shnum);
  std::memcpy(headers.data(), image.data() + file.e_shoff, headers.size() * sizeof(Elf64_Shdr));
  std::map<std::string, std::string> sections = {
      {"header", std::to_string(file.e_flags) + " " + std::to_string(file.e_ident[EI_ABIVERSION])}};
  for (const Elf64_Shdr& header : headers) {
    const std::string name = image.c_str() + headers[file.e_shstrndx].sh_offset + header.sh_name;
    if ((header.sh_flags & SHF_ALLOC) != 0 && header.sh_size > 0) {
      sections[name] += header.sh_type == SHT_NOBITS
                            ? std::to_string(header.sh_size)
                            : image.substr(header.sh_offset, header.sh_size);
    }
  }
  return sections;
}

// Those, and the relocations that will change them.
std::map<std::string, std::string> machine_code_of(const std::string& text) {
  const std::string object = object_of(text, target_of(text));
  std::map<std::string, std::string> sections = loaded_sections(object);
  const std::string listing = run_command({"llvm-objdump-22", "-r", "-"}, object).out;
  std::string section;
  for (const std::string_view line : split(listing, '\n')) {
    section = line.starts_with("RELOCATION") ? std::string(line) : section;
    if (line.starts_with('0') && !has(section, ".debug")) {
      sections[section] += line;
    }
  }
  return sections;
}

TEST_CASE("lifted AMDGCN compiles and gives the same machine code") {
  NEEDS_TOOL("llvm-mc-22");
  NEEDS_TOOL("llvm-objdump-22");
  std::vector<fs::path> paths;
  std::vector<std::string> programs;
  for (const fs::path& path : files_under(source_path("corpus"), ".s")) {
    const std::string text = read_file(path);
    INFO(path);
    if (!is_for_a_known_gpu(text)) {
      CHECK(error_of([&] { lifted(text); }).kind == "target");
      continue;
    }
    const std::string program = lifted(text, path.string());
    if (is_full_run() || has(path.string(), "amdgcn_written") || has(path.string(), "calls.")) {
      paths.push_back(path);
      programs.push_back(program);
    }
  }
  REQUIRE(paths.size() >= 10);
  const std::vector<std::string> rebuilt = run_lifted(programs, "amdgcn", "module.text()");
  for (std::size_t i = 0; i < paths.size(); ++i) {
    INFO(paths[i]);
    CHECK((machine_code_of(rebuilt.at(i)) == machine_code_of(read_file(paths[i]))));
  }
}

TEST_CASE("lift names AMDGCN registers and declares arguments") {
  const std::string cpp = lifted(read_file(source_path("corpus/amdgcn_written/whole_kernel.s")));
  CHECK(has(cpp, "  k.pointer(\"in\");  // +0\n  k.pointer(\"out\");  // +8\n"));
  CHECK(has(cpp, "const Gprs pointers = k.pin(File::scalar, 4, 4);"));
  CHECK(has(cpp, "k << s_load_dwordx4(pointers, arguments, 0);"));
  CHECK(has(cpp, "k << global_store_dword(offset, value, pointers.slice(2, 2));"));
  CHECK(!has(cpp, "accum_offset"));
}

TEST_CASE("lift keeps an encoding's suffix only where the assembler would pick another") {
  const std::string cpp =
      lifted("s_nop 0\n; Twice.\nv_add_f32_e64 v0, v1, v2\nv_add_f32_e64 v0, v1, v2 mul:2 ; no\n");
  CHECK(has(cpp,
            "  // Twice.\n  k << Mnemonic(\"v_add_f32_e64\")(v0, v1, v2);\n  k << v_add_f32(v0, "
            "v1, v2, {.mul = 2});\n"));
}

TEST_CASE("lift gives labels to the branches of a disassembly") {
  const std::string cpp = lifted(
      "0000000000000100 <spin>:\n"
      "\ts_sub_u32 s0, s0, 1    // 000000000100: 80808100\n"
      "\ts_cbranch_scc0 65534   // 000000000104: BF84FFFE <spin+0x0>\n"
      "\ts_endpgm               // 000000000108: BF810000\n");
  CHECK(has(cpp,
            "  k.bind(at_100);\n  k << s_sub_u32(s0, s0, 1);\n  k << s_cbranch_scc0(at_100);\n"));
  CHECK(has(cpp, "module.function(\"spin\""));
}

TEST_CASE("lift keeps a missing wait and says so") {
  const std::string cpp = lifted("ds_read_b32 v0, v1\nv_mov_b32 v2, v0\n");
  CHECK(has(cpp, "At line 2, 'v_mov_b32' reads"));
  CHECK(has(cpp, ".checks_waits = false"));
}

TEST_CASE("lift takes the mistakes that the assembler accepts") {
  NEEDS_TOOL("llvm-mc-22");
  NEEDS_TOOL("llvm-objdump-22");
  const auto module = [](const std::string& code, std::string_view target) {
    return ".amdhsa_code_object_version 5\n" + module_around(code, target);
  };
  const std::vector<std::string> texts = {
      module("s_nop 200\ns_and_b64 s[4:5], s[4:5], -128", "gfx942"),
      replaced(module("v_mov_b32 v20, 0", "gfx942"), "accum_offset 256", "accum_offset 16"),
      replaced(
          replaced(module("", "gfx942"), "size: 1024", "size: 512"), "amdhsa.version",
          "long.list: [" + join(std::vector<std::string>(50, "item"), ", ") + "]\namdhsa.version"),
      module("v_mfma_f32_4x4x1f32 a[1:4], v0, v1, a[1:4]\ns_nop 16", "gfx908")};
  std::vector<std::string> programs;
  for (const std::string& text : texts) {
    CHECK(has(programs.emplace_back(lifted(text)), ".is_strict = false"));
  }
  const std::vector<std::string> rebuilt = run_lifted(programs, "amdgcn", "module.text()");
  for (std::size_t i = 0; i < texts.size(); ++i) {
    INFO(texts[i]);
    CHECK((machine_code_of(rebuilt.at(i)) == machine_code_of(texts[i])));
  }
}

TEST_CASE("lift refuses at the line the AMDGCN that it cannot express") {
  for (const std::string line : {".org 64", ".comm shared, 4", ".p2align 4, 1", ".long 1f",
                                 ".text 1", "s_mov_b32 s0, twice\n.set twice, 1\n.set twice, 2",
                                 ".amd_kernel_code_t\n.end_amd_kernel_code_t"}) {
    INFO(line);
    const Diagnostic refusal = error_of([&] { lifted("s_nop 0\n" + line + "\n1: s_endpgm\n"); });
    CHECK(refusal.kind == "lift");
    CHECK(refusal.line == 2);
  }
  CHECK(error_of([] { lifted("s_mov_b32 v0, 0"); }).kind == "operand");
}

}  // namespace
}  // namespace warpsmith::test
