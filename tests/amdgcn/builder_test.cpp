#include "warpsmith/amdgcn/builder.hpp"

#include "amdgcn/checking.hpp"
#include "warpsmith/amdgcn/ir.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {
namespace {

using namespace amdgcn;
using KernelBody = std::function<void(Builder&)>;

std::string built(const KernelBody& body, bool inserts_waits = false,
                  std::string_view target = "gfx942") {
  ModuleBuilder module(target, {.inserts_waits = inserts_waits, .line_info = false});
  module.kernel("k", [&](Builder& k) {
    body(k);
    k << s_endpgm();
  });
  return module.text();
}

// The lines before `s_endpgm`, with a bar after each.
std::string code_of(const KernelBody& body, bool inserts_waits = false) {
  const std::string text = built(body, inserts_waits);
  const std::size_t start = text.find("\nk:\n") + 4;
  std::string code;
  for (const std::string_view line : split(std::string_view(text).substr(start), '\n')) {
    if (trim(line) == "s_endpgm") {
      break;
    }
    code += std::string(trim(line)) + " | ";
  }
  return code;
}

std::string refusal(const KernelBody& body) {
  const Diagnostic error = error_of([&] { built(body); });
  CHECK(error.file.ends_with("builder_test.cpp"));
  return to_string(error);
}

void product(Builder& k) {
  k.workgroup_size({64});
  const Gprs data = k.load_pointer("data");
  const Gprs turns = k.load_argument(u32, "n");
  const Gprs offset = k.vgprs(1);
  const Gprs inputs = k.vgprs(4);
  const Gprs sums = k.agprs(4);
  k << v_lshlrev_b32(offset, 4, k.thread_ids());
  k << ds_read_b128(sums, offset, {.offset = k.lds(1024)});
  const auto has_more = [&] {
    k << s_cmp_gt_i32(turns, k.workgroup_id(1));
    return scc;
  };
  k.while_(has_more, [&] {
    k << global_load_dwordx4(inputs, offset, data);
    k << v_mfma_f32_16x16x16f16(sums, inputs.slice(0, 2), inputs.slice(2, 2), sums);
    k << s_sub_i32(turns, turns, 1);
  });
  k << global_store_dwordx4(offset, sums, data);
  k << s_endpgm();
}

TEST_CASE("one call emits one AMDGCN instruction") {
  CHECK(code_of([](Builder& k) {
          const Gprs v = k.vgprs(4);
          const Gprs s = k.sgprs(4);
          k << v_fma_f32(v[0], neg(abs(v[1])), neg(2.0), s[3], {.clamp = true, .mul = 2});
          k << v_and_b32(v[0], 0xFFFF0000U, v[1]);
          k << v_mov_b32(v[2], v[3], {.bank_mask = 3, .quad_perm = {1, 0, 3, 2}});
          k << v_add_u32(v[1], sext(v[3]), v[3], {.src0_sel = "BYTE_1"});
          k << buffer_store_dword(v[3], v[3], s, 0,
                                  {.nt = true, .offen = true, .offset = 8, .sc0 = false});
          k << global_store_dword(v.slice(2, 2), v[3], off);
          k << s_waitcnt(vmcnt(1), lgkmcnt(0));
          k << s_getreg_b32(s[0], Value("hwreg(HW_REG_MODE)"));
          k << Mnemonic("v_mov_b32_e64")(v[0], m0);
        }) ==
        "v_fma_f32 v2, -|v3|, neg(2.0), s11 clamp mul:2 | v_and_b32 v2, 0xffff0000, v3 | "
        "v_mov_b32 v4, v5 quad_perm:[1,0,3,2] bank_mask:3 | v_add_u32 v3, sext(v5), v5 "
        "src0_sel:BYTE_1 | "
        "buffer_store_dword v5, v5, s[8:11], 0 offen offset:8 nt | global_store_dword v[4:5], v5, "
        "off | "
        "s_waitcnt vmcnt(1) lgkmcnt(0) | s_getreg_b32 s8, hwreg(HW_REG_MODE) | v_mov_b32_e64 v2, "
        "m0 | ");
}

TEST_CASE("AMDGCN registers are aligned and are free again after their scope") {
  built([](Builder& k) {
    CHECK(k.vgprs(2).first == 2);
    k.scope([&] { CHECK(k.vgprs(1).first == 1); });
    CHECK(k.vgprs(1).first == 1);
    CHECK(k.sgprs(2).first == 6);
    CHECK(k.sgprs(3).first == 8);
    k.release(k.arguments());
    CHECK(k.sgprs(2).first == 0);
    k.pin(File::agpr, 1, 2);
    CHECK(k.agprs(2).first == 4);
  });
}

TEST_CASE("a wrong use of AMDGCN registers names the C++ line") {
  const std::string full = refusal([](Builder& k) {
    k.vgprs(200, "sums");
    k.vgprs(64);
  });
  CHECK(has(full, "no room for 64 VGPRs in a row"));
  CHECK(has(full, "v[2:201] (sums), from tests/amdgcn/builder_test.cpp:"));
  CHECK(
      has(refusal([](Builder& k) { k.pin(File::scalar, 1, 1); }), "overlaps s[0:1] (arguments())"));
  CHECK(has(refusal([](Builder& k) { k.pin(File::scalar, 101, 2); }), "numbered 0 to 101"));
  CHECK(has(refusal([](Builder& k) { k.vgprs(2)[2]; }), "within a range of 2"));
  CHECK(has(refusal([](Builder& k) { k.release(k.vgprs(2)[0]); }), "not a whole allocation"));
  CHECK(has(refusal([](Builder& k) { k.release(vcc); }), "not a whole allocation"));
  CHECK(has(refusal([](Builder& k) { k << v_mov_b32(Gprs(), 0); }), "not allocated by this"));
  CHECK(has(refusal([](Builder& k) {
              Gprs escaped;
              k.scope([&] { escaped = k.vgprs(1); });
              k << v_mov_b32(escaped, 0);
            }),
            "v1 is used after it was released, or its scope ended"));
  CHECK(has(refusal([](Builder& k) {
              k.workgroup_size({512});
              k.agprs(256);
            }),
            "at most 256 threads, not 512"));
}

TEST_CASE("a wrong AMDGCN instruction or declaration names the C++ line") {
  CHECK(has(refusal([](Builder& k) { k << s_mov_b32(k.vgprs(1), 0); }), "s_mov_b32 v1, 0"));
  CHECK(has(refusal([](Builder& k) { k << s_nop(200); }), "s_nop 200"));
  CHECK(has(refusal([](Builder& k) { k << v_permlane32_swap_b32(k.vgprs(1), k.vgprs(1)); }),
            "only on gfx950"));
  CHECK(has(refusal([](Builder& k) { k << s_branch(k.label()); }), "never bound"));
  CHECK(has(refusal([](Builder& k) { k.if_(k.thread_ids(), [] {}); }), "a condition is scc"));
  CHECK(has(refusal([](Builder& k) { k.lds(65537); }), "gfx942 has 65536"));
  CHECK(has(refusal([](Builder& k) { k.pointer("a b"); }), "not a name"));
  CHECK(has(error_of([] { ModuleBuilder("gfx942").kernel("k", [](Builder&) {}); }).message,
            "past its end"));
  CHECK(error_of([] { ModuleBuilder("gfx1100"); }).kind == "target");
}

TEST_CASE("a mask of lanes narrows exec and scc branches") {
  const auto marker = [](Builder& k, int number) {
    return [&k, number] {
      k << s_sleep(number);
    };
  };
  CHECK(code_of([&](Builder& k) { k.if_(vcc, marker(k, 1), marker(k, 2)); }) ==
        "s_and_saveexec_b64 s[6:7], vcc | s_cbranch_execz .Lk.else.0 | s_sleep 1 | .Lk.else.0: | "
        "s_andn2_b64 exec, s[6:7], exec | s_cbranch_execz .Lk.end_if.1 | s_sleep 2 | "
        ".Lk.end_if.1: | s_mov_b64 exec, s[6:7] | ");
  CHECK(code_of([&](Builder& k) { k.if_(scc, marker(k, 1), marker(k, 2)); }) ==
        "s_cbranch_scc0 .Lk.else.0 | s_sleep 1 | s_branch .Lk.end_if.1 | .Lk.else.0: | s_sleep 2 | "
        ".Lk.end_if.1: | ");
  CHECK(code_of([&](Builder& k) { k.while_([] { return vcc; }, marker(k, 1)); }) ==
        "s_mov_b64 s[6:7], exec | .Lk.while.0: | s_and_b64 exec, exec, vcc | "
        "s_cbranch_execz .Lk.end_while.1 | s_sleep 1 | s_branch .Lk.while.0 | .Lk.end_while.1: | "
        "s_mov_b64 exec, s[6:7] | ");
}

TEST_CASE("the least waits and nops are put in only on request") {
  const KernelBody body = [](Builder& k) {
    const Gprs v = k.vgprs(4);
    k << ds_read_b32(v[0], k.thread_ids()) << ds_read_b32(v[1], k.thread_ids());
    k << v_exp_f32(v[2], v[0]);
    k << v_add_f32(v[3], v[2], v[1]);
    k << v_mov_b32(v[0], v[3], {.row_shr = 1});
    k << v_mov_b32(v[1], v[3], {.row_shr = 2});
  };
  CHECK(
      has(refusal(body), "'v_exp_f32' reads what 'ds_read_b32' at tests/amdgcn/builder_test.cpp:"));
  CHECK(code_of(body, true) ==
        "ds_read_b32 v2, v0 | ds_read_b32 v3, v0 | s_waitcnt lgkmcnt(1) | v_exp_f32 v4, v2 | "
        "s_waitcnt lgkmcnt(0) | v_add_f32 v5, v4, v3 | s_nop 1 | v_mov_b32 v2, v5 row_shr:1 | "
        "v_mov_b32 v3, v5 row_shr:2 | ");
}

TEST_CASE("AMDGCN arguments that the runtime fills in come last") {
  const std::string text = built([](Builder& k) {
    CHECK(k.argument({.name = "shape", .size = 12}) == 0);
    CHECK(k.hidden_argument("group_size_y") == 16 + 14);
    CHECK(k.hidden_argument("block_count_x") == 16);
  });
  CHECK(has(text, "{.offset: 30, .size: 2, .value_kind: hidden_group_size_y}"));
  CHECK(has(text, ".amdhsa_kernarg_size 272\n"));
  CHECK(has(refusal([](Builder& k) { k.hidden_argument("grid"); }), "block_count_x"));
  CHECK(has(refusal([](Builder& k) {
              k.hidden_argument("grid_dims");
              k.pointer("late");
            }),
            "come last"));
}

TEST_CASE("AMDGCN scratch memory is set up as each GPU needs") {
  const KernelBody body = [](Builder& k) {
    k.scratch(2);
    CHECK(k.scratch(16, 16) == 16);
  };
  CHECK(has(built(body), ".amdhsa_enable_private_segment 1\n"));
  const std::string older = built(body, false, "gfx90a");
  CHECK(has(older, "k:\n\ts_add_u32 flat_scratch_lo, s2, s7\n"));
  CHECK(has(older, ".private_segment_fixed_size: 32\n"));
  CHECK(findings(older).empty());
}

TEST_CASE("an AMDGCN descriptor may be overridden but not belie the code") {
  CHECK(has(built([](Builder& k) { k.descriptor("ieee_mode", 0); }), ".amdhsa_ieee_mode 0\n"));
  CHECK(has(refusal([](Builder& k) { k.descriptor("iee_mode", 0); }), "did you mean"));
  CHECK(has(refusal([](Builder& k) { k.descriptor("user_sgpr_queue_ptr", 1); }), "release_inputs"));
  CHECK(has(refusal([](Builder& k) {
              k.descriptor("next_free_vgpr", 1);
              k << v_mov_b32(k.vgprs(1), 0);
            }),
            "uses v1"));
}

TEST_CASE("an AMDGCN kernel counts the registers of a function that it calls") {
  ModuleBuilder module("gfx942");
  module.data("table", {}, {{u32, {2, 3}}, Data::string("ab")});
  module.function("callee", {}, [](Builder& k) {
    k << v_mov_b32(k.pin(File::vgpr, 40, 1), k.load_address("table")[0]);
    k << s_setpc_b64(k.pin(File::scalar, 30, 2));
  });
  module.kernel("caller", [](Builder& k) {
    const Gprs callee = k.load_address("callee");
    k << s_swappc_b64(k.pin(File::scalar, 30, 2), callee) << s_endpgm();
  });
  CHECK(has(module.text(), ".amdhsa_next_free_vgpr 41\n"));
  CHECK(findings(module.text()).empty());
  CHECK(has(error_of([&] { module.data("byte", {}, {{u8, {256}}}); }).message, "256 is no u8"));
  CHECK(error_of([&] { module.data("callee", {}, {}); }).kind == "name");
  CHECK(error_of([&] { module.function("f", {}, [](Builder& k) { k.lds(4); }); }).kind == "launch");
  CHECK(has(refusal([](Builder& k) { k.load_address("table"); }), "comes before"));
  CHECK(has(refusal([](Builder& k) { k << s_branch(Value("nowhere")); }), "no symbol 'nowhere'"));
}

TEST_CASE("a built AMDGCN module passes check and assembles and links") {
  NEEDS_TOOL("llvm-mc-22");
  NEEDS_TOOL("ld.lld-22");
  NEEDS_TOOL("llvm-readelf-22");
  for (const std::string target : {"gfx90a", "gfx942", "gfx950"}) {
    ModuleBuilder module(target, {.inserts_waits = true});
    module.kernel("product", product);
    module.kernel("on", [](Builder& k) { k << s_endpgm(); });
    const std::string text = module.text();
    CHECK(findings(text).empty());
    CHECK(format(parse(text)) == text);
    CHECK(has(text, ".amdhsa_next_free_vgpr 12\n"));
    CHECK(has(text, ".amdhsa_system_sgpr_workgroup_id_y 1\n"));

    const TempFolder folder;
    const CommandResult assembled = run_llvm_mc(text, target, {"-filetype=obj"});
    REQUIRE(assembled.err.empty());
    const std::string linked = folder.write("k.hsaco", "");
    REQUIRE(run_command({"ld.lld-22", "-shared", folder.write("k.o", assembled.out), "-o", linked})
                .status == 0);
    const std::string notes = run_command({"llvm-readelf-22", "--notes", linked}).out;
    CHECK(has(notes, ".group_segment_fixed_size: 1024\n"));
    CHECK(has(notes, ".kernarg_segment_size: 12\n"));
    CHECK(has(notes, " n\n"));
  }
}

}  // namespace
}  // namespace warpsmith::test
