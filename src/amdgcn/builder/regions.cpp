#include "amdgcn/builder/regions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "amdgcn/builder/uniform.hpp"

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
  const bool is_masked = is_lane_mask(condition, where_);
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
  const bool is_masked = is_lane_mask(condition, where_);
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

bool is_lane_mask(Gprs condition, Location where) {
  if (!is_scc(condition) && (condition.file != File::scalar || condition.count != 2)) {
    throw Error(FindingKind::operand,
                fmt::format("a condition must be scc, vcc or two SGPRs, not {}",
                            to_string(registers_of(condition))),
                where);
  }
  return !is_scc(condition);
}

void emit_at(KernelState& kernel, std::size_t position, const Builder::Body& code) {
  const std::ptrdiff_t old_size = std::ssize(kernel.lines);
  code();
  const auto first = kernel.lines.begin();
  std::rotate(first + static_cast<std::ptrdiff_t>(position), first + old_size, kernel.lines.end());
}

}  // namespace warpsmith::amdgcn
