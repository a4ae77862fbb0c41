// The set-up of a kernel's parts, and the division of its warpgroups into roles.
#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "tile/hopper/part_state.hpp"

namespace warpsmith::tile {
namespace {

constexpr int warpgroup_threads = warps_in_warpgroup * warp_lanes;
constexpr int register_step = 8;
constexpr int fewest_registers = 24;
constexpr int most_registers = 256;

void check_roles(const std::vector<Role>& roles, int threads, Location where) {
  std::int64_t warpgroups = 0;
  for (const Role& role : roles) {
    require_part(role.warpgroups > 0 && role.body, "each role needs a warpgroup and a body", where);
    require_part((role.registers == 0) == (roles[0].registers == 0),
                 "give registers to every role or to none, because they share one budget", where);
    require_part(role.registers == 0 ||
                     (role.registers >= fewest_registers && role.registers <= most_registers &&
                      role.registers % register_step == 0),
                 fmt::format("a role's registers must be a multiple of 8 from 24 to 256, not {}",
                             role.registers),
                 where);
    warpgroups += role.warpgroups;
  }
  require_part(warpgroups * warpgroup_threads == threads,
               fmt::format("the roles have {} threads in all, but the block has {}",
                           warpgroups * warpgroup_threads, threads),
               where);
}

// `setmaxnreg` only moves registers between the warps of a block. Every thread must therefore start
// with the roles' average, or an increase would wait forever.
int registers_at_entry(const std::vector<Role>& roles, int threads, Target target, Location where) {
  int wanted = 0;
  for (const Role& role : roles) {
    wanted += role.warpgroups * role.registers;
  }
  const int warpgroups = threads / warpgroup_threads;
  const auto in_block = static_cast<int>(target.limits().registers);
  const int most = std::min(in_block / threads, most_registers - 1) / register_step * register_step;
  if (wanted > most * warpgroups) {
    throw Error(FindingKind::limit,
                fmt::format("the warpgroups' registers add up to {}, but {} threads can start with "
                            "at most {} each, so the sum may be at most {}",
                            wanted, threads, most, most * warpgroups),
                where);
  }
  return ceil_div(wanted, warpgroups * register_step) * register_step;
}

// The shuffle shows ptxas that all lanes agree, so it keeps what follows in uniform registers.
Reg uniform_warp(Builder& k, Location where) {
  const Builder::OnBehalfOf helper(k, where);
  return k.shuffle(k.thread() / k.lanes(), 0);
}

// The cluster's barrier can be relaxed, because `fence.mbarrier_init` already makes the
// initialization visible to the other blocks. Tensor memory brings a barrier of the block itself.
void publish_barriers(Builder& k, Location where) {
  const PartCall call(k, where);
  if (parts_of(k).signals_other_blocks) {
    k << ptx::barrier.cluster.arrive.relaxed();
    k << ptx::barrier.cluster.wait();
  } else if (parts_of(k).has_barriers && parts_of(k).tensor_memory.blocks == 0) {
    k.barrier();
  }
}

struct RoleDispatch {
  Builder& k;
  Reg warp;
  int registers_at_entry;
  Location where;

  void enter(const Role& role, int first_warp) const {
    if (role.registers != registers_at_entry) {
      const PartCall call(k, where);
      const ptx::Mod change = role.registers < registers_at_entry ? ptx::Mod::dec : ptx::Mod::inc;
      k << ptx::setmaxnreg[change][ptx::Mod::sync][ptx::Mod::aligned][u32](role.registers);
    }
    parts_of(k).role = {k.let(warp - first_warp, "warp", where),
                        role.warpgroups * warps_in_warpgroup, parts_of(k).open_scopes};
    role.body();
    parts_of(k).role.reset();
  }

  // ptxas honours `setmaxnreg` only if the roles are the branches of one if-else chain.
  void branch(std::span<const Role> roles, int first_warpgroup) const {
    const auto first = [&] {
      enter(roles[0], first_warpgroup * warps_in_warpgroup);
    };
    const int end = first_warpgroup + roles[0].warpgroups;
    const Expr is_first = roles.size() == 1 ? Expr(true) : warp / warps_in_warpgroup < end;
    k.if_(is_first, first, [&] { branch(roles.subspan(1), end); }, where);
  }
};

}  // namespace

void Builder::set_up(const Body& more, Location where) {
  PartState& parts = *parts_;
  require_part(parts_->open_scopes == 0,
               "all threads must run set_up, outside any scope, if_ or loop", blame(where));
  require_part(!parts.is_set_up, "a kernel is set up once, and specialize also sets it up",
               blame(where));
  parts.is_set_up = true;
  if (more) {
    parts.set_up_steps.push_back(more);
    parts.has_barriers = true;
  }
  if (parts.set_up_steps.empty() && parts.after_set_up.empty()) {
    return;
  }
  for (const Body& step : parts.before_set_up) {
    step();
  }
  const auto in_first_thread = [&] {
    for (const Body& step : parts.set_up_steps) {
      step();
    }
    const PartCall call(*this, where);
    *this << ptx::fence.mbarrier_init.release.cluster();
  };
  if_(thread() == 0, in_first_thread, {}, where);
  publish_barriers(*this, where);
  for (const Body& step : parts.after_set_up) {
    step();
  }
}

void Builder::specialize(const std::vector<Role>& roles, Location where) {
  where = blame(where);
  require_part(parts_->open_scopes == 0,
               "all threads must run specialize, outside any scope, if_ or loop", where);
  check_roles(roles, threads_, where);
  int at_entry = 0;
  if (roles[0].registers != 0) {
    at_entry = registers_at_entry(roles, threads_, ptx(where).target(), where);
    ptx(where).maxnreg(at_entry, where);
  }
  if (!parts_->is_set_up) {
    set_up({}, where);
  }
  RoleDispatch{*this, uniform_warp(*this, where), at_entry, where}.branch(roles, 0);
}

Expr Builder::warp(Location where) {
  const Reg index = parts_->role ? parts_->role->warp : uniform_warp(*this, where);
  return assume_at_most(index, warps() - 1);
}

Expr Builder::warpgroup(Location where) {
  return warp(where) / warps_in_warpgroup;
}

int Builder::warps() const {
  return parts_->role ? parts_->role->warps : ceil_div(threads_, lanes());
}

void Builder::wait_for_previous_kernel(Location where) {
  if (is_amdgcn() || ptx().target().sm() < 90) {
    return;
  }
  const PartCall call(*this, where);
  signature().dependent = true;
  parts_->lets_next_kernel_start = true;
  *this << ptx::griddepcontrol.wait();
  *this << ptx::griddepcontrol.launch_dependents();
}

}  // namespace warpsmith::tile
