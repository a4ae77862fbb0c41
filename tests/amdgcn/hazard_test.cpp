// Holds the wait states to llc, for each pair of some instructions that share registers.
#include <fmt/core.h>

#include "amdgcn/checking.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

// In LLVM's machine IR.
using Lines = std::vector<std::string>;

std::string vgprs(int first, int count) {
  std::vector<std::string> names;
  for (int i = first; i < first + count; ++i) {
    names.push_back(fmt::format("vgpr{}", i));
  }
  return "$" + join(names, "_");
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
  std::string functions;
  for (const std::string& first : firsts(gpu)) {
    for (const std::string& second : seconds(gpu)) {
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
  REQUIRE(pairs.size() == firsts(gpu).size() * seconds(gpu).size());
  return pairs;
}

TEST_CASE("each pair of instructions needs the wait states that llc gives it") {
  NEEDS_TOOL("llc-22");
  for (const std::string gpu : {"gfx90a", "gfx942", "gfx950"}) {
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
