#include "interp/amdgcn/launch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp::gcn {
namespace {

constexpr std::uint64_t packet_bytes = 64;
constexpr std::uint32_t dynamic_stack_bytes = 16 * 1024;
constexpr std::uint64_t max_argument_bytes = std::uint64_t{1} << 20U;

std::uint32_t along(Dim3 size, std::size_t axis) {
  return std::array{size.x, size.y, size.z}.at(axis);
}

// Offsets, remainders and the pointers to runtime services are all 0.
std::uint64_t hidden_value(std::string_view kind, const LaunchConfig& config) {
  if (remove_prefix(kind, "hidden_block_count_")) {
    return along(config.grid, kind[0] - 'x');
  }
  if (remove_prefix(kind, "hidden_group_size_")) {
    return along(config.block, kind[0] - 'x');
  }
  if (kind == "hidden_private_base" || kind == "hidden_shared_base") {
    return window_of(kind == "hidden_shared_base" ? Space::shared : Space::local) >> 32U;
  }
  if (kind == "hidden_grid_dims") {
    return 3;
  }
  return kind == "hidden_dynamic_lds_size" ? config.shared_bytes : 0;
}

}  // namespace

KernelStart::KernelStart(amdgcn::KernelMetadata metadata, const amdgcn::Program& program)
    : metadata_(std::move(metadata)),
      descriptor_(program.descriptors[program.descriptor_of_kernel.at(metadata_.label)]) {
  const auto label = program.labels.find(metadata_.label);
  if (label == program.labels.end()) {
    throw Error(descriptor_.place.diagnose(FindingKind::label, "this kernel has no code"));
  }
  entry_ = static_cast<std::uint32_t>(label->second);
  last_thread_axis_ = std::min(field("system_vgpr_workitem_id"), 2U);
  packs_thread_ids_ = program.gpu != amdgcn::Gpu::gfx908;
  const auto vgprs = static_cast<int>(field("accum_offset", 256));
  // On gfx908 the AGPRs are a register file of their own.
  const std::int64_t total =
      program.gpu == amdgcn::Gpu::gfx908
          ? 512
          : amdgcn::allocated_vgprs(field("next_free_vgpr", 512), program.gpu);
  registers_ = {vgprs, std::max(vgprs, static_cast<int>(total))};
  require_within_limits();
}

void KernelStart::require_within_limits() const {
  const auto require = [&](std::uint64_t bytes, std::uint64_t most, std::string_view what) {
    if (bytes > most) {
      throw Error(descriptor_.place.diagnose(
          FindingKind::limit,
          fmt::format("this kernel asks for {} bytes of {}, but the limit is {}", bytes, what,
                      most)));
    }
  };
  require(field("private_segment_fixed_size"), amdgcn::most_scratch_bytes,
          "scratch memory for each lane");
  require(metadata_.argument_bytes, max_argument_bytes, "arguments");
  for (const amdgcn::KernelMetadata::Argument& argument : metadata_.arguments) {
    require(std::uint64_t{argument.offset} + argument.size, metadata_.argument_bytes, "arguments");
  }
}

std::uint32_t KernelStart::field(std::string_view name, std::uint32_t absent) const {
  return static_cast<std::uint32_t>(descriptor_.value_of(name).value_or(absent));
}

// A scalar load may read up to the end of the arguments' last cache line.
std::uint64_t KernelStart::packet_offset() const {
  return align_up(metadata_.argument_bytes, 64);
}

std::vector<std::uint64_t> KernelStart::parameter_offsets() const {
  std::vector<std::uint64_t> offsets;
  for (const amdgcn::KernelMetadata::Argument& argument : metadata_.arguments) {
    if (!argument.is_hidden()) {
      offsets.push_back(argument.offset);
    }
  }
  offsets.push_back(packet_offset() + (field("user_sgpr_dispatch_ptr") != 0 ? packet_bytes : 0));
  return offsets;
}

void KernelStart::complete(std::vector<std::byte>& parameters, const LaunchConfig& config) const {
  const auto put = [&](std::uint64_t offset, std::size_t size, std::uint64_t value) {
    std::memcpy(parameters.data() + offset, &value, std::min(size, sizeof value));
  };
  for (const amdgcn::KernelMetadata::Argument& argument : metadata_.arguments) {
    if (argument.is_hidden()) {
      put(argument.offset, argument.size, hidden_value(argument.value_kind, config));
    }
  }
  if (field("user_sgpr_dispatch_ptr") == 0) {
    return;
  }
  // The dispatch packet counts the grid in threads.
  const std::uint64_t packet = packet_offset();
  put(packet + 2, 2, 3);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t threads = along(config.block, axis);
    put(packet + 4 + 2 * axis, 2, threads);
    put(packet + 12 + 4 * axis, 4, threads * along(config.grid, axis));
  }
  put(packet + 24, 4, field("private_segment_fixed_size"));
  put(packet + 28, 4, metadata_.lds_bytes + config.shared_bytes);
  put(packet + 40, 8, window_of(Space::param));
}

