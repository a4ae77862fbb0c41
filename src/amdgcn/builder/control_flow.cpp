#include <algorithm>

#include <fmt/core.h>

#include "amdgcn/builder/regions.hpp"
#include "amdgcn/builder/state.hpp"
#include "amdgcn/builder/uniform.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

void uniform_if(Builder& k, const Builder::Body& then, const Builder::Body& otherwise,
                Location where) {
  const Label skip = k.label(otherwise ? "else" : "end_if", where);
  k << s_cbranch_scc0(skip, {}, where);
  k.scope(then);
  if (!otherwise) {
    k.bind(skip, where);
    return;
  }
  const Label end = k.label("end_if", where);
  k << s_branch(end, {}, where);
  k.bind(skip, where);
  k.scope(otherwise);
  k.bind(end, where);
}

// No code may run once every lane has left a loop, because a scalar instruction ignores exec.
void skip_rest_if_idle(Builder& k, const KernelState& kernel, Location where) {
  k << s_cbranch_execz(kernel.regions.back().end, {}, where);
}

// A body restores exec, so the else branch's lanes are the saved lanes minus the current ones.
void masked_if(Builder& k, KernelState& kernel, Gprs mask, const Builder::Body& then,
               const Builder::Body& otherwise, Location where) {
  const Gprs saved = k.sgprs(2, "exec before if_", where);
  bool has_break = false;
  const auto side = [&](const Builder::Body& body, std::string_view end_name) {
    const Label end = k.label(end_name, where);
    const OpenRegion region(kernel,
                            {Region::Kind::masked_side, end, kernel.allocator.mark(), saved});
    k << s_cbranch_execz(end, {}, where);
    k.scope(body);
    k.bind(end, where);
    has_break = has_break || region.get().has_break;
  };
  k << s_and_saveexec_b64(saved, mask, {}, where);
  side(then, otherwise ? "else" : "end_if");
  if (otherwise) {
    k << s_andn2_b64(exec, saved, exec, {}, where);
    side(otherwise, "end_if");
  }
  k << s_mov_b64(exec, saved, {}, where);
  if (has_break) {
    skip_rest_if_idle(k, kernel, where);
  }
}

// Takes the lanes that leave a loop out of the masks that the `if_`s within that loop restore.
void leave_masked_sides(Builder& k, KernelState& kernel, Gprs condition, Location where) {
  const Gprs leaving = k.sgprs(2, "the lanes that leave a loop", where);
  k << (is_scc(condition) ? s_cselect_b64(leaving, exec, 0, {}, where)
                          : s_and_b64(leaving, exec, condition, {}, where));
  for (auto side = kernel.regions.rbegin(); side->kind != Region::Kind::loop; ++side) {
    const Gprs saved = side->saved_exec.value();
    k << s_andn2_b64(saved, saved, leaving, {}, where);
    side->has_break = true;
  }
  k << s_andn2_b64(exec, exec, leaving, {}, where);
}

}  // namespace

Label Builder::label(std::string_view name, Location where) {
  require_name(name, where);
  const auto index = static_cast<std::uint32_t>(state_.labels.size());
  state_.labels.push_back({fmt::format("{}.{}.{}", state_.label_prefix, name, index), where});
  return {{state_.owner, index}};
}

void Builder::bind(Label label, Location where) {
  KernelLabel& known = state_.label_of(label, where);
  if (known.is_bound) {
    throw Error(FindingKind::label, "this label is already bound", where);
  }
  known.is_bound = true;
  state_.lines.push_back({known.name + ":", where, Line::Kind::label});
}

void Builder::symbol(std::string_view name, Location where) {
  if (!is_plain_symbol(name)) {
    throw Error(FindingKind::name, fmt::format("'{}' is not a valid assembler symbol", name),
                where);
  }
  if (module_.symbols.contains(name) || contains(state_.symbols, name) ||
      name == state_.heading.name) {
    throw Error(FindingKind::name, fmt::format("the module already has a symbol '{}'", name),
                where);
  }
  state_.symbols.emplace_back(name);
  state_.lines.push_back({fmt::format("{}:", name), where, Line::Kind::label});
}

void Builder::leave_open() {
  state_.is_open = true;
}

void Builder::if_(Gprs condition, const Body& then, const Body& otherwise, Location where) {
  if (is_lane_mask(condition, where)) {
    scope([&] { masked_if(*this, state_, condition, then, otherwise, where); });
  } else {
    uniform_if(*this, then, otherwise, where);
  }
}

void Builder::while_(const std::function<Gprs()>& condition, const Body& body, Location where) {
  scope([&] {
    LoopCode loop(*this, state_, "while", where);
    loop.leave_unless(condition());
    scope(body);
    loop.repeat();
  });
}

void Builder::do_while(const Body& body, const std::function<Gprs()>& condition, Location where) {
  scope([&] {
    LoopCode loop(*this, state_, "do", where);
    scope(body);
    loop.repeat_if(condition());
  });
}

void Builder::break_if(Gprs condition, Location where) {
  const auto loop = std::ranges::find(state_.regions.rbegin(), state_.regions.rend(),
                                      Region::Kind::loop, &Region::kind);
  if (loop == state_.regions.rend()) {
    throw Error(FindingKind::control, "break_if is outside any while_, do_while or for_", where);
  }
  const bool is_in_masked_side = loop != state_.regions.rbegin();
  if (!is_lane_mask(condition, where) && !is_in_masked_side) {
    *this << s_cbranch_scc1(loop->end, {}, where);
    return;
  }
  let_lanes_leave(state_, *loop, where);
  if (is_in_masked_side) {
    scope([&] { leave_masked_sides(*this, state_, condition, where); });
  } else {
    *this << s_andn2_b64(exec, exec, condition, {}, where);
  }
  skip_rest_if_idle(*this, state_, where);
}

}  // namespace warpsmith::amdgcn
