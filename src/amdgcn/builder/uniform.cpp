#include "amdgcn/builder/uniform.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace warpsmith::amdgcn {
namespace {

[[noreturn]] void refuse_divergent_write(std::string_view place, Location where) {
  throw Error(FindingKind::control,
              fmt::format("a uniform value is set {}, but all lanes share its SGPRs, so the other "
                          "lanes would see the change too; declare it with let()",
                          place),
              where);
}

void require_unwritten(const Counter& counter, Location where) {
  if (counter.is_written && counter.is_used_as_uniform) {
    throw Error(FindingKind::control,
                "the body of this for_ both changes the counter and uses it as a uniform value; "
                "leave the loop with break_if, or write it as a while_",
                where);
  }
}

bool is_held_in(const Counter& counter, Gprs registers) {
  return registers_of(counter.per_lane) == registers_of(registers);
}

}  // namespace

Gprs home_of(const KernelState& kernel, Reg value, Location where) {
  const Gprs own = kernel.registers_for(value.id, 1, where);
  for (const Region& region : kernel.regions) {
    if (region.counter && region.counter->is_used_as_uniform && is_held_in(*region.counter, own)) {
      return region.counter->shared;
    }
  }
  return own;
}

// A leaf that has no value on the device is reported when it is lowered.
bool is_uniform_leaf(const KernelState& kernel, const ExprNode& leaf, Location where) {
  const auto* reg = leaf.as<Reg>();
  return reg == nullptr || (reg->type != pred && home_of(kernel, *reg, where).file == File::scalar);
}

bool is_uniform(const KernelState& kernel, const Expr& value, Location where) {
  return std::ranges::all_of(post_order(value), [&](const Expr* part) {
    return part->node().as<Operation>() != nullptr || is_uniform_leaf(kernel, part->node(), where);
  });
}

void require_uniform(KernelState& kernel, const Expr& value, Location where) {
  for (const Expr* part : post_order(value)) {
    const auto* reg = part->node().as<Reg>();
    for (Region& region : kernel.regions) {
      if (reg != nullptr && region.counter &&
          is_held_in(*region.counter, kernel.registers_for(reg->id, 1, where))) {
        region.counter->is_used_as_uniform = true;
        require_unwritten(*region.counter, where);
      }
    }
  }
  if (!is_uniform(kernel, value, where)) {
    throw Error(FindingKind::type,
                "a value in SGPRs is shared by all lanes, but this expression reads a register "
                "that may differ between lanes; declare the result with let(), or every operand "
                "with uniform()",
                where);
  }
}

// Registers that were allocated within a region are read only by the lanes that are active in it.
void note_uniform_write(KernelState& kernel, Gprs target, Location where) {
  for (Region& region : kernel.regions) {
    if (target.id.owner == kernel.owner && target.id.index >= region.mark) {
      continue;
    }
    if (region.saved_exec) {
      refuse_divergent_write(region.kind == Region::Kind::loop
                                 ? "in a loop that some lanes may have left"
                                 : "under an if_ that some lanes may skip",
                             where);
    }
    region.uniform_write = where;
  }
}

void let_lanes_leave(KernelState& kernel, Region& loop, Location where) {
  if (loop.uniform_write) {
    refuse_divergent_write(
        fmt::format("in a loop that some lanes may leave early, at {}:{}", where.file, where.line),
        *loop.uniform_write);
  }
  if (!loop.saved_exec) {
    loop.saved_exec = kernel.allocator.allocate_mask_since(loop.mark, "exec before a loop", where);
  }
}

void note_counter_accesses(KernelState& kernel, const Match& match, Location where) {
  for (Region& region : kernel.regions) {
    for (const Access& access : match.accesses) {
      if (region.counter && access.registers.overlaps(registers_of(region.counter->per_lane))) {
        region.counter->is_read = region.counter->is_read || access.is_read;
        region.counter->is_written = region.counter->is_written || access.is_written;
        require_unwritten(*region.counter, where);
      }
    }
  }
}

}  // namespace warpsmith::amdgcn