std::uint32_t KernelStart::initial_mode() const {
  return field("float_round_mode_32") | field("float_round_mode_16_64") << 2U |
         field("float_denorm_mode_32") << 4U | field("float_denorm_mode_16_64", 3) << 6U |
         field("dx10_clamp", 1) << 8U | field("ieee_mode", 1) << 9U | field("fp16_overflow") << 23U;
}

// Sets the initial SGPRs that the descriptor enables. They are packed in this order.
void KernelStart::set_scalars(const Cluster& cluster, const Warp& warp) const {
  Wave& wave = wave_of(warp);
  int next = 0;
  const auto give = [&](std::uint32_t is_enabled, int count, std::uint64_t value) {
    if (is_enabled != 0) {
      wave.set_scalar(next, count, value);
      next += count;
    }
  };
  give(field("user_sgpr_private_segment_buffer"), 2, scratch_base);
  give(field("user_sgpr_private_segment_buffer"), 2, std::uint64_t{adds_lane} << 32U);
  give(field("user_sgpr_dispatch_ptr"), 2, window_of(Space::param) + packet_offset());
  give(field("user_sgpr_queue_ptr"), 2, 0);
  give(field("user_sgpr_kernarg_segment_ptr"), 2, window_of(Space::param));
  give(field("user_sgpr_dispatch_id"), 2, 0);
  give(field("user_sgpr_flat_scratch_init"), 2, 0);
  give(field("user_sgpr_private_segment_size"), 1, field("private_segment_fixed_size"));
  const std::vector<std::byte>& parameters = cluster.grid.parameters;
  for (std::size_t i = 0; i < field("user_sgpr_kernarg_preload_length"); ++i) {
    const std::size_t at = 4 * (i + field("user_sgpr_kernarg_preload_offset"));
    std::uint32_t word = 0;
    if (at < parameters.size()) {
      std::memcpy(&word, &parameters[at], sizeof word);
    }
    give(1, 1, word);
  }
  next = static_cast<int>(field("user_sgpr_count", next));
  const Dim3 block = cluster.place(warp.block, 0).block();
  give(field("system_sgpr_workgroup_id_x", 1), 1, block.x);
  give(field("system_sgpr_workgroup_id_y"), 1, block.y);
  give(field("system_sgpr_workgroup_id_z"), 1, block.z);
  give(field("system_sgpr_workgroup_info"), 1,
       (warp.index == 0 ? 1U << 31U : 0) | cluster.blocks[warp.block].warps.size());
  give(field("system_sgpr_private_segment_wavefront_offset"), 1, 0);
}

void KernelStart::set_thread_ids(Wave& wave, unsigned lane, Dim3 id) const {
  wave.vectors[0][lane] = id.x;
  for (std::uint32_t axis = 1; axis <= last_thread_axis_; ++axis) {
    if (packs_thread_ids_) {
      wave.vectors[0][lane] |= along(id, axis) << (10 * axis);
    } else {
      wave.vectors[axis][lane] = along(id, axis);
    }
  }
}

void KernelStart::start(Cluster& cluster, Warp& warp) const {
  warp.alive = 1;
  warp.next_step[0] = entry_;
  warp.registers.resize(1);  // Only the sink is needed, for a barrier's result.
  warp.state = std::make_unique<Wave>();
  Wave& wave = wave_of(warp);
  wave.mode = initial_mode();
  wave.scalars.fill(unset_register);
  VectorRegister unset;
  unset.fill(unset_register);
  wave.vectors.resize(registers_.total, unset);
  set_scalars(cluster, warp);

  const Dim3 size = cluster.grid.launch.config.block;
  const std::uint64_t first = std::uint64_t{warp.index} * wave_size;
  wave.set_scalar(amdgcn::scalar::exec, 2, low_bits(static_cast<unsigned>(size.volume() - first)));
  const std::uint32_t scratch_bytes =
      field("private_segment_fixed_size") + field("uses_dynamic_stack") * dynamic_stack_bytes;
  // Every lane gets scratch memory, because a function may also spill lanes that have no thread.
  for (unsigned lane = 0; lane < wave_size; ++lane) {
    set_thread_ids(wave, lane, unflatten(first + lane, size));
    if (scratch_bytes > 0) {
      warp.stack(lane).bytes.resize(scratch_bytes, std::byte{0xFF});
    }
  }
}

}  // namespace warpsmith::interp::gcn
