// Validates each `.amdhsa_kernel` against its GPU, and against the registers that the code uses.
#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr std::int64_t most_bytes = 0xFFFF'FFFF;

struct FieldRule {
  enum class On : std::uint8_t { all, before_cdna3, from_cdna3, from_gfx90a };

  std::string_view name;
  std::int64_t most = 1;
  On on = On::all;
};

using On = FieldRule::On;

constexpr auto field_rules = std::to_array<FieldRule>({
    {"group_segment_fixed_size", most_bytes},
    {"private_segment_fixed_size", most_bytes},
    {"kernarg_size", most_bytes},
    {"user_sgpr_count", 16},
    {"user_sgpr_private_segment_buffer", 1, On::before_cdna3},
    {"user_sgpr_dispatch_ptr"},
    {"user_sgpr_queue_ptr"},
    {"user_sgpr_kernarg_segment_ptr"},
    {"user_sgpr_dispatch_id"},
    {"user_sgpr_flat_scratch_init", 1, On::before_cdna3},
    {"user_sgpr_kernarg_preload_length", 16, On::from_gfx90a},
    {"user_sgpr_kernarg_preload_offset", 511, On::from_gfx90a},
    {"user_sgpr_private_segment_size"},
    {"uses_dynamic_stack"},
    {"enable_private_segment", 1, On::from_cdna3},
    {"system_sgpr_private_segment_wavefront_offset", 1, On::before_cdna3},
    {"system_sgpr_workgroup_id_x"},
    {"system_sgpr_workgroup_id_y"},
    {"system_sgpr_workgroup_id_z"},
    {"system_sgpr_workgroup_info"},
    {"system_vgpr_workitem_id", 3},
    {"next_free_vgpr", 512},
    {"next_free_sgpr", 102},
    {"accum_offset", 256, On::from_gfx90a},
    {"reserve_vcc"},
    {"reserve_flat_scratch", 1, On::before_cdna3},
    {"reserve_xnack_mask"},
    {"float_round_mode_32", 3},
    {"float_round_mode_16_64", 3},
    {"float_denorm_mode_32", 3},
    {"float_denorm_mode_16_64", 3},
    {"dx10_clamp"},
    {"ieee_mode"},
    {"fp16_overflow"},
    {"tg_split", 1, On::from_gfx90a},
    {"exception_fp_ieee_invalid_op"},
    {"exception_fp_denorm_src"},
    {"exception_fp_ieee_div_zero"},
    {"exception_fp_ieee_overflow"},
    {"exception_fp_ieee_underflow"},
    {"exception_fp_ieee_inexact"},
    {"exception_int_div_zero"},
});

std::int64_t limit_of(const FieldRule& rule, Gpu gpu) {
  if (rule.name == "group_segment_fixed_size") {
    return lds_bytes_of(gpu);
  }
  return rule.name == "next_free_vgpr" && gpu == Gpu::gfx908 ? 256 : rule.most;
}

bool check_fields(const Descriptor& descriptor, Gpu gpu, const Report& report) {
  bool is_valid = true;
  const auto refuse = [&](const Place& place, const std::string& message) {
    report(place.diagnose(FindingKind::descriptor, message));
    is_valid = false;
  };
  for (const auto& [name, field] : descriptor.fields) {
    if (const std::string fault = fault_of_field(name, field.value, gpu); !fault.empty()) {
      refuse(field.place, fault);
    }
  }
  for (const std::string_view name : {"next_free_vgpr", "next_free_sgpr", "accum_offset"}) {
    if (!descriptor.fields.contains(name) && fault_of_field(name, {}, gpu).empty()) {
      refuse(descriptor.place,
             fmt::format("the descriptor of '{}' needs .amdhsa_{}", descriptor.kernel, name));
    }
  }
  const std::optional<std::int64_t> offset = descriptor.value_of("accum_offset");
  const std::optional<std::int64_t> total = descriptor.value_of("next_free_vgpr");
  if (is_valid && offset && total && *offset > std::max<std::int64_t>(*total, 1) + 3) {
    refuse(descriptor.fields.at("accum_offset").place,
           fmt::format("accum_offset is {}, beyond the {} registers of next_free_vgpr", *offset,
                       *total));
  }
  return is_valid;
}

// Returns the field whose limit the registers exceed, or "". From gfx90a on, AGPRs follow the
// VGPRs in one register file.
std::string_view exceeded_field(const Descriptor& descriptor, const Registers& used) {
  const auto exceeds = [&](std::string_view field, std::int64_t start) {
    return start + used.first + used.count > descriptor.value_of(field).value_or(most_bytes);
  };
  if (used.file == File::scalar) {
    return used.first < scalar::flat_scratch && exceeds("next_free_sgpr", 0) ? "next_free_sgpr"
                                                                             : "";
  }
  if (exceeds("next_free_vgpr",
              used.file == File::agpr ? descriptor.value_of("accum_offset").value_or(0) : 0)) {
    return "next_free_vgpr";
  }
  return used.file == File::vgpr && exceeds("accum_offset", 0) ? "accum_offset" : "";
}

