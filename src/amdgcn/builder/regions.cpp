#include "amdgcn/builder/regions.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace warpsmith::amdgcn {

OpenRegion::OpenRegion(KernelState& kernel, const Region& region)
    : kernel_(kernel), depth_(kernel.regions.size()) {
  kernel.regions.push_back(region);
}

OpenRegion::~OpenRegion() {
  kernel_.regions.pop_back();
}

LoopCode::LoopCode(Builder& k, KernelState& kernel, const std::string& name, Location where)
    : k(k),
      kernel_(kernel),
      where_(where),
      start_(kernel.lines.size()),
      top_(k.label(name, where)),
      region_(kernel,
              {Region::Kind::loop, k.label("end_" + name, where), kernel.allocator.reserve()}) {
  k.bind(top_, where);
}

void LoopCode::leave_unless(Gprs condition) {
  const bool is_masked = !is_scc(condition, where_);
  if (is_masked) {
    keep_lanes(condition);
  }
  k << (is_masked ? s_cbranch_execz : s_cbranch_scc0)(region_.get().end, {}, where_);
}

void LoopCode::repeat() {
  k << s_branch(top_, {}, where_);
  finish();
}

void LoopCode::repeat_if(Gprs condition) {
  const bool is_masked = !is_scc(condition, where_);
  if (is_masked) {
    keep_lanes(condition);
  }
  k << (is_masked ? s_cbranch_execnz : s_cbranch_scc1)(top_, {}, where_);
  finish();
}

void LoopCode::keep_lanes(Gprs mask) {
  let_lanes_leave(kernel_, region_.get(), where_);
  k << s_and_b64(exec, exec, mask, {}, where_);
}

// Only now is it known whether exec has to be saved before the loop.
void LoopCode::finish() {
  k.bind(region_.get().end, where_);
  if (const std::optional<Gprs> saved = region_.get().saved_exec) {
    emit_at(kernel_, start_, [&] { k << s_mov_b64(*saved, exec, {}, where_); });
    k << s_mov_b64(exec, *saved, {}, where_);
  }
}

bool is_scc(Gprs condition, Location where) {
  const bool is_flag = registers_of(condition) == registers_of(scc);
  if (!is_flag && (condition.file != File::scalar || condition.count != 2)) {
    throw Error(FindingKind::operand,
                fmt::format("a condition must be scc, vcc or two SGPRs, not {}",
                            to_string(registers_of(condition))),
                where);
  }
  return is_flag;
}

void emit_at(KernelState& kernel, std::size_t position, const Builder::Body& code) {
  const std::ptrdiff_t old_size = std::ssize(kernel.lines);
  code();
  const auto first = kernel.lines.begin();
  std::rotate(first + static_cast<std::ptrdiff_t>(position), first + old_size, kernel.lines.end());
}

void let_lanes_leave(KernelState& kernel, Region& loop, Location where) {
  if (!loop.saved_exec) {
    loop.saved_exec = kernel.allocator.allocate_mask_since(loop.mark, "exec before a loop", where);
  }
}

}  // namespace warpsmith::amdgcn
