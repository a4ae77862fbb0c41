// What `match` says of one AMDGCN instruction: its messages, and what the instruction does.
#include "amdgcn/checker/match.hpp"

#include <cmath>

#include "amdgcn/ir/expand.hpp"
#include "amdgcn/sweep.hpp"
#include "harness/harness.hpp"
#include "warpsmith/amdgcn/describe.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using test::has;

Match accepted(const std::string& line, Gpu gpu = Gpu::gfx942) {
  const Verdict verdict = match(read_instruction(line), gpu);
  INFO(line << ": " << (verdict.complaint ? verdict.complaint->message : ""));
  REQUIRE(verdict.match);
  CHECK(!verdict.complaint);
  return *verdict.match;
}

/// "kind: message" of a line that is refused, or with `is_matched` only complained of.
std::string complaint(const std::string& line, Gpu gpu = Gpu::gfx942, bool is_matched = false) {
  const Verdict verdict = match(read_instruction(line), gpu);
  INFO(line);
  CHECK(verdict.match.has_value() == is_matched);
  REQUIRE(verdict.complaint);
  return std::string(to_string(verdict.complaint->kind)) + ": " + verdict.complaint->message;
}

std::string accesses(const std::string& line, Gpu gpu = Gpu::gfx942) {
  const std::array roles = {"result", "source", "address", "data", "lane", "c", "implicit"};
  std::vector<std::string> parts;
  for (const Access& access : accepted(line, gpu).accesses) {
    parts.push_back(to_string(access.registers) + " " + (access.is_read ? "r" : "") +
                    (access.is_written ? "w " : " ") + roles.at(static_cast<int>(access.role)));
  }
  return join(parts, ", ");
}

TEST_CASE("an unknown AMDGCN mnemonic gets a suggestion, and another GPU's says whose it is") {
  CHECK(complaint("v_add_f23 v0, v1, v2") ==
        "mnemonic: there is no instruction 'v_add_f23'; did you mean 'v_add_f32'?");
  CHECK(complaint("v_fma_f32_e32 v0, v1, v2, v3") ==
        "mnemonic: v_fma_f32 has no _e32 encoding, only _e64");
  CHECK(complaint("v_cvt_pk_bf16_f32 v0, v1, v2") ==
        "target: v_cvt_pk_bf16_f32 is not available on gfx942, only on gfx950");
  CHECK(has(complaint("v_mfma_f32_16x16x16_bf16 v[0:3], v[4:5], v[6:7], 0", Gpu::gfx90a),
            "gfx90a has v_mfma_f32_16x16x16bf16_1k"));
  CHECK(complaint("global_load_dword v0, v[2:3], off glc") ==
        "target: global_load_dword does not take glc; it takes offset, inst_offset, sc0, sc1 "
        "or nt (as written, it is valid on gfx908 and gfx90a)");
}

TEST_CASE("a refused AMDGCN operand is named, with its rule") {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"global_load_dwordx2 v[1:2], v[4:5], off",
       "vdst of global_load_dwordx2 must be 2 VGPRs or 2 AGPRs, not v[1:2]: it must start at an "
       "even register"},
      {"s_load_dwordx4 s[2:5], s[0:1], 0", "start at a multiple of 4"},
      {"v_add_f32 v0, s1, s2", "reads both s1 and s2, but the constant bus"},
      {"v_cndmask_b32 v0, s1, v2, vcc", "reads both s1 and vcc"},
      {"v_fma_f32 v0, v1, v2, 1.5", "not 1.5: the inline constants are"},
      {"s_add_u32 s0, 100, 200", "room for only one literal"},
      {"v_add_u32 v0, -v1, v2", "cannot be negated"},
      {"v_add_f32 v0, v1", "takes 3 operands (vdst, src0, src1), not 2"},
      {"v_mfma_f32_4x4x4_16b_f16 a[0:3], v[0:1], v[2:3], v[4:7]", "d and c of"},
      {"v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[8:23]", "partly overlaps a[0:15]"},
      {"v_add_f32 v0, v1, v2 clmap", "does not take clmap; it takes clamp, mul"},
      {"s_waitcnt vmcnt(64)", "vmcnt(0..63)"},
      {"global_load_dword v0, v[2:3], off offset:4096", "from -4096 to 4095, not 4096"},
      {"ds_write2_b32 v0, v1, v2 offset1:1 offset0:2", "offset0 must come before offset1"},
      {"global_atomic_add v0, v[2:3], v4, off", "needs sc0"},
      {"v_add_f32 v0, v1, s2 row_shl:1", "src1 of v_add_f32 must be a VGPR, not s2"},
  };
  for (const auto& [line, part] : cases) {
    CHECK(has(complaint(line), part));
  }
  const Instruction instruction = read_instruction("v_add_f32 v0, s1, s2");
  CHECK(match(instruction, Gpu::gfx942).complaint->column == instruction.operands[2].column);
}

