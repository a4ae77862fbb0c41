// What the CPU device finds in AMDGCN, what it lets pass, and the rules that clang's output leaves
// untried.
#include "amdgcn/checking.hpp"

namespace warpsmith::test {
namespace {

// s[4:5] is a buffer of 1,024 zeros, v1 is four times the thread's number, and s2 the workgroup's.
std::vector<std::uint32_t> run(const std::string& body, LaunchConfig config = {.block = {128}},
                               const CpuOptions& options = {}, std::string_view target = "gfx942") {
  const Device device = Device::cpu(options);
  const std::string text = module_around(
      "s_load_dwordx2 s[4:5], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\ns_waitcnt lgkmcnt(0)\n" + body,
      target);
  const Buffer out = device.upload(std::vector<std::uint32_t>(1024));
  device.create_stream().launch(device.load(text, "k.s").function("k"), config, {out.data()});
  return out.download<std::uint32_t>();
}

std::string kind_of(const std::string& body, LaunchConfig config = {.block = {128}},
                    std::string_view target = "gfx942") {
  try {
    run(body, config, {.instruction_budget = 100'000}, target);
  } catch (const KernelFault& fault) {
    return std::string(to_string(fault.diagnostic().kind));
  }
  return "none";
}

std::vector<std::uint32_t> v2_after(const std::string& body) {
  return run(body + "\nglobal_store_dword v1, v2, s[4:5]", {.block = {64}});
}

TEST_CASE("using a load before its wait is in-flight") {
  const std::string loads = "global_load_dword v2, v1, s[4:5]\nglobal_load_dword v3, v1, s[4:5]\n";
  const Diagnostic early = error_of([&] { run(loads + "s_waitcnt vmcnt(1)\nv_mov_b32 v4, v3"); });
  CHECK(early.kind == "in-flight");
  CHECK(early.line == 9);
  CHECK(early.message == "this reads v3, which 'global_load_dword' at line 7 may still be loading");
  CHECK(has(to_string(early), "likely cure: put s_waitcnt vmcnt(0) before it"));
  CHECK(kind_of(loads + "s_waitcnt vmcnt(1)\nv_mov_b32 v4, v2") == "none");
  CHECK(kind_of(loads + "s_waitcnt lgkmcnt(0)\nv_mov_b32 v2, 0") == "in-flight");

  const std::string scalars = "s_load_dword s6, s[4:5], 0\ns_load_dword s7, s[4:5], 4\n";
  CHECK(kind_of(scalars + "s_waitcnt lgkmcnt(1)\ns_mov_b32 s8, s6") == "in-flight");
  CHECK(kind_of(scalars + "s_waitcnt 0\ns_mov_b32 s8, s6") == "none");
  CHECK(kind_of("ds_bpermute_b32 v2, v1, v0\nv_mov_b32 v3, v2") == "in-flight");
}

TEST_CASE("waves share LDS only across a wait and a barrier") {
  const auto exchange = [](const std::string& write, const std::string& between, int distance) {
    return kind_of(write + "\n" + between + "\nv_xor_b32 v2, " + std::to_string(4 * distance) +
                   ", v1\nds_read_b32 v3, v2");
  };
  const std::string write = "ds_write_b32 v1, v0";
  CHECK(exchange(write, "", 1) == "none");
  CHECK(exchange(write, "s_waitcnt lgkmcnt(0)\ns_barrier", 64) == "none");
  CHECK(exchange(write, "s_barrier", 64) == "in-flight");
  CHECK(exchange(write, "s_waitcnt lgkmcnt(0)", 64) == "race");

  const std::string direct =
      "v_readfirstlane_b32 s6, v1\ns_mov_b32 m0, s6\nglobal_load_lds_dword v1, s[4:5]";
  CHECK(exchange(direct, "s_waitcnt vmcnt(0)\ns_barrier", 64) == "none");
  CHECK(exchange(direct, "s_waitcnt lgkmcnt(0)\ns_barrier", 1) == "in-flight");
}

TEST_CASE("a finding in AMDGCN names the lane") {
  const Diagnostic beyond = error_of([] { run("global_store_dword v1, v0, s[4:5] offset:3700"); });
  CHECK(beyond.kind == "out-of-bounds");
  CHECK(beyond.notes.at(0) == "in thread (99, 0, 0) of block (0, 0, 0)");
  CHECK(kind_of("ds_write_b32 v1, v0 offset:1000") == "out-of-bounds");
  CHECK(kind_of("scratch_store_dword off, v0, off") == "out-of-bounds");
  CHECK(kind_of("global_atomic_add v1, v0, s[4:5] offset:2") == "misaligned");
  CHECK(kind_of("again:\ns_branch again") == "deadlock");
  CHECK(kind_of("s_trap 2") == "trap");
  CHECK(kind_of("v_cubeid_f32 v2, v0, v0, v0") == "unsupported");
  CHECK(kind_of("s_branch past\nv_cubeid_f32 v2, v0, v0, v0\npast:") == "none");
}

TEST_CASE("what comes from unwritten LDS is reported only if it is used") {
  const std::string read = "ds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\nv_add_u32 v2, 1, v2\n";
  const std::string store = "\nv_cndmask_b32 v3, 0, v2, vcc\nglobal_store_dword v1, v3, s[4:5]";
  CHECK(kind_of(read + "s_mov_b64 vcc, 0" + store) == "none");
  CHECK(kind_of(read + "s_mov_b64 vcc, 4" + store) == "uninitialized");
}

TEST_CASE("a flag orders workgroups if it is released as the GPU needs") {
  const auto hand_over = [](const std::string& release, const std::string& coherent) {
    return "v_mov_b32 v2, 1\ns_cmp_eq_u32 s2, 0\ns_cbranch_scc1 poll\n"
           "global_store_dword v1, v2, s[4:5] offset:4\n" +
           release +
           "\ns_endpgm\n"
           "poll:\nglobal_load_dword v3, v1, s[4:5] " +
           coherent +
           "\ns_waitcnt vmcnt(0)\n"
           "v_cmp_eq_u32 vcc, 0, v3\ns_cbranch_vccnz poll\nglobal_load_dword v3, v1, s[4:5] "
           "offset:4";
  };
  const LaunchConfig two = {.grid = {2}};
  const std::string flag = "global_store_dword v1, v2, s[4:5]";
  const std::string wait = "s_waitcnt vmcnt(0)\n";
  CHECK(kind_of(hand_over("buffer_wbl2 sc1\n" + wait + flag + " sc1", "sc1"), two) == "none");
  CHECK(kind_of(hand_over(wait + flag + " sc1", "sc1"), two) == "race");
  CHECK(kind_of(hand_over(wait + flag, "glc"), two, "gfx90a") == "none");
  CHECK(kind_of(hand_over(flag, "glc"), two, "gfx90a") == "race");
  CHECK(kind_of(hand_over("", "sc1"), two) == "deadlock");
}

TEST_CASE("an access that only its scalar offset takes out of range is a warning") {
  const auto load_at = [](const std::string& scalar_offset) {
    const std::string text = module_around(
        "s_load_dwordx2 s[4:5], s[0:1], 0\ns_mov_b32 s6, 16\ns_mov_b32 s7, 0x20000\ns_waitcnt "
        "lgkmcnt(0)\n"
        "buffer_load_dword v2, off, s[4:7], " +
            scalar_offset,
        "gfx950");
    const Device device = Device::cpu({}, {.rules = FindingRules().deny("out-of-bounds")});
    const Buffer data = device.upload(std::vector<std::uint32_t>(8));
    device.create_stream().launch(device.load(text).function("k"), {}, {data.data()});
  };
  CHECK_NOTHROW(load_at("12"));
  CHECK(has(error_of([&] { load_at("16"); }).message, "leaves out the scalar offset"));
}

TEST_CASE("DPP and the permutes move values as the manual says") {
  const auto moved = [](const std::string& control, std::size_t lane) {
    return v2_after("v_mov_b32 v2, 99\nv_mov_b32 v2, v0 " + control).at(lane);
  };
  CHECK(moved("quad_perm:[3,0,1,2]", 20) == 23);
  CHECK(moved("row_shl:3", 28) == 31);
  CHECK(moved("row_shl:3", 29) == 99);
  CHECK(moved("row_shl:3 bound_ctrl:0", 29) == 0);
  CHECK(moved("row_ror:2", 17) == 31);
  CHECK(moved("wave_shr:1", 16) == 15);
  CHECK(moved("wave_rol:1", 63) == 0);
  CHECK(moved("row_half_mirror", 9) == 14);
  CHECK(moved("row_bcast:31", 60) == 31);
  CHECK(moved("row_newbcast:5", 33) == 37);
  CHECK(moved("row_mirror row_mask:0xd", 16) == 99);
  CHECK(moved("row_mirror bank_mask:0x2", 4) == 11);

  const std::string wait = "\ns_waitcnt lgkmcnt(0)";
  CHECK(v2_after("ds_permute_b32 v2, v1, v0 offset:8" + wait)[1] == 63);
  CHECK(v2_after("ds_bpermute_b32 v2, v1, v0 offset:8" + wait)[63] == 1);
  CHECK(v2_after("ds_swizzle_b32 v2, v0 offset:swizzle(REVERSE, 8)" + wait)[41] == 46);
  CHECK(v2_after("ds_swizzle_b32 v2, v0 offset:swizzle(BITMASK_PERM, \"01pip\")" + wait)[53] == 47);
}

TEST_CASE("MODE, the output modifiers and the 8-bit floats act on results") {
  const std::string tiny = "v_mov_b32 v2, 5\nv_add_f32 v2, v2, v2";
  CHECK(v2_after(tiny)[0] == 0);
  CHECK(v2_after("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3\n" + tiny)[0] == 10);
  const std::string inexact = "v_mov_b32 v2, 0x20000000\nv_add_f32 v2, 1.0, v2";
  CHECK(v2_after("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1\n" + inexact)[0] == 0x3F800001);
  CHECK(v2_after("v_add_f32 v2, 0.5, 1.0 div:2")[0] == 0x3F400000);
  CHECK(v2_after("v_add_f32 v2, 0.5, 1.0 clamp")[0] == 0x3F800000);
  CHECK(v2_after("v_mov_b32 v2, 0\nv_cvt_pk_fp8_f32 v2, 1.0, -4.0 op_sel:[0,0,1]")[0] ==
        0xD0400000);
  CHECK(v2_after("v_cvt_f32_fp8 v2, 0x7F")[0] == encode_float(f32, 240));
}

TEST_CASE("clamp acts on both floats that a conversion gives") {
  CHECK(v2_after("v_cvt_pkrtz_f16_f32 v2, 0.5, 4.0 clamp")[0] == 0x3C003800);
  CHECK(v2_after("v_cvt_pkrtz_f16_f32 v2, -4.0, 0.5 clamp")[0] == 0x38000000);
  const std::string widened = "v_mov_b32 v2, 0x50D0\nv_cvt_pk_f32_fp8_e64 v[2:3], v2 clamp\n";
  CHECK(v2_after(widened)[0] == 0);
  CHECK(v2_after(widened + "v_mov_b32 v2, v3")[0] == 0x3F800000);
}

TEST_CASE("the last step of a division rounds once") {
  // 1 + 2^-23 + 2^-24 - 2^-70 is just short of a tie.
  CHECK(v2_after("s_mov_b64 vcc, 0\nv_mov_b32 v2, 0x3F800001\nv_mov_b32 v3, 0x33800001\n"
                 "v_mov_b32 v4, 0x3F7FFFFE\nv_div_fmas_f32 v2, v3, v4, v2")[0] == 0x3F800001);
  // Scaled back, x * x + x is just over half of the least subnormal number.
  const std::string scaled = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), 15\ns_mov_b64 vcc, -1\n";
  CHECK(v2_after(scaled + "v_mov_b32 v2, 0x14800000\nv_div_fmas_f32 v2, v2, v2, v2")[0] == 1);
  CHECK(v2_after(scaled + "v_mov_b32 v2, 0\nv_mov_b32 v3, 0x04C00000\n"
                          "v_div_fmas_f64 v[2:3], v[2:3], v[2:3], v[2:3]")[0] == 1);
}

TEST_CASE("v_nop does nothing whatever its DPP pattern") {
  CHECK(v2_after("v_mov_b32 v2, 7\nv_nop_dpp row_bcast:15 bank_mask:0")[0] == 7);
}

TEST_CASE("stats and a trace follow AMDGCN") {
  std::string printed;
  const CpuOptions options = {.stats = true,
                              .trace = TracedThread{0, 70},
                              .print = [&](std::string_view text) { printed += text; }};
  run("v_lshlrev_b32 v2, 1, v1\nds_write_b32 v2, v0", {.block = {128}}, options);
  CHECK(has(printed, "line 6: v_lshlrev_b32 v1=280 -> v2=560\n"));
  CHECK(has(printed, "2  64.0        2         4"));
}

}  // namespace
}  // namespace warpsmith::test
