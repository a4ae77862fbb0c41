// What the assembler takes in silence: a descriptor or metadata that belies the kernel.
#include "amdgcn/checking.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

std::string findings_with(std::string_view from, std::string_view to) {
  return findings(
      replaced(read_file(source_path("corpus/amdgcn_written/whole_kernel.s")), from, to));
}

TEST_CASE("a kernel is held to the registers of its descriptor") {
  CHECK(has(findings_with("vgpr .amdgcn.next_free_vgpr", "vgpr 1"),
            "18: 'twice' uses v1, but its .amdhsa_next_free_vgpr at k.s:29 is 1"));
  CHECK(has(findings_with("sgpr .amdgcn.next_free_sgpr", "sgpr 7"), "uses s[4:7]"));
  CHECK(has(findings_with("  s_endpgm", "v_accvgpr_write_b32 a0, 0"),
            "AGPRs are numbered from accum_offset"));
  CHECK(
      has(findings_with("(.amdgcn.next_free_vgpr + 3) / 4 * 4", "6"), "a positive multiple of 4"));
  CHECK(has(findings_with("(.amdgcn.next_free_vgpr + 3) / 4 * 4", "8"), "beyond the 2 registers"));
}

TEST_CASE("a descriptor is held to its GPU") {
  const std::string field = "  .amdhsa_kernarg_size 16";
  CHECK(
      has(findings_with(field, ".amdhsa_group_segment_fixed_size 200000"), "0 to 65536 on gfx942"));
  CHECK(has(findings_with(field, ".amdhsa_kernarg_sise 16"), "did you mean 'kernarg_size'?"));
  CHECK(has(findings_with(field, ".amdhsa_reserve_flat_scratch 0"), "gfx942 has no field"));
  CHECK(has(findings_with(field, field + "\n" + field), "given twice"));
  CHECK(has(findings_with(".amdhsa_accum_offset", "// "), "needs .amdhsa_accum_offset"));
  CHECK(has(findings_with("twice:", "thrice:"), "no label 'twice'"));
}

TEST_CASE("what AMD's own kernels do with their descriptors is only a warning") {
  const std::string above =
      replaced(module_around("v_mov_b32 v20, 0", "gfx942"), "accum_offset 256", "accum_offset 16");
  CHECK(verdict_on(above) == "warning");
  CHECK(verdict_on(replaced(above, "next_free_vgpr 512", "next_free_vgpr 17")) == "warning");
  CHECK(verdict_on(replaced(above, "next_free_vgpr 512", "next_free_vgpr 16")) == "error");
  CHECK(has(findings(above), "so v16 is the same register as a0"));
  CHECK(verdict_on(replaced(module_around("", "gfx942"), "size: 1024", "size: 512")) == "warning");
}

TEST_CASE("a kernel may use only the arguments that its metadata has") {
  const auto module = [](const std::string& load, const std::string& use) {
    return module_around(load + "\ns_waitcnt lgkmcnt(0)\n" + use, "gfx942");
  };
  const std::string wide = "s_load_dwordx4 s[4:7], s[0:1], 0";
  CHECK(findings(module(wide, "v_mov_b32 v0, s6")) ==
        "3: s6 is loaded from byte 8 of the arguments and then used, but .kernarg_segment_size is "
        "8; add the argument to the metadata [metadata]\n");
  CHECK(verdict_on(module(wide, "v_mov_b32 v0, s5")) == "none");
  CHECK(verdict_on(module(wide, "s_mov_b32 s6, 0\nv_mov_b32 v0, s6")) == "none");
  CHECK(verdict_on(module("s_sub_u32 s0, s0, 8\n" + wide, "v_mov_b32 v0, s6")) == "none");
  CHECK(verdict_on(replaced(module(wide, "v_mov_b32 v0, s6"), "segment_size: 8",
                            "segment_size: 16")) == "warning");
}

TEST_CASE("metadata is held to the descriptor") {
  CHECK(has(findings_with("'twice.kd'", "twice"), "39: .symbol is 'twice', but must be"));
  CHECK(has(findings_with(".offset: 8", ".offset: 12"),
            "ends at byte 20, beyond the .kernarg_segment_size of 16"));
  CHECK(has(findings_with(".offset: 8", ".offset: 4"), "overlaps the one at offset 0"));
  CHECK(has(findings_with("group_segment_fixed_size: 0", "group_segment_fixed_size: 64"),
            "64 here, but 0 in the descriptor"));
  CHECK(has(findings_with(".wavefront_size: 64", ".wavefront_size: 32"), "has 64 lanes"));
  CHECK(has(findings_with(".vgpr_count: 2", ".vgpr_count: value"), "must be a number"));
  CHECK(has(findings_with(".sgpr_count: 14", ""), "needs .sgpr_count"));
  CHECK(has(findings_with("  .sgpr_count", "   .sgpr_count"), "not indented like"));
  CHECK(has(findings_with("[1, 2]", "[1, 2"), "does not end"));

  const std::string whole = read_file(source_path("corpus/amdgcn_written/whole_kernel.s"));
  CHECK(has(findings(whole.substr(0, whole.find(".amdgpu_metadata"))),
            "no .amdgpu_metadata describes 'twice'"));
}

}  // namespace
}  // namespace warpsmith::test
