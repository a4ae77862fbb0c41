// The instructions and the registers of a kernel or a function.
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

}  // namespace

bool is_plain_symbol(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_character);
}

bool is_c_name(std::string_view name) {
  return is_plain_symbol(name) && name.find_first_of(".$") == std::string_view::npos;
}

void require_name(std::string_view name, Location where) {
  if (!is_c_name(name)) {
    throw Error(FindingKind::name, fmt::format("'{}' is not a valid C identifier", name), where);
  }
}

void require_alignment(std::uint32_t alignment, Location where) {
  if (!std::has_single_bit(alignment)) {
    throw Error(FindingKind::operand,
                fmt::format("an alignment must be a power of two, not {}", alignment), where);
  }
}

void require_one_line(std::string_view text, Location where) {
  if (std::ranges::any_of(text, is_line_break)) {
    throw Error(FindingKind::syntax, "this text must have no line break", where);
  }
}

KernelState::KernelState(Gpu gpu, Heading heading, Location where)
    : gpu(gpu), heading(std::move(heading)), where(where), owner(new_owner()), allocator(owner) {
  if (is_kernel()) {
    argument_pointer = allocator.allocate(File::scalar, 2, "arguments()", where);
    for (std::size_t axis = 0; axis < workgroup_ids.size(); ++axis) {
      workgroup_ids.at(axis) =
          allocator.allocate(File::scalar, 1, fmt::format("workgroup_id({})", axis), where);
    }
    thread_ids = allocator.allocate(File::vgpr, 1, "thread_ids()", where);
    has_inputs = true;
  }
}

void KernelState::require_kernel(std::string_view what, Location where) const {
  if (!is_kernel()) {
    throw Error(FindingKind::launch,
                fmt::format("only a kernel has {}, and this is a function", what), where);
  }
}

KernelLabel& KernelState::label_of(Label label, Location where) {
  if (label.id.owner != owner) {
    throw Error(FindingKind::label, "this label was not made by this kernel's builder", where);
  }
  return labels.at(label.id.index);
}

int KernelState::thread_axis() const {
  const Dim3 size = workgroup_size.value_or(Dim3{2, 2, 2});
  if (size.z > 1) {
    return 2;
  }
  return size.y > 1 ? 1 : 0;
}

int KernelState::accum_offset() const {
  return static_cast<int>(align_up(allocator.extent(File::vgpr), 4));
}

int KernelState::vector_registers() const {
  const int agprs = allocator.extent(File::agpr);
  if (gpu == Gpu::gfx908) {
    return std::max(agprs, allocator.extent(File::vgpr));
  }
  return agprs > 0 ? accum_offset() + agprs : allocator.extent(File::vgpr);
}

// Each of a compute unit's four SIMDs has 512 registers per lane, allocated in blocks of eight.
// On gfx908 both numbers are half of that, for each of its two register files.
std::uint64_t KernelState::most_threads() const {
  const int scale = gpu == Gpu::gfx908 ? 2 : 1;
  const std::uint64_t waves_on_a_simd = 512 / align_up(scale * vector_registers(), 8);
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
  if (names_a_label(call.mnemonic) && call.operands.back().kind == Value::Kind::text &&
      is_plain_symbol(call.operands.back().text)) {
    state_.named_branches.push_back({call.operands.back().text, call.where});
  }
  return *this;
}

void Builder::data(const Data& data, Location where) {
  state_.lines.push_back(line_of(data, where));
}

void Builder::align(std::uint32_t bytes, Location where) {
  require_alignment(bytes, where);
  state_.lines.push_back(
      {fmt::format(".p2align {}", std::countr_zero(bytes)), where, Line::Kind::directive});
}

// s_getpc returns the address of the next instruction. The two literals are 4 and 12 bytes past it.
Gprs Builder::load_address(std::string_view name, Location where) {
  // `printf` asks for the string that it has just added.
  const bool is_format = !state_.strings.empty() && state_.strings.back().first == name;
  const bool is_known = is_format || module_.symbols.contains(name) || name == state_.heading.name;
  if (!is_known || !is_plain_symbol(name)) {
    throw Error(
        FindingKind::name,
        fmt::format("no function or data named '{}' has been defined before this line", name),
        where);
  }
  for (std::size_t i = 0; i < module_.items.size() && !is_format; ++i) {
    const auto* callee = std::get_if<KernelState>(&module_.items[i]);
    if (callee != nullptr && callee->heading.name == name) {
      for (const File file : {File::scalar, File::vgpr, File::agpr}) {
        state_.allocator.reach(file, callee->allocator.extent(file));
      }
    }
  }
  const Gprs address = sgprs(2, name, where);
  const std::string low = fmt::format("{}@rel32@lo+4", name);
  const std::string high = fmt::format("{}@rel32@hi+12", name);
  *this << s_getpc_b64(address, {}, where);
  *this << s_add_u32(address[0], address[0], Value(low.c_str()), {}, where);
  *this << s_addc_u32(address[1], address[1], Value(high.c_str()), {}, where);
  return address;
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
