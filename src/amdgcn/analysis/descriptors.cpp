// Holds each `.amdhsa_kernel` to its GPU, and to the registers that the kernel's code uses.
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
  enum class On : std::uint8_t { all, gfx90a, later };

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
    {"user_sgpr_private_segment_buffer", 1, On::gfx90a},
    {"user_sgpr_dispatch_ptr"},
    {"user_sgpr_queue_ptr"},
    {"user_sgpr_kernarg_segment_ptr"},
    {"user_sgpr_dispatch_id"},
    {"user_sgpr_flat_scratch_init", 1, On::gfx90a},
    {"user_sgpr_kernarg_preload_length", 16},
    {"user_sgpr_kernarg_preload_offset", 511},
    {"user_sgpr_private_segment_size"},
    {"uses_dynamic_stack"},
    {"enable_private_segment", 1, On::later},
    {"system_sgpr_private_segment_wavefront_offset", 1, On::gfx90a},
    {"system_sgpr_workgroup_id_x"},
    {"system_sgpr_workgroup_id_y"},
    {"system_sgpr_workgroup_id_z"},
    {"system_sgpr_workgroup_info"},
    {"system_vgpr_workitem_id", 3},
    {"next_free_vgpr", 512},
    {"next_free_sgpr", 102},
    {"accum_offset", 256},
    {"reserve_vcc"},
    {"reserve_flat_scratch", 1, On::gfx90a},
    {"reserve_xnack_mask"},
    {"float_round_mode_32", 3},
    {"float_round_mode_16_64", 3},
    {"float_denorm_mode_32", 3},
    {"float_denorm_mode_16_64", 3},
    {"dx10_clamp"},
    {"ieee_mode"},
    {"fp16_overflow"},
    {"tg_split"},
    {"exception_fp_ieee_invalid_op"},
    {"exception_fp_denorm_src"},
    {"exception_fp_ieee_div_zero"},
    {"exception_fp_ieee_overflow"},
    {"exception_fp_ieee_underflow"},
    {"exception_fp_ieee_inexact"},
    {"exception_int_div_zero"},
});

bool check_fields(const Descriptor& descriptor, Gpu gpu, const Report& report) {
  bool is_sound = true;
  const auto refuse = [&](const Place& place, const std::string& message) {
    report(place.diagnose(FindingKind::descriptor, message));
    is_sound = false;
  };
  for (const auto& [name, field] : descriptor.fields) {
    if (const std::string fault = fault_of_field(name, field.value, gpu); !fault.empty()) {
      refuse(field.place, fault);
    }
  }
  for (const std::string_view name : {"next_free_vgpr", "next_free_sgpr", "accum_offset"}) {
    if (!descriptor.fields.contains(name)) {
      refuse(descriptor.place,
             fmt::format("the descriptor of '{}' needs .amdhsa_{}", descriptor.kernel, name));
    }
  }
  const std::optional<std::int64_t> offset = descriptor.value_of("accum_offset");
  const std::optional<std::int64_t> total = descriptor.value_of("next_free_vgpr");
  if (is_sound && offset && total && *offset > std::max<std::int64_t>(*total, 1) + 3) {
    refuse(descriptor.fields.at("accum_offset").place,
           fmt::format("accum_offset is {}, beyond the {} registers of next_free_vgpr", *offset,
                       *total));
  }
  return is_sound;
}

// The field that leaves the registers out, or nothing. AGPRs follow the VGPRs in one file.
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

std::vector<std::size_t> steps_from(const Program& program, std::size_t first) {
  std::set<std::size_t> reached;
  std::vector<std::size_t> open = {first};
  while (!open.empty()) {
    const std::size_t index = open.back();
    open.pop_back();
    if (reached.insert(index).second) {
      std::ranges::copy(program.steps[index].successors, std::back_inserter(open));
    }
  }
  return {reached.begin(), reached.end()};
}

// Each field is reported once, at the first instruction that exceeds it.
void check_registers(const Program& program, const Descriptor& descriptor, std::size_t first,
                     const Report& report) {
  std::set<std::string_view> reported = {""};
  for (const std::size_t index : steps_from(program, first)) {
    const Step& step = program.steps[index];
    for (const Access& access : step.match.accesses) {
      const std::string_view name = exceeded_field(descriptor, access.registers);
      if (!reported.insert(name).second) {
        continue;
      }
      const Descriptor::Field& field = descriptor.fields.find(name)->second;
      report(step.place.diagnose(
          FindingKind::descriptor,
          fmt::format("'{}' uses {}, but its .amdhsa_{} at {} is {}{}", descriptor.kernel,
                      to_string(access.registers), name, field.place.describe(), *field.value,
                      access.registers.file == File::agpr ? ", and AGPRs count from accum_offset on"
                                                          : "")));
    }
  }
}

}  // namespace

std::string fault_of_field(std::string_view name, std::optional<std::int64_t> value, Gpu gpu) {
  const auto* rule = std::ranges::find(field_rules, name, &FieldRule::name);
  if (rule == field_rules.end()) {
    std::vector<std::string> names(field_rules.size());
    std::ranges::transform(field_rules, names.begin(), &FieldRule::name);
    return fmt::format("{} has no field {}{}", to_string(gpu), name, suggestion(name, names));
  }
  if (rule->on != On::all && (rule->on == On::gfx90a) != (gpu == Gpu::gfx90a)) {
    return fmt::format("{} has no field {}, because it sets up scratch memory otherwise",
                       to_string(gpu), name);
  }
  const std::int64_t most = name == "group_segment_fixed_size" ? lds_bytes_of(gpu) : rule->most;
  if (value && (*value < 0 || *value > most)) {
    return fmt::format("{} must be 0 to {} on {}, but is {}", name, most, to_string(gpu), *value);
  }
  if (value && name == "accum_offset" && (*value == 0 || *value % 4 != 0)) {
    return fmt::format("accum_offset must be a multiple of 4 from 4 on, but is {}", *value);
  }
  return "";
}

void check_descriptors(const Program& program, const Report& report) {
  std::set<std::string_view> described;
  for (const Descriptor& descriptor : program.descriptors) {
    const bool is_sound = check_fields(descriptor, program.gpu, report);
    const auto label = program.labels.find(descriptor.kernel);
    if (!described.insert(descriptor.kernel).second) {
      report(descriptor.place.diagnose(
          FindingKind::descriptor,
          fmt::format("'{}' has a descriptor already", descriptor.kernel)));
    } else if (label == program.labels.end()) {
      report(descriptor.place.diagnose(
          FindingKind::descriptor,
          fmt::format("there is no label '{}' for this kernel to start at", descriptor.kernel)));
    } else if (is_sound && label->second < program.steps.size()) {
      check_registers(program, descriptor, label->second, report);
    }
  }
}

}  // namespace warpsmith::amdgcn
