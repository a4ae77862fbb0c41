#include "amdgcn/analysis/inputs.hpp"

#include <array>
#include <span>

#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

struct Input {
  std::string_view field;
  std::string_view name;
  int count;
};

// These are in the order that the hardware packs them. The last has as many registers as its field
// says.
constexpr auto user_inputs =
    std::to_array<Input>({{"user_sgpr_private_segment_buffer", "scratch_buffer", 4},
                          {"user_sgpr_dispatch_ptr", "dispatch_packet", 2},
                          {"user_sgpr_queue_ptr", "queue", 2},
                          {"user_sgpr_kernarg_segment_ptr", "arguments", 2},
                          {"user_sgpr_dispatch_id", "dispatch_id", 2},
                          {"user_sgpr_flat_scratch_init", "scratch_base", 2},
                          {"user_sgpr_private_segment_size", "scratch_size", 1},
                          {"user_sgpr_kernarg_preload_length", "preloaded", 1}});

constexpr auto system_inputs =
    std::to_array<Input>({{"system_sgpr_workgroup_id_x", "workgroup_x", 1},
                          {"system_sgpr_workgroup_id_y", "workgroup_y", 1},
                          {"system_sgpr_workgroup_id_z", "workgroup_z", 1},
                          {"system_sgpr_workgroup_info", "workgroup_info", 1},
                          {"system_sgpr_private_segment_wavefront_offset", "scratch_offset", 1}});

std::int64_t stated_value(const Descriptor& descriptor, std::string_view field) {
  return descriptor.value_of(field).value_or(usual_value(field));
}

}  // namespace

std::int64_t usual_value(std::string_view field) {
  constexpr std::array<std::string_view, 5> set = {"system_sgpr_workgroup_id_x", "reserve_vcc",
                                                   "reserve_flat_scratch", "dx10_clamp",
                                                   "ieee_mode"};
  if (field == "float_denorm_mode_16_64") {
    return 3;
  }
  return contains(set, field) ? 1 : 0;
}

std::int64_t implied_user_sgprs(const Descriptor& descriptor) {
  std::int64_t count = 0;
  for (const Input& input : user_inputs) {
    count += input.count * stated_value(descriptor, input.field);
  }
  return count;
}

std::vector<std::pair<std::string_view, Registers>> inputs_of(const Descriptor& descriptor,
                                                              Gpu gpu) {
  std::vector<std::pair<std::string_view, Registers>> inputs;
  const auto pack = [&](std::span<const Input> table, int next) {
    for (const Input& input : table) {
      if (const auto count =
              static_cast<int>(input.count * stated_value(descriptor, input.field))) {
        inputs.emplace_back(input.name, Registers{File::scalar, next, count});
        next += count;
      }
    }
  };
  pack(user_inputs, 0);
  pack(system_inputs,
       static_cast<int>(
           descriptor.value_of("user_sgpr_count").value_or(implied_user_sgprs(descriptor))));
  // Only gfx908 gives each axis a VGPR of its own.
  const auto last_axis = static_cast<int>(stated_value(descriptor, "system_vgpr_workitem_id"));
  inputs.emplace_back("thread_ids",
                      Registers{File::vgpr, 0, gpu == Gpu::gfx908 ? last_axis + 1 : 1});
  return inputs;
}

}  // namespace warpsmith::amdgcn
