// What a kernel is launched with: its memory, its arguments and its first registers.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/analysis/program.hpp"
#include "amdgcn/builder/state.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// The size and layout of the hidden arguments in code object versions 5 and 6.
constexpr std::uint32_t hidden_bytes = 256;
constexpr auto hidden_layout = std::to_array<HiddenArgument>(
    {{"block_count_x", 0, 4},       {"block_count_y", 4, 4},      {"block_count_z", 8, 4},
     {"group_size_x", 12, 2},       {"group_size_y", 14, 2},      {"group_size_z", 16, 2},
     {"remainder_x", 18, 2},        {"remainder_y", 20, 2},       {"remainder_z", 22, 2},
     {"global_offset_x", 40, 8},    {"global_offset_y", 48, 8},   {"global_offset_z", 56, 8},
     {"grid_dims", 64, 2},          {"printf_buffer", 72, 8},     {"hostcall_buffer", 80, 8},
     {"multigrid_sync_arg", 88, 8}, {"heap_v1", 96, 8},           {"default_queue", 104, 8},
     {"completion_action", 112, 8}, {"dynamic_lds_size", 120, 4}, {"private_base", 192, 4},
     {"shared_base", 196, 4},       {"queue_ptr", 200, 8}});

std::uint32_t end_of_arguments(const KernelState& kernel) {
  std::uint32_t end = 0;
  for (const KernelArgument& argument : kernel.arguments) {
    end = std::max(end, argument.offset + argument.size);
  }
  return end;
}

void require_inputs(const KernelState& kernel, Location where) {
  kernel.require_kernel("inputs", where);
  if (!kernel.has_inputs) {
    throw Error(FindingKind::registers, "this input is asked for after release_inputs()", where);
  }
}

}  // namespace

std::optional<HiddenArgument> hidden_argument_named(std::string_view kind) {
  const auto* found = std::ranges::find(hidden_layout, kind, &HiddenArgument::kind);
  return found == hidden_layout.end() ? std::nullopt : std::optional(*found);
}

// The largest power of two that divides a size is enough for any type of that size.
std::uint32_t next_argument_offset(const KernelState& kernel, std::uint32_t size) {
  const std::uint32_t alignment = 1U << std::countr_zero(size | 16U);
  return static_cast<std::uint32_t>(align_up(end_of_arguments(kernel), alignment));
}

bool moves_inputs(std::string_view field) {
  return field.starts_with("user_sgpr_") || field.starts_with("system_sgpr_");
}

std::uint32_t KernelState::hidden_start() const {
  return static_cast<std::uint32_t>(align_up(end_of_arguments(*this), 8));
}

std::uint32_t KernelState::argument_bytes() const {
  return hidden_arguments.empty() ? end_of_arguments(*this) : hidden_start() + hidden_bytes;
}

void Builder::workgroup_size(Dim3 threads, Location where) {
  state_.require_kernel("a workgroup size", where);
  if (threads.volume() < 1 || threads.volume() > 1024 ||
      std::max({threads.x, threads.y, threads.z}) > 1024) {
    throw Error(FindingKind::launch,
                fmt::format("a workgroup has 1 to 1024 threads, not {}", to_string(threads)),
                where);
  }
  state_.workgroup_size = threads;
  signature().block = threads;
}

std::uint32_t Builder::lds(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                           int count, Location where) {
  state_.require_kernel("LDS of its own", where);
  require_alignment(alignment, where);
  const std::uint64_t offset = align_up(state_.lds_bytes, alignment);
  if (offset + bytes > lds_bytes_of(state_.gpu)) {
    throw Error(FindingKind::limit,
                fmt::format("this would take LDS to {} bytes, and {} has {}", offset + bytes,
                            target(), lds_bytes_of(state_.gpu)),
                where);
  }
  state_.lds_names.claim(name, static_cast<std::uint32_t>(offset), bytes, count, where);
  state_.lds_bytes = static_cast<std::uint32_t>(offset + bytes);
  return static_cast<std::uint32_t>(offset);
}

