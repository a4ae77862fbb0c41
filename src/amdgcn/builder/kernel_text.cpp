// A module's text. Each descriptor and its metadata are written from the same facts.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/builder/state.hpp"

namespace warpsmith::amdgcn {
namespace {

class LineTable {
 public:
  // Returns "" if the location has not changed.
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

std::string symbol_text(const std::string& name) {
  return is_plain_symbol(name) ? name : '"' + name + '"';
}

std::string attributes_of(const Heading& heading) {
  constexpr std::array<std::string_view, 3> linkages = {"", ".globl", ".weak"};
  constexpr std::array<std::string_view, 4> visibilities = {"", ".protected", ".hidden",
                                                            ".internal"};
  std::string text;
  for (const std::string_view word : {visibilities.at(static_cast<std::size_t>(heading.visibility)),
                                      linkages.at(static_cast<std::size_t>(heading.linkage))}) {
    text += word.empty() ? "" : fmt::format("\t{} {}\n", word, symbol_text(heading.name));
  }
  return text;
}

std::string text_of(const std::vector<Line>& lines, LineTable* table) {
  std::string text;
  for (const Line& line : lines) {
    const bool has_place = table != nullptr && line.kind == Line::Kind::step;
    text += has_place ? table->directives_for(line.where) : "";
    text += fmt::format("{}{}\n", line.kind == Line::Kind::label ? "" : "\t", line.text);
  }
  return text;
}

std::string definition_of(const Heading& heading, const std::string& contents) {
  if (heading.kind == SymbolKind::declared) {
    return "\n" + attributes_of(heading) + contents;
  }
  const std::string section =
      fmt::format("\n\t{}{}\n", heading.section == ".text" ? "" : ".section ", heading.section);
  const std::string alignment = fmt::format("\t.p2align {}\n", std::countr_zero(heading.alignment));
  if (heading.name.empty()) {
    return section + alignment + contents;
  }
  return section + attributes_of(heading) + alignment +
         fmt::format("\t.type {0}, @{1}\n{0}:\n{2}\t.size {0}, .-{0}\n", symbol_text(heading.name),
                     heading.kind == SymbolKind::data ? "object" : "function", contents);
}

using Numbers = std::initializer_list<std::pair<std::string_view, std::int64_t>>;

void add(Fields& fields, Numbers numbers) {
  for (const auto& [name, value] : numbers) {
    fields.emplace_back(name, std::to_string(value));
  }
}

Fields overridden(Fields fields, const Fields& overrides) {
  for (const auto& [key, value] : overrides) {
    set_field(fields, key, value);
  }
  std::erase_if(fields, [](const auto& field) { return field.second.empty(); });
  return fields;
}

std::string descriptor_of(const KernelState& kernel) {
  std::string text = fmt::format("\n\t.rodata\n\t.p2align 6\n{}\t.amdhsa_kernel {}\n",
                                 kernel.lds_names.comments("\t"), kernel.heading.name);
  for (const auto& [name, value] : descriptor_fields(kernel)) {
    text += fmt::format("\t\t.amdhsa_{} {}\n", name, value);
  }
  return text + "\t.end_amdhsa_kernel\n";
}

// The `!str` tag stops YAML from reading a name such as `n` or `on` as a boolean.
std::string arguments_of(const KernelState& kernel) {
  std::string text;
  for (const auto* list : {&kernel.arguments, &kernel.hidden_arguments}) {
    for (const KernelArgument& argument : *list) {
      text += fmt::format("\n      - {{{}.offset: {}, .size: {}, .value_kind: {}{}}}",
                          argument.name.empty() ? "" : ".name: !str " + argument.name + ", ",
                          argument.offset, argument.size, argument.value_kind,
                          argument.more.empty() ? "" : ", " + argument.more);
    }
  }
  return text;
}

std::string metadata_of(const KernelState& kernel) {
  std::string text;
  for (const auto& [key, value] : metadata_fields(kernel)) {
    text += fmt::format("  {} {}:{}{}\n", text.empty() ? '-' : ' ', key,
                        value.starts_with('\n') ? "" : " ", value);
  }
  return text;
}

std::string metadata_block(const ModuleState& module, const std::string& kernels) {
  if (kernels.empty() && module.metadata_overrides.empty()) {
    return "";
  }
  std::string text = "\n\t.amdgpu_metadata\n---\n";
  for (const auto& [key, value] : metadata_fields(module)) {
    text += fmt::format("{}: {}\n", key, value);
  }
  return text + fmt::format("amdhsa.kernels:{}\n{}...\n\t.end_amdgpu_metadata\n",
                            kernels.empty() ? " []" : "", kernels);
}

}  // namespace

void set_field(Fields& fields, std::string_view key, std::string_view value) {
  const auto found = std::ranges::find(fields, key, &Fields::value_type::first);
  if (found == fields.end()) {
    fields.emplace_back(key, value);
  } else {
    found->second = value;
  }
}

// The assembler flushes f32 subnormals by default. This keeps them, as compilers do.
Fields descriptor_fields(const KernelState& kernel) {
  constexpr int keeps_subnormals = 3;
  const int axes = kernel.sets_up_flat_scratch() ? 3 : kernel.workgroup_axes;
  Fields fields;
  add(fields, {{"group_segment_fixed_size", kernel.lds_bytes},
               {"kernarg_size", kernel.argument_bytes()},
               {"user_sgpr_kernarg_segment_ptr", 1},
               {"system_sgpr_workgroup_id_y", axes > 1 ? 1 : 0},
               {"system_sgpr_workgroup_id_z", axes > 2 ? 1 : 0},
               {"system_vgpr_workitem_id", kernel.thread_axis()},
               {"next_free_vgpr", kernel.vector_registers()},
               {"next_free_sgpr", kernel.allocator.extent(File::scalar)}});
  if (kernel.gpu != Gpu::gfx908) {
    add(fields, {{"accum_offset", kernel.accum_offset()}});
  }
  add(fields, {{"float_denorm_mode_32", keeps_subnormals}});
  if (kernel.sets_up_flat_scratch()) {
    add(fields, {{"private_segment_fixed_size", kernel.scratch_bytes},
                 {"user_sgpr_flat_scratch_init", 1},
                 {"system_sgpr_private_segment_wavefront_offset", 1}});
  } else if (kernel.scratch_bytes > 0) {
    add(fields,
        {{"private_segment_fixed_size", kernel.scratch_bytes}, {"enable_private_segment", 1}});
  }
  return overridden(fields, kernel.descriptor_overrides);
}

Fields metadata_fields(const KernelState& kernel) {
  const Fields descriptor = descriptor_fields(kernel);
  const auto stated = [&](std::string_view field) {
    const auto found = std::ranges::find(descriptor, field, &Fields::value_type::first);
    return found == descriptor.end() ? 0 : std::stoll(found->second);
  };
  // The extra SGPRs are vcc, the XNACK mask, and the scratch base, which older GPUs may not need.
  const bool has_scratch_base =
      !is_before_cdna3(kernel.gpu) || stated("user_sgpr_flat_scratch_init") != 0;
  std::uint32_t alignment = 8;
  for (const KernelArgument& argument : kernel.arguments) {
    alignment = std::max(alignment, argument.size % 16 == 0 ? 16U : 1U);
  }
  const std::optional<Dim3> size = kernel.workgroup_size;
  Fields fields = {{".name", "!str " + kernel.heading.name},
                   {".symbol", kernel.heading.name + ".kd"}};
  add(fields, {{".kernarg_segment_size", stated("kernarg_size")},
               {".kernarg_segment_align", alignment},
               {".group_segment_fixed_size", stated("group_segment_fixed_size")},
               {".private_segment_fixed_size", stated("private_segment_fixed_size")},
               {".wavefront_size", 64},
               {".sgpr_count", stated("next_free_sgpr") + (has_scratch_base ? 6 : 4)},
               {".vgpr_count", stated("next_free_vgpr")},
               {".agpr_count", kernel.allocator.extent(File::agpr)},
               {".max_flat_workgroup_size", size ? size->volume() : kernel.most_threads()}});
  if (size) {
    set_field(fields, ".reqd_workgroup_size",
              fmt::format("[{}, {}, {}]", size->x, size->y, size->z));
  }
  fields.emplace_back(".args", arguments_of(kernel));
  return overridden(fields, kernel.metadata_overrides);
}

Fields metadata_fields(const ModuleState& module) {
  return overridden(
      {{"amdhsa.version", module.options.code_object_version < 5 ? "[1, 1]" : "[1, 2]"}},
      module.metadata_overrides);
}

std::string module_text(const ModuleState& module) {
  std::string text =
      fmt::format("\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n\t.amdhsa_code_object_version {}\n",
                  module.target, module.options.code_object_version);
  std::string kernels;
  LineTable table;
  for (const auto& item : module.items) {
    if (const auto* data = std::get_if<DataState>(&item)) {
      text += definition_of(data->heading, text_of(data->lines, nullptr));
      continue;
    }
    const auto& code = std::get<KernelState>(item);
    text += definition_of(code.heading,
                          text_of(code.lines, module.options.line_info ? &table : nullptr));
    if (code.is_kernel()) {
      text += descriptor_of(code);
      kernels += metadata_of(code);
    }
  }
  if (module.options.pads_code) {
    text += fmt::format("\n\t.text\n\t.p2align 6\n\t.fill {}, 4, {:#x}\n", padding_words, nop_word);
  }
  return text + metadata_block(module, kernels);
}

}  // namespace warpsmith::amdgcn
