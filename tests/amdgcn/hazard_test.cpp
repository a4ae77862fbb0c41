// Holds the wait states to llc, for each pair of some instructions that share registers.
#include <tuple>

#include <fmt/core.h>

#include "amdgcn/checking.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

// In LLVM's machine IR.
using Lines = std::vector<std::string>;

std::string registers(std::string_view file, int first, int count) {
  std::vector<std::string> names;
  for (int i = first; i < first + count; ++i) {
    names.push_back(fmt::format("{}{}", file, i));
  }
  return "$" + join(names, "_");
}

std::string vgprs(int first, int count) {
  return registers("vgpr", first, count);
}

struct MatrixOpcode {
  std::string name;
  int inputs;
  int sums;

  std::string with(int d, int a, int c) const {
    return fmt::format(
        "{} = V_MFMA_{}_vgprcd_e64 {}, {}, {}, 0, 0, 0, implicit $mode, implicit $exec",
        vgprs(d, sums), name, vgprs(a, inputs), vgprs(100, inputs), vgprs(c, sums));
  }
};

std::vector<MatrixOpcode> matrix_opcodes(const std::string& gpu) {
  std::vector<MatrixOpcode> opcodes = {
      {"F32_4X4X4F16", 2, 4},    {"F32_16X16X16F16", 2, 4}, {"F32_32X32X8F16", 2, 16},
      {"F32_32X32X4F16", 2, 32}, {"F32_4X4X1F32", 1, 4},    {"F32_16X16X4F32", 1, 4},
      {"F32_32X32X2F32", 1, 16}, {"F64_4X4X4F64", 2, 2},    {"F64_16X16X4F64", 2, 8}};
  if (gpu == "gfx950") {
    opcodes.push_back({"F32_16X16X32_BF16", 4, 4});
    opcodes.push_back({"F32_32X32X16_BF16", 4, 16});
  }
  return opcodes;
}

Lines firsts(const std::string& gpu) {
  Lines lines = {
      "$vgpr2 = V_MOV_B32_e32 0, implicit $exec",
      "$sgpr0 = V_READFIRSTLANE_B32 $vgpr90, implicit $exec",
      "V_CMP_EQ_U32_e32 0, $vgpr90, implicit-def $vcc, implicit $exec",
      "V_CMPX_EQ_U32_e32 0, $vgpr90, implicit-def $vcc, implicit-def $exec, implicit $exec",
      "$vgpr2 = V_EXP_F32_e32 $vgpr90, implicit $mode, implicit $exec",
      "$vgpr2 = V_MOV_B32_sdwa 0, $vgpr90, 0, 5, 0, 6, implicit $exec",
      "$vgpr2 = V_DOT2C_F32_F16_e32 $vgpr90, $vgpr91, $vgpr2, implicit $mode, implicit $exec",
      "GLOBAL_STORE_DWORDX2 $vgpr90_vgpr91, $vgpr2_vgpr3, 0, 0, implicit $exec",
      "GLOBAL_STORE_DWORDX4 $vgpr90_vgpr91, $vgpr2_vgpr3_vgpr4_vgpr5, 0, 0, implicit $exec",
      "$m0 = S_MOV_B32 0",
      "S_SETREG_B32 $sgpr10, 1, implicit-def $mode, implicit $mode"};
  for (const MatrixOpcode& opcode : matrix_opcodes(gpu)) {
    lines.push_back(opcode.with(2, 90, 50));
    lines.push_back(opcode.with(50, 90, 2));
  }
  return lines;
}