TEST_CASE("what llvm-mc encodes as something else matches, with a complaint") {
  CHECK(has(complaint("s_nop 200", Gpu::gfx942, true), "from 0 to 15"));
  CHECK(has(complaint("buffer_load_dword v0, off, s[0:3], 0 offset:4100", Gpu::gfx942, true),
            "from 0 to 4095"));
  CHECK(has(complaint("v_rcp_f64 v[0:1], 0.1", Gpu::gfx942, true), "high 32 bits"));
  CHECK(has(complaint("v_sin_f32 v0, v[2:3] row_shl:1", Gpu::gfx942, true), "should be a VGPR"));
}

TEST_CASE("an AMDGCN match lists the registers that it reads and writes") {
  CHECK(accesses("s_addc_u32 s0, s1, 5") == "s0 w result, s1 r source, scc rw implicit");
  CHECK(accesses("s_and_saveexec_b64 s[0:1], vcc") ==
        "s[0:1] w result, vcc r source, exec rw implicit, scc w implicit");
  CHECK(accesses("v_fmac_f32 v0, s1, v2") == "v0 rw result, s1 r source, v2 r source");
  CHECK(accesses("v_cmpx_lt_f32 v1, v2") ==
        "v1 r source, v2 r source, exec w implicit, vcc w implicit");
  CHECK(accesses("v_readlane_b32 s0, v1, s2") == "s0 w result, v1 r source, s2 r lane");
  CHECK(accesses("global_store_dwordx2 v0, a[2:3], s[4:5]") ==
        "v0 r address, a[2:3] r data, s[4:5] r address");
  CHECK(accesses("buffer_atomic_add v0, off, s[0:3], 0") == "v0 r data, s[0:3] r address");
  CHECK(accesses("buffer_atomic_add v0, off, s[0:3], 0 sc0") == "v0 rw data, s[0:3] r address");
  CHECK(accesses("global_load_lds_dword v[0:1], off") == "v[0:1] r address, m0 r implicit");
  CHECK(accesses("v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[4:7]") ==
        "a[0:3] w result, v0 r source, v1 r source, a[4:7] r c");
  CHECK(accesses("v_mov_b32 v0, v1 dst_sel:WORD_1") == "v0 rw result, v1 r source");
  CHECK(accesses("v_mov_b32 v0, v1 dst_sel:WORD_1 dst_unused:UNUSED_PAD") ==
        "v0 w result, v1 r source");
}

TEST_CASE("an AMDGCN match has its unit and its special traits") {
  CHECK(accepted("s_waitcnt vmcnt(0) & lgkmcnt(0)").unit == Unit::salu);
  CHECK(accepted("s_load_dword s0, s[2:3]").unit == Unit::scalar_memory);
  CHECK(accepted("v_mov_b32 v0, v1").unit == Unit::valu);
  CHECK(accepted("v_exp_f32 v0, v1").unit == Unit::transcendental);
  CHECK(accepted("v_dot2c_f32_f16 v0, v1, v2").unit == Unit::dot);
  CHECK(accepted("ds_read_b32 v0, v1").unit == Unit::lds);
  CHECK(accepted("scratch_load_dword v0, off, s0").unit == Unit::global);
  CHECK(accepted("flat_load_dword v0, v[2:3] scc", Gpu::gfx90a).unit == Unit::flat);

  CHECK(accepted("v_add_f32_e64 v0, v1, v2").name == "v_add_f32");
  CHECK(accepted("v_mov_b32 v0, v1 row_mirror").is_dpp);
  CHECK(!accepted("v_mov_b32 v0, v1").is_dpp);
  CHECK(accepted("v_mov_b32_sdwa v0, v1 dst_sel:BYTE_0").is_partial_write);
  CHECK(!accepted("v_mov_b32_sdwa v0, v1 dst_sel:DWORD").is_partial_write);
  CHECK(accepted("v_fma_f16 v0, v1, v2, v3 op_sel:[0,0,0,1]").is_partial_write);
  CHECK(!accepted("v_fma_f16 v0, v1, v2, v3 op_sel:[1,1,1,0]").is_partial_write);
  CHECK(accepted("buffer_load_dword off, s[0:3], 0 lds").is_load_to_lds);
  CHECK(!accepted("buffer_load_dword v0, off, s[0:3], 0").is_load_to_lds);
}

