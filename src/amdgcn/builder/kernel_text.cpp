// A module's text. Each descriptor and its metadata are written from the same facts.
#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/builder/state.hpp"

namespace warpsmith::amdgcn {
namespace {

class LineTable {
 public:
  // Empty if the last one still holds.
  std::string directives_for(Location where) {
    std::string text;
    const auto [file, is_new] = files_.try_emplace(where.file, files_.size() + 1);
    if (is_new) {
      std::string escaped;
      for (const char c : file->first) {
        escaped += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
      }
      text = fmt::format("\t.file {} \"{}\"\n", file->second, escaped);
    }
    const std::pair place = {file->second, where.line};
    return std::exchange(last_, place) == place
               ? ""
               : text + fmt::format("\t.loc {} {}\n", place.first, place.second);
  }

 private:
  std::map<std::string, std::size_t> files_;
  std::pair<std::size_t, int> last_;
};

std::string code_of(const KernelState& kernel, LineTable* table) {
  std::string text = fmt::format(
      "\n\t.text\n\t.globl {0}\n\t.p2align 8\n\t.type {0}, @function\n{0}:\n", kernel.name);
  for (const Line& line : kernel.lines) {
    text += table != nullptr && !line.is_label ? table->directives_for(line.where) : "";
    text += fmt::format("{}{}\n", line.is_label ? "" : "\t", line.text);
  }
  return text + fmt::format("\t.size {0}, .-{0}\n", kernel.name);
}

// The highest axis whose thread id v0 must hold.
int thread_axis(const KernelState& kernel) {
  const Dim3 size = kernel.workgroup_size.value_or(Dim3{2, 2, 2});
  if (size.z > 1) {
    return 2;
  }
  return size.y > 1 ? 1 : 0;
}

// The assembler's default flushes subnormal f32 numbers, and a compiler's does not.
std::string descriptor_of(const KernelState& kernel) {
  constexpr int keeps_subnormals = 3;
  const std::initializer_list<std::pair<std::string_view, std::int64_t>> fields = {
      {"group_segment_fixed_size", kernel.lds_bytes},
      {"kernarg_size", kernel.argument_bytes()},
      {"user_sgpr_kernarg_segment_ptr", 1},
      {"system_sgpr_workgroup_id_y", kernel.workgroup_axes > 1 ? 1 : 0},
      {"system_sgpr_workgroup_id_z", kernel.workgroup_axes > 2 ? 1 : 0},
      {"system_vgpr_workitem_id", thread_axis(kernel)},
      {"next_free_vgpr", kernel.vector_registers()},
      {"next_free_sgpr", kernel.allocator.extent(File::scalar)},
      {"accum_offset", kernel.accum_offset()},
      {"float_denorm_mode_32", keeps_subnormals}};
  std::string text = fmt::format("\n\t.rodata\n\t.p2align 6\n\t.amdhsa_kernel {}\n", kernel.name);
  for (const auto& [name, value] : fields) {
    text += fmt::format("\t\t.amdhsa_{} {}\n", name, value);
  }
  return text + "\t.end_amdhsa_kernel\n";
}

// With `!str`, YAML does not take a name such as `n` or `on` for a boolean.
std::string arguments_of(const KernelState& kernel) {
  std::string text = kernel.arguments.empty() ? "" : "    .args:\n";
  for (const KernelArgument& argument : kernel.arguments) {
    text += fmt::format("      - {{.name: !str {}, .offset: {}, .size: {}, .value_kind: {}}}\n",
                        argument.name, argument.offset, argument.size,
                        argument.is_pointer ? "global_buffer, .address_space: global" : "by_value");
  }
  return text;
}

std::string metadata_of(const KernelState& kernel) {
  // vcc, the XNACK mask, and from gfx942 on, the base of scratch memory.
  const int reserved_sgprs = kernel.gpu == Gpu::gfx90a ? 4 : 6;
  std::uint32_t alignment = 8;
  for (const KernelArgument& argument : kernel.arguments) {
    alignment = std::max(alignment, argument.size);
  }
  const std::optional<Dim3> size = kernel.workgroup_size;
  const std::initializer_list<std::pair<std::string_view, std::uint64_t>> fields = {
      {"kernarg_segment_size", kernel.argument_bytes()},
      {"kernarg_segment_align", alignment},
      {"group_segment_fixed_size", kernel.lds_bytes},
      {"private_segment_fixed_size", 0},
      {"wavefront_size", 64},
      {"sgpr_count", kernel.allocator.extent(File::scalar) + reserved_sgprs},
      {"vgpr_count", kernel.vector_registers()},
      {"agpr_count", kernel.allocator.extent(File::agpr)},
      {"max_flat_workgroup_size", size ? size->volume() : kernel.most_threads()}};
  std::string text = fmt::format("  - .name: !str {0}\n    .symbol: {0}.kd\n", kernel.name);
  for (const auto& [name, value] : fields) {
    text += fmt::format("    .{}: {}\n", name, value);
  }
  if (size) {
    text += fmt::format("    .reqd_workgroup_size: [{}, {}, {}]\n", size->x, size->y, size->z);
  }
  return text + arguments_of(kernel);
}

}  // namespace

std::string module_text(Gpu gpu, std::span<const KernelState> kernels, bool line_info) {
  std::string text =
      fmt::format("\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n\t.amdhsa_code_object_version 5\n",
                  to_string(gpu));
  std::string metadata = kernels.empty() ? " []\n" : "\n";
  LineTable table;
  for (const KernelState& kernel : kernels) {
    text += code_of(kernel, line_info ? &table : nullptr);
    text += descriptor_of(kernel);
    metadata += metadata_of(kernel);
  }
  return text + fmt::format(
                    "\n\t.amdgpu_metadata\n---\namdhsa.version: [1, "
                    "2]\namdhsa.kernels:{}...\n\t.end_amdgpu_metadata\n",
                    metadata);
}

}  // namespace warpsmith::amdgcn
