#include "amdgcn/checking.hpp"

#include <algorithm>

#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

std::string verdict_on(const std::string& text, const std::string& target) {
  const std::vector<Diagnostic> found = amdgcn::check(text, "k.s", {target});
  if (std::ranges::count(found, Severity::error, &Diagnostic::severity) > 0) {
    return "error";
  }
  return found.empty() ? "none" : "warning";
}

std::string module_around(const std::string& code, std::string_view target) {
  const std::string vector_registers =
      target == "gfx908" ? ".amdhsa_next_free_vgpr 256\n"
                         : ".amdhsa_next_free_vgpr 512\n.amdhsa_accum_offset 256\n";
  return ".amdgcn_target \"amdgcn-amd-amdhsa--" + std::string(target) + "\"\nk:\n" + code + R"(
s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_group_segment_fixed_size 1024
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_next_free_sgpr 102
)" + vector_registers +
         R"(.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
     .group_segment_fixed_size: 1024, .private_segment_fixed_size: 0, .wavefront_size: 64,
     .sgpr_count: 108, .vgpr_count: 512, .max_flat_workgroup_size: 256,
     .args: [{.offset: 0, .size: 8, .value_kind: global_buffer}]}
.end_amdgpu_metadata
)";
}

CommandResult run_llvm_mc(const std::string& text, const std::string& target,
                          const std::vector<std::string>& options) {
  const std::vector<std::string_view> parts = split(target, ':');
  std::vector<std::string> command = {"llvm-mc-22", "-triple=amdgcn-amd-amdhsa",
                                      "-mcpu=" + std::string(parts[0])};
  for (const std::string_view feature : std::span(parts).subspan(1)) {
    command.push_back("-mattr=" +
                      (feature.back() + std::string(feature.substr(0, feature.size() - 1))));
  }
  command.insert(command.end(), options.begin(), options.end());
  return run_command(command, text);
}

std::string target_of(const std::string& text) {
  const std::size_t start = text.find("amdhsa--") + std::string_view("amdhsa--").size();
  return text.substr(start, text.find('"', start) - start);
}

bool is_for_a_known_gpu(const std::string& text) {
  const std::string target = target_of(text);
  return target.starts_with("gfx90a") || target.starts_with("gfx942") || target == "gfx950";
}

std::string object_of(const std::string& text, const std::string& target) {
  const CommandResult result = run_llvm_mc(
      text, target, {"-filetype=obj", "-I" + source_path("corpus/amdgcn_written").string()});
  INFO(result.err.substr(0, 2000));
  REQUIRE(result.status == 0);
  return result.out;
}

}  // namespace warpsmith::test