Lines seconds(const std::string& gpu) {
  const std::string division =
      "$vgpr92 = V_DIV_FMAS_F32_e64 0, 0, 0, 0, 0, 0, 0, 0, implicit $mode, implicit $vcc, "
      "implicit $exec";
  Lines lines = {
      "$vgpr92 = V_MOV_B32_e32 $vgpr2, implicit $exec",
      "$vgpr2 = V_MOV_B32_e32 0, implicit $exec",
      "$vgpr92 = V_MOV_B32_e32 $sgpr0, implicit $exec",
      "$vgpr92 = V_EXP_F32_e32 $vgpr2, implicit $mode, implicit $exec",
      "$vgpr92 = V_CNDMASK_B32_e32 0, $vgpr93, implicit $vcc, implicit $exec",
      division,
      "$vgpr92_vgpr93 = V_FMA_F64_e64 0, 0, 0, 0, 0, 0, 0, 0, implicit $mode, implicit $exec",
      "$vgpr92 = V_MOV_B32_dpp $vgpr92, $vgpr2, 1, 15, 15, 0, implicit $exec",
      "$sgpr20 = V_READFIRSTLANE_B32 $vgpr2, implicit $exec",
      "$sgpr20 = V_READLANE_B32 $vgpr93, $sgpr0",
      "$vgpr2 = V_DOT2C_F32_F16_e32 $vgpr92, $vgpr93, $vgpr2, implicit $mode, implicit $exec",
      "$vgpr92 = V_DOT2C_F32_F16_e32 $vgpr2, $vgpr93, $vgpr92, implicit $mode, implicit $exec",
      "GLOBAL_STORE_DWORD_SADDR $vgpr92, $vgpr2, $sgpr0_sgpr1, 0, 0, implicit $exec",
      "$vgpr2 = DS_READ_B32_gfx9 $vgpr92, 0, 0, implicit $exec",
      "GLOBAL_LOAD_LDS_DWORD $vgpr92_vgpr93, 0, 0, implicit $m0, implicit $exec",
      "$sgpr20 = S_MOVRELS_B32 $sgpr21, implicit $m0",
      "$sgpr20 = S_GETREG_B32 1, implicit $mode",
      "$sgpr20 = S_GETREG_B32 2, implicit $mode"};
  for (const MatrixOpcode& opcode : matrix_opcodes(gpu)) {
    lines.push_back(opcode.with(110, 2, 110));
    lines.push_back(opcode.with(110, 92, 2));
    lines.push_back(opcode.with(110, 92, 0));
  }
  if (gpu == "gfx950") {
    lines.emplace_back(
        "$vgpr2, $vgpr92 = V_PERMLANE32_SWAP_B32_e32 $vgpr2, $vgpr92, implicit $exec");
  }
  return lines;
}

// On gfx908, a product's result is always in AGPRs, which only two other instructions can use.
std::vector<std::string> agpr_lines() {
  Lines lines = {
      "$agpr2 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec",
      "$vgpr2 = V_ACCVGPR_READ_B32_e64 $agpr2, implicit $exec",
      "$vgpr2 = V_MOV_B32_e32 0, implicit $exec",
      "V_CMPX_EQ_U32_e32 0, $vgpr90, implicit-def $vcc, implicit-def $exec, implicit $exec",
      "DS_WRITE_B32_gfx9 $vgpr92, $vgpr2, 0, 0, implicit $exec"};
  for (const MatrixOpcode& opcode :
       {MatrixOpcode{"F32_4X4X4F16", 2, 4}, {"F32_16X16X16F16", 2, 4}, {"F32_32X32X8F16", 2, 16}}) {
    for (const auto& [d, a, c] : {std::tuple(2, "vgpr", 2), {50, "vgpr", 0}, {50, "agpr", 50}}) {
      lines.push_back(
          fmt::format("{} = V_MFMA_{}_e64 {}, {}, {}, 0, 0, 0, implicit $mode, implicit $exec",
                      registers("agpr", d, opcode.sums), opcode.name, registers(a, 2, 2),
                      vgprs(100, 2), registers("agpr", c, opcode.sums)));
    }
  }
  return lines;
}

struct Pair {
  std::string first;
  std::string second = {};
  int states = 0;

  std::string with_states(int count) const {
    std::string text = first + "\n";
    for (int i = 0; i < count; ++i) {
      text += "s_nop 0\n";
    }
    return text + second;
  }
};

std::vector<Pair> pairs_from_llc(const std::string& gpu) {
  const Lines earlier = gpu == "gfx908" ? agpr_lines() : firsts(gpu);
  const Lines later = gpu == "gfx908" ? agpr_lines() : seconds(gpu);
  std::string functions;
  for (const std::string& first : earlier) {
    for (const std::string& second : later) {
      functions += fmt::format("---\nname: f{}\nbody: |\n  bb.0:\n    {}\n    {}\n...\n",
                               functions.size(), first, second);
    }
  }
  const CommandResult result =
      run_command({"llc-22", "-x=mir", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + gpu,
                   "-asm-verbose=false", "-start-before=post-RA-hazard-rec"},
                  functions);
  INFO(result.err.substr(0, 2000));
  REQUIRE(result.status == 0);
  std::vector<Pair> pairs;
  for (std::string_view line : split(result.out, '\n')) {
    if (!remove_prefix(line, "\t") || line.starts_with('.')) {
      continue;
    }
    if (remove_prefix(line, "s_nop ")) {
      pairs.back().states += parse_number<int>(line).value() + 1;
    } else if (pairs.empty() || !pairs.back().second.empty()) {
      pairs.push_back({std::string(line)});
    } else {
      pairs.back().second = line;
    }
  }
  REQUIRE(pairs.size() == earlier.size() * later.size());
  return pairs;
}