std::uint32_t Builder::scratch(std::uint32_t bytes, std::uint32_t alignment, Location where) {
  state_.require_kernel("scratch memory of its own", where);
  require_alignment(alignment, where);
  const std::uint64_t offset = align_up(state_.scratch_bytes, alignment);
  if (offset + bytes > most_scratch_bytes) {
    throw Error(FindingKind::limit,
                fmt::format("this would take scratch memory to {} bytes, and a thread has {}",
                            offset + bytes, most_scratch_bytes),
                where);
  }
  state_.scratch_bytes = static_cast<std::uint32_t>(offset + bytes);
  return static_cast<std::uint32_t>(offset);
}

std::uint32_t Builder::argument(const Argument& argument, Location where) {
  state_.require_kernel("arguments", where);
  require_name(argument.value_kind, where);
  require_one_line(argument.more, where);
  if (!argument.name.empty()) {
    require_name(argument.name, where);
    if (std::ranges::count(state_.arguments, argument.name, &KernelArgument::name) > 0) {
      throw Error(FindingKind::name,
                  fmt::format("the kernel has an argument '{}' already", argument.name), where);
    }
  }
  if (!state_.hidden_arguments.empty()) {
    throw Error(FindingKind::operand, "the hidden arguments come last, so declare this before them",
                where);
  }
  const std::uint32_t offset =
      argument.offset.value_or(next_argument_offset(state_, argument.size));
  state_.arguments.push_back({std::string(argument.name), offset, argument.size,
                              std::string(argument.value_kind), std::string(argument.more)});
  return offset;
}

std::uint32_t Builder::hidden_argument(std::string_view kind, Location where) {
  state_.require_kernel("arguments", where);
  if (module_.options.code_object_version < 5) {
    throw Error(FindingKind::operand,
                "hidden_argument() needs code object version 5; use argument()", where);
  }
  const std::optional<HiddenArgument> hidden = hidden_argument_named(kind);
  if (!hidden) {
    std::vector<std::string> kinds(hidden_layout.size());
    std::ranges::transform(hidden_layout, kinds.begin(), &HiddenArgument::kind);
    throw Error(FindingKind::name,
                fmt::format("a hidden argument is {}, not '{}'", one_of(kinds), kind), where);
  }
  const std::uint32_t offset = state_.hidden_start() + hidden->offset;
  if (std::ranges::count(state_.hidden_arguments, offset, &KernelArgument::offset) == 0) {
    state_.hidden_arguments.push_back(
        {"", offset, hidden->size, fmt::format("hidden_{}", kind), ""});
  }
  return offset;
}

Gprs Builder::arguments(Location where) const {
  require_inputs(state_, where);
  return state_.argument_pointer;
}

// The hardware packs the enabled ids into consecutive SGPRs, so each axis also enables those before
// it.
Gprs Builder::workgroup_id(int axis, Location where) {
  require_inputs(state_, where);
  if (axis < 0 || axis > 2) {
    throw Error(FindingKind::operand, fmt::format("an axis is 0, 1 or 2, not {}", axis), where);
  }
  state_.workgroup_axes = std::max(state_.workgroup_axes, axis + 1);
  return state_.workgroup_ids.at(axis);
}

Gprs Builder::thread_ids(Location where) const {
  require_inputs(state_, where);
  state_.uses_thread_ids = true;
  return state_.thread_ids;
}

void Builder::release_inputs() {
  if (std::exchange(state_.has_inputs, false)) {
    state_.allocator.forget(state_.argument_pointer);
    state_.allocator.forget(state_.thread_ids);
    std::ranges::for_each(state_.workgroup_ids, [&](Gprs id) { state_.allocator.forget(id); });
  }
}

void Builder::descriptor(std::string_view field, std::int64_t value, Location where) {
  state_.require_kernel("a descriptor", where);
  if (const std::string fault = fault_of_field(field, value, state_.gpu); !fault.empty()) {
    throw Error(FindingKind::descriptor, fault, where);
  }
  if (moves_inputs(field) && state_.has_inputs) {
    throw Error(FindingKind::descriptor,
                fmt::format("{} decides where the inputs are; call release_inputs() first", field),
                where);
  }
  set_field(state_.descriptor_overrides, field, std::to_string(value));
}

void Builder::metadata(std::string_view key, std::string_view yaml, Location where) {
  state_.require_kernel("metadata", where);
  require_one_line(key, where);
  require_one_line(yaml, where);
  set_field(state_.metadata_overrides, key, yaml);
}

}  // namespace warpsmith::amdgcn