TEST_CASE("an MFMA's name and passes depend on the GPU and on its formats") {
  const std::string older = "v_mfma_f32_16x16x16bf16_1k v[0:3], v[4:5], v[6:7], 0";
  CHECK(accepted(older, Gpu::gfx90a).name == "v_mfma_f32_16x16x16bf16_1k");
  CHECK(accepted(older, Gpu::gfx90a).passes == 8);
  CHECK(accepted(older).name == "v_mfma_f32_16x16x16_bf16");
  CHECK(accepted(older).passes == 4);
  CHECK(accepted(older).unit == Unit::matrix);

  const std::string doubles = "v_mfma_f64_16x16x4_f64 v[0:7], v[8:9], v[10:11], 0";
  CHECK(accepted(doubles).passes == 8);
  CHECK(accepted(doubles, Gpu::gfx950).passes == 16);

  const std::string narrow = "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], ";
  CHECK(accepted(narrow + "v[8:15], 0 cbsz:4", Gpu::gfx950).passes == 8);
  CHECK(accepted(narrow + "v[8:13], 0 cbsz:4 blgp:2", Gpu::gfx950).passes == 4);
}

TEST_CASE("AMDGCN mnemonics and GPUs are listed and described") {
  const auto names = mnemonics();
  CHECK(std::ranges::is_sorted(names));
  CHECK(std::ranges::adjacent_find(names) == names.end());
  CHECK(std::ranges::all_of(names, [](const auto& name) { return describe(name).has_value(); }));
  CHECK(has(*describe("v_add_f32"), "v_add_f32_sdwa vdst, src0, src1"));
  CHECK(has(*describe("v_mfma_f64_16x16x4_f64"), "16 passes on gfx950"));
  CHECK(!describe("v_add_f128"));
  CHECK(gpu_named(to_string(Gpu::gfx950)) == Gpu::gfx950);
  CHECK(!gpu_named("gfx1100"));
}

Operand arbitrary_operand(test::amdgcn_sweep::Dice& dice, int depth) {
  constexpr int most = 1 << 20;
  Operand operand;
  operand.kind = static_cast<Operand::Kind>(dice.between(0, 8));
  operand.registers = {static_cast<File>(dice.between(0, 2)),
                       dice.pick(std::array{-1, 0, 2, 106, 240, 253, most}),
                       dice.pick(std::array{-1, 0, 1, 2, 4, most})};
  operand.integer = dice.pick(std::array<std::int64_t, 4>{0, 2, INT64_MIN, INT64_MAX});
  operand.real = dice.pick(std::array{0.0, 1e308, 5e-324, std::nan(""), HUGE_VAL});
  operand.name = dice.word(" no off glc dmask cbsz op_sel dst_sel offset hwreg swizzle dfmt vmcnt");
  operand.is_negated = dice.one_in(8);
  for (auto count = depth > 0 ? dice.between(0, 2) : 0; count > 0; --count) {
    operand.arguments.push_back(arbitrary_operand(dice, depth - 1));
  }
  return operand;
}

TEST_CASE("match gives a verdict on AMDGCN operands that no parser would make") {
  test::amdgcn_sweep::Dice dice(1);
  int silent = 0;
  for (const std::string& name : mnemonics()) {
    for (int count = 0; count < 6; ++count) {
      Instruction instruction = {name, {}};
      std::generate_n(std::back_inserter(instruction.operands), count,
                      [&] { return arbitrary_operand(dice, 2); });
      const Verdict verdict = match(instruction, dice.pick(spec::all_gpus));
      silent += verdict.match || verdict.complaint ? 0 : 1;
    }
  }
  CHECK(silent == 0);
}

}  // namespace
}  // namespace warpsmith::amdgcn
