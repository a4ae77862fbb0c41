// A kernel's instructions, arguments and registers.
#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "amdgcn/analysis/program.hpp"
#include "amdgcn/builder/state.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "support/bits.hpp"

namespace warpsmith::amdgcn {
namespace {

std::uint32_t new_owner() {
  static std::atomic<std::uint32_t> last = 0;
  return ++last;
}

std::uint32_t declare(KernelState& kernel, std::string_view name, std::uint32_t size,
                      bool is_pointer, Location where) {
  require_name(name, where);
  if (std::ranges::count(kernel.arguments, name, &KernelArgument::name) > 0) {
    throw Error("name", fmt::format("the kernel has an argument '{}' already", name), where);
  }
  if (size == 0) {
    throw Error("operand", "an argument cannot be a predicate, which has no size", where);
  }
  const auto offset = static_cast<std::uint32_t>(align_up(kernel.argument_bytes(), size));
  kernel.arguments.push_back({std::string(name), offset, size, is_pointer});
  return offset;
}

Gprs load(Builder& k, std::uint32_t offset, int words, std::string_view name, Location where) {
  const Gprs value = k.sgprs(words, name, where);
  k << (words == 1 ? s_load_dword : s_load_dwordx2)(value, k.arguments(), offset, {}, where);
  return value;
}

}  // namespace

void require_name(std::string_view name, Location where) {
  const auto is_allowed = [](char c) {
    return is_name_character(c) && c != '.' && c != '$';
  };
  if (name.empty() || is_digit(name[0]) || !std::ranges::all_of(name, is_allowed)) {
    throw Error("name", fmt::format("'{}' is not a name as C has them", name), where);
  }
}

KernelState::KernelState(Gpu gpu, std::string name, Location where)
    : gpu(gpu),
      name(std::move(name)),
      where(where),
      owner(new_owner()),
      allocator(owner),
      argument_pointer(allocator.allocate(File::scalar, 2, "arguments()", where)),
      workgroup_ids{allocator.allocate(File::scalar, 1, "workgroup_id(0)", where),
                    allocator.allocate(File::scalar, 1, "workgroup_id(1)", where),
                    allocator.allocate(File::scalar, 1, "workgroup_id(2)", where)},
      thread_ids(allocator.allocate(File::vgpr, 1, "thread_ids()", where)) {}

KernelLabel& KernelState::label_of(Label label, Location where) {
  if (label.id.owner != owner) {
    throw Error("label", "this label was not made by this kernel's builder", where);
  }
  return labels.at(label.id.index);
}

std::uint32_t KernelState::argument_bytes() const {
  return arguments.empty() ? 0 : arguments.back().offset + arguments.back().size;
}

int KernelState::accum_offset() const {
  return static_cast<int>(align_up(allocator.extent(File::vgpr), 4));
}

int KernelState::vector_registers() const {
  const int agprs = allocator.extent(File::agpr);
  return agprs > 0 ? accum_offset() + agprs : allocator.extent(File::vgpr);
}

// Each of a compute unit's four SIMDs has 512 registers for a lane, which it gives out in eights.
std::uint64_t KernelState::most_threads() const {
  const std::uint64_t waves_on_a_simd = 512 / align_up(vector_registers(), 8);
  return std::min<std::uint64_t>(waves_on_a_simd * 4 * 64, 1024);
}

std::string_view Builder::target() const {
  return to_string(state_.gpu);
}

Builder& Builder::operator<<(const Call& call) {
  state_.lines.push_back({checked_text(call, state_), call.where});
  for (const Value& operand : call.operands) {
    if (operand.kind == Value::Kind::label) {
      state_.label_of(operand.label, call.where).is_used = true;
    }
  }
  return *this;
}

void Builder::workgroup_size(Dim3 threads, Location where) {
  if (threads.volume() < 1 || threads.volume() > 1024 ||
      std::max({threads.x, threads.y, threads.z}) > 1024) {
    throw Error("launch",
                fmt::format("a workgroup has 1 to 1024 threads, not {}", to_string(threads)),
                where);
  }
  state_.workgroup_size = threads;
}

std::uint32_t Builder::lds(std::uint32_t bytes, std::uint32_t alignment, Location where) {
  if (!std::has_single_bit(alignment)) {
    throw Error("operand", fmt::format("an alignment is a power of two, not {}", alignment), where);
  }
  const std::uint64_t offset = align_up(state_.lds_bytes, alignment);
  if (offset + bytes > lds_bytes_of(state_.gpu)) {
    throw Error("limit",
                fmt::format("this would take LDS to {} bytes, and {} has {}", offset + bytes,
                            target(), lds_bytes_of(state_.gpu)),
                where);
  }
  state_.lds_bytes = static_cast<std::uint32_t>(offset + bytes);
  return static_cast<std::uint32_t>(offset);
}

std::uint32_t Builder::pointer(std::string_view name, Location where) {
  return declare(state_, name, size_of(u64), true, where);
}

std::uint32_t Builder::argument(Type type, std::string_view name, Location where) {
  return declare(state_, name, size_of(type), false, where);
}

Gprs Builder::load_pointer(std::string_view name, Location where) {
  return load(*this, pointer(name, where), 2, name, where);
}

Gprs Builder::load_argument(Type type, std::string_view name, Location where) {
  if (size_of(type) != 4 && size_of(type) != 8) {
    throw Error("operand",
                fmt::format("a scalar load reads 4 or 8 bytes, so declare a {} with argument()",
                            to_string(type)),
                where);
  }
  return load(*this, argument(type, name, where), size_of(type) / 4, name, where);
}

Gprs Builder::arguments() const {
  return state_.argument_pointer;
}

// The hardware packs those that are enabled, so each needs the ones before it.
Gprs Builder::workgroup_id(int axis, Location where) {
  if (axis < 0 || axis > 2) {
    throw Error("operand", fmt::format("an axis is 0, 1 or 2, not {}", axis), where);
  }
  state_.workgroup_axes = std::max(state_.workgroup_axes, axis + 1);
  return state_.workgroup_ids.at(axis);
}

Gprs Builder::thread_ids() const {
  return state_.thread_ids;
}

Gprs Builder::sgprs(int count, std::string_view name, Location where) {
  return state_.allocator.allocate(File::scalar, count, name, where);
}

Gprs Builder::vgprs(int count, std::string_view name, Location where) {
  return state_.allocator.allocate(File::vgpr, count, name, where);
}

Gprs Builder::agprs(int count, std::string_view name, Location where) {
  return state_.allocator.allocate(File::agpr, count, name, where);
}

Gprs Builder::pin(File file, int first, int count, std::string_view name, Location where) {
  return state_.allocator.pin({file, first, count}, name, where);
}

void Builder::release(Gprs registers, Location where) {
  state_.allocator.release(registers, where);
}

void Builder::scope(const Body& body) {
  const std::uint32_t mark = state_.allocator.mark();
  body();
  state_.allocator.release_from(mark);
}

}  // namespace warpsmith::amdgcn
