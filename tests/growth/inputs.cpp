#include "growth/inputs.hpp"

#include <array>
#include <random>
#include <string_view>

#include <fmt/core.h>

namespace warpsmith::test::growth {
namespace {

constexpr std::string_view ptx_header = ".version 8.0\n.target sm_90a\n.address_size 64\n";
constexpr std::string_view ptx_kernel_start = R"(.visible .entry k(.param .u64 out) {
.reg .pred %p;
.reg .b32 %r;
.reg .b64 %out;
ld.param.u64 %out, [out];
mov.u32 %r, %tid.x;
)";

// In each piece, {0} is its number and {1} is a small random number.
template <std::size_t Kinds>
std::string pieces(const std::array<std::string_view, Kinds>& kinds, int count, unsigned seed) {
  std::mt19937 engine(seed);
  std::string text;
  for (int piece = 0; piece < count; ++piece) {
    const std::string_view kind = kinds.at(engine() % Kinds);
    text += fmt::format(fmt::runtime(kind), piece, 4 + engine() % 24);
  }
  return text;
}

std::string each(std::string_view piece, int count, unsigned seed) {
  return pieces(std::array{piece}, count, seed);
}

std::string amdgcn_kernel(std::string_view name, std::string_view code) {
  return fmt::format(R"(.text
.globl {0}
.p2align 8
{0}:
s_load_dwordx2 s[4:5], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
v_mov_b32 v2, 1
s_mov_b32 s6, s2
s_waitcnt lgkmcnt(0)
{1}s_endpgm
.rodata
.p2align 6
.amdhsa_kernel {0}
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 32
.amdhsa_accum_offset 32
.end_amdhsa_kernel
)",
                     name, code);
}

std::string metadata_entry(std::string_view name) {
  return fmt::format(R"(  - {{.name: {0}, .symbol: {0}.kd, .kernarg_segment_size: 8,
     .kernarg_segment_align: 8, .group_segment_fixed_size: 0, .private_segment_fixed_size: 0,
     .wavefront_size: 64, .sgpr_count: 38, .vgpr_count: 32, .max_flat_workgroup_size: 256,
     .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer}}]}}
)",
                     name);
}

std::string amdgcn_module(const std::string& kernels, const std::string& entries) {
  return ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n" + kernels +
         ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n" + entries +
         ".end_amdgpu_metadata\n";
}

}  // namespace

std::string ptx_of_many_functions(int count, unsigned seed) {
  constexpr std::string_view instantiation = R"(.global .u32 _Z5tableILi{0}EE = {1};
.func (.reg .b32 %y) _Z4stepILi{0}EEjj(.reg .b32 %x) {{
ld.global.u32 %y, [_Z5tableILi{0}EE];
add.u32 %y, %y, %x;
ret;
}}
.visible .entry _Z4gemmILi{0}EEvv() {{
.reg .b32 %r;
call (%r), _Z4stepILi{0}EEjj, ({1});
ret;
}}
)";
  return fmt::format("{}{}{}{}ret;\n}}\n", ptx_header, each(instantiation, count, seed),
                     ptx_kernel_start, each("call (%r), _Z4stepILi{0}EEjj, (%r);\n", count, seed));
}

std::string ptx_of_one_long_kernel(int count, unsigned seed) {
  constexpr std::array<std::string_view, 5> kinds = {
      "setp.eq.u32 %p, %r, {1};\n@%p bra skip_{0};\nld.global.u32 %r, [%out];\nskip_{0}:\n",
      "again_{0}:\nadd.u32 %r, %r, 9;\nsetp.lt.u32 %p, %r, {1};\n@%p bra again_{0};\n",
      "{{\n.reg .b32 %t;\nadd.u32 %t, %r, {1};\nxor.b32 %r, %r, %t;\n}}\n",
      ".reg .b32 %own_{0};\nmov.u32 %own_{0}, {1};\nadd.u32 %r, %r, %own_{0};\n",
      "setp.eq.u32 %p, %r, 0x7654321;\n@%p bra done;\n"};
  return fmt::format("{}{}{}done:\nret;\n}}\n", ptx_header, ptx_kernel_start,
                     pieces(kinds, count, seed));
}

std::string amdgcn_of_many_kernels(int count, unsigned seed) {
  std::string kernels = amdgcn_kernel("k", "");
  std::string entries = metadata_entry("k");
  for (int index = 0; index < count; ++index) {
    const std::string name = fmt::format("_Z4gemmILi{}EEvPf", index);
    kernels += amdgcn_kernel(name, each("v_add_u32 v{1}, 1, v2\n", 2, seed + index));
    entries += metadata_entry(name);
  }
  return amdgcn_module(kernels, entries);
}

std::string amdgcn_of_one_long_kernel(int count, unsigned seed) {
  constexpr std::string_view macro = R"(.macro choose which
v_cmp_gt_u32 vcc, \which, v0
v_cndmask_b32 v3, v1, v2, vcc
.endm
)";
  constexpr std::array<std::string_view, 6> kinds = {
      "s_cbranch_execz .Lstore{0}\nglobal_store_dword v1, v2, s[4:5]\n.Lstore{0}:\n",
      "s_cmp_eq_u32 s6, {1}\ns_cbranch_scc1 .Lload{0}\nglobal_load_dword v{1}, v1, s[4:5]\n"
      ".Lload{0}:\n",
      "s_mov_b32 s7, 2\n.Lloop{0}:\ns_sub_u32 s7, s7, 1\ns_cmp_lg_u32 s7, 0\n"
      "s_cbranch_scc1 .Lloop{0}\n",
      "choose {1}\n",
      ".set own{0}, 3\nv_mov_b32 v[own{0}], {1}\n",
      "s_cmp_eq_u32 s6, 0x7654321\ns_cbranch_scc1 .Ldone\n"};
  const std::string code = pieces(kinds, count, seed) + ".Ldone:\ns_waitcnt vmcnt(0)\n";
  return amdgcn_module(std::string(macro) + amdgcn_kernel("k", code), metadata_entry("k"));
}

}  // namespace warpsmith::test::growth