TEST_CASE("each pair of instructions needs the wait states that llc gives it") {
  NEEDS_TOOL("llc-22");
  for (const std::string gpu : {"gfx908", "gfx90a", "gfx942", "gfx950"}) {
    for (const Pair& pair : pairs_from_llc(gpu)) {
      // LLVM takes exec for one more SGPR of an address.
      if (pair.first.starts_with("v_cmpx") && pair.second.starts_with("global_")) {
        continue;
      }
      INFO(gpu << ": " << pair.first << " | " << pair.second << " | " << pair.states);
      CHECK(findings(pair.with_states(pair.states), gpu).empty());
      CHECK(
          (pair.states == 0 || has(findings(pair.with_states(pair.states - 1), gpu), "[hazard]")));
    }
  }
}

TEST_CASE("a hazard is only a warning where the manual and LLVM disagree") {
  const std::string compare = "v_cmp_eq_u32 vcc, 0, v0\n";
  const std::string product = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]";
  const std::string dpp = " row_shl:1 row_mask:0xf bank_mask:0xf";
  CHECK(verdict_on(compare + "v_addc_co_u32 v1, vcc, v2, v3, vcc") == "warning");
  CHECK(verdict_on(compare + "v_cndmask_b32 v1, v2, v3, vcc") == "warning");
  CHECK(verdict_on(compare + "v_mov_b32 v1, vcc_lo") == "error");
  CHECK(verdict_on("v_mov_b32 v1, 0\nv_mov_b32 v1, v2" + dpp) == "warning");
  CHECK(verdict_on("v_mov_b32 v3, 0\nv_add_f32 v1, v2, v3" + dpp) == "warning");
  CHECK(verdict_on("v_mov_b32 v2, 0\nv_mov_b32 v1, v2" + dpp) == "error");
  CHECK(verdict_on("v_cmpx_eq_u32 vcc, 0, v9\ns_mov_b64 exec, -1\n" + product) == "warning");
  CHECK(verdict_on("v_cmpx_eq_u32 vcc, 0, v9\ns_mov_b32 exec_lo, -1\n" + product) == "error");
  CHECK(verdict_on("s_mov_b32 m0, 0\nbuffer_load_dword v0, s[0:3], 0 offen lds") == "warning");
  CHECK(verdict_on("s_mov_b32 m0, 0\nglobal_load_lds_dword v0, s[0:1]") == "error");
  CHECK(verdict_on("v_accvgpr_read_b32 v1, a0\nds_write_b32 v0, v1", "gfx908") == "warning");
}

TEST_CASE("a wide buffer store with an offset in an SGPR holds its data from gfx940 on") {
  const std::string store = "buffer_store_dwordx4 v[4:7], v0, s[0:3], s4 offen\n";
  CHECK(verdict_on(store + "v_mov_b32 v5, 0", "gfx950") == "error");
  CHECK(verdict_on(store + "v_mov_b32 v5, 0", "gfx942") == "warning");
  CHECK(verdict_on(store + "v_mov_b32 v5, 0", "gfx90a") == "none");
  CHECK(verdict_on(store + "s_nop 0\nv_mov_b32 v5, 0", "gfx950") == "none");
}

TEST_CASE("a path on which conditions contradict each other has no hazard") {
  const auto verdict = [](const std::string& second_branch) {
    return verdict_on("s_cbranch_scc1 a\nv_readfirstlane_b32 s4, v0\na: " + second_branch +
                      " b\nglobal_load_dword v1, v0, s[4:5]\nb: s_endpgm");
  };
  CHECK(verdict("s_cbranch_scc0") == "none");
  CHECK(verdict("s_cbranch_scc1") == "error");
}

TEST_CASE("a hazard names both instructions on the shortest path between them") {
  const std::string product = "v_mfma_f32_32x32x8_f16 v[0:15], v[16:17], v[18:19], 0\n";
  CHECK(findings(product + "s_cbranch_scc0 a\ns_nop 15\na: v_mov_b32 v20, v3") ==
        "4: 'v_mov_b32' needs 11 wait states after 'v_mfma_f32_32x32x8_f16' at k.s:1, which "
        "writes v3, but has 1; put s_nop 9 before it [hazard]\n");
  CHECK(
      has(findings("a: v_mov_b32 v20, v3\n" + product + "s_branch a"), "1: 'v_mov_b32' needs 11"));
  CHECK(findings(product + "s_endpgm\nv_mov_b32 v20, v3").empty());
}

}  // namespace
}  // namespace warpsmith::test
