// Which values are the same in every lane of a wavefront, and the rules that keep them so.
#pragma once

#include "amdgcn/builder/state.hpp"
#include "support/expr/expr_node.hpp"

namespace warpsmith::amdgcn {

/// The registers from which an expression reads the value.
Gprs home_of(const KernelState& kernel, Reg value, Location where);

/// Whether the node is a constant or a number in SGPRs. It must not be an operation.
bool is_uniform_leaf(const KernelState& kernel, const ExprNode& leaf, Location where);
bool is_uniform(const KernelState& kernel, const Expr& value, Location where);

/// Throws unless the value is uniform. A `Counter` in it counts as uniform, and must stay so.
void require_uniform(KernelState& kernel, const Expr& value, Location where);

/// Throws if some lanes that can read `target` may be inactive here.
void note_uniform_write(KernelState& kernel, Gprs target, Location where);

/// Notes that some lanes may leave the loop before others. Throws if the loop sets a uniform value
/// that those lanes can still read.
void let_lanes_leave(KernelState& kernel, Region& loop, Location where);

/// Notes which loop counters an instruction reads or writes.
void note_counter_accesses(KernelState& kernel, const Match& match, Location where);

}  // namespace warpsmith::amdgcn