std::string remark_on(std::string_view field, const Registers& used, const Descriptor& descriptor) {
  const std::optional<std::int64_t> offset = descriptor.value_of("accum_offset");
  if (field == "accum_offset") {
    return fmt::format(", so v{} is the same register as a0", offset.value());
  }
  return used.file == File::agpr && offset ? ", and AGPRs are numbered from accum_offset" : "";
}

// AMD's own kernels use VGPRs above accum_offset, and those that rounding adds to next_free_vgpr.
bool is_allocated_anyway(const Descriptor& descriptor, const Registers& used, Gpu gpu) {
  const std::int64_t start =
      used.file == File::agpr ? descriptor.value_of("accum_offset").value_or(0) : 0;
  const std::int64_t stated = descriptor.value_of("next_free_vgpr").value_or(most_bytes);
  return used.file != File::scalar &&
         start + used.first + used.count <= allocated_vgprs(stated, gpu);
}

// Each field is reported at the first instruction that exceeds it, once for each severity.
void check_registers(const Program& program, const Descriptor& descriptor, std::size_t first,
                     const Report& report) {
  std::set<std::pair<std::string_view, bool>> reported;
  for (const std::size_t index : steps_from(program, {first})) {
    const Step& step = program.steps[index];
    for (const Access& access : step.match.accesses) {
      const std::string_view name = exceeded_field(descriptor, access.registers);
      const bool is_harmless =
          !name.empty() && is_allocated_anyway(descriptor, access.registers, program.gpu);
      if (name.empty() || !reported.emplace(name, is_harmless).second) {
        continue;
      }
      const Descriptor::Field& field = descriptor.fields.find(name)->second;
      Diagnostic finding = step.place.diagnose(
          FindingKind::descriptor,
          fmt::format("'{}' uses {}, but its .amdhsa_{} at {} is {}{}", descriptor.kernel,
                      to_string(access.registers), name, field.place.describe(), *field.value,
                      remark_on(name, access.registers, descriptor)));
      report(is_harmless ? as_warning(std::move(finding)) : std::move(finding));
    }
  }
}

}  // namespace

std::string fault_of_field(std::string_view name, std::optional<std::int64_t> value, Gpu gpu) {
  const auto* rule = std::ranges::find(field_rules, name, &FieldRule::name);
  if (rule == field_rules.end() || (rule->on == On::from_gfx90a && gpu == Gpu::gfx908)) {
    std::vector<std::string> names(field_rules.size());
    std::ranges::transform(field_rules, names.begin(), &FieldRule::name);
    std::erase(names, name);
    return fmt::format("{} has no field {}{}", to_string(gpu), name, suggestion(name, names));
  }
  if (rule->on == (is_before_cdna3(gpu) ? On::from_cdna3 : On::before_cdna3)) {
    return fmt::format("{} has no field {}, because it sets up scratch memory differently",
                       to_string(gpu), name);
  }
  const std::int64_t most = limit_of(*rule, gpu);
  if (value && (*value < 0 || *value > most)) {
    return fmt::format("{} must be 0 to {} on {}, but is {}", name, most, to_string(gpu), *value);
  }
  if (value && name == "accum_offset" && (*value == 0 || *value % 4 != 0)) {
    return fmt::format("accum_offset must be a positive multiple of 4, but is {}", *value);
  }
  return "";
}

void check_descriptors(const Program& program, const Reports& reports) {
  const Report& report = reports.refused;
  std::set<std::string_view> described;
  for (const Descriptor& descriptor : program.descriptors) {
    const bool is_valid = check_fields(descriptor, program.gpu, report);
    const auto label = program.labels.find(descriptor.kernel);
    if (!described.insert(descriptor.kernel).second) {
      report(descriptor.place.diagnose(
          FindingKind::descriptor,
          fmt::format("'{}' already has a descriptor", descriptor.kernel)));
    } else if (label == program.labels.end()) {
      report(descriptor.place.diagnose(
          FindingKind::descriptor,
          fmt::format("there is no label '{}' for this kernel to start at", descriptor.kernel)));
    } else if (is_valid && label->second < program.steps.size()) {
      check_registers(program, descriptor, label->second, reports.accepted);
    }
  }
}

}  // namespace warpsmith::amdgcn
