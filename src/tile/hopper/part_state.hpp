// What the parts of one kernel share, and helpers for writing parts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "warpsmith/tile/tma.hpp"

namespace warpsmith::tile {

inline constexpr int warp_lanes = 32;
inline constexpr int warps_in_warpgroup = 4;

struct PartState {
  struct RoleWarps {
    Reg warp;
    int warps;
    int open_scopes;  ///< Around its body.
  };

  /// A coordinate that differs between blocks whose ranks are `rank_stride` apart.
  struct Varying {
    Reg coordinate;
    int rank_stride;
  };

  struct Tcgen05 {
    int blocks = 0;  ///< The kernel's `cta_group`, or 0 if it has no tensor memory.
    bool is_allocated = false;
    bool is_issuing = false;  ///< Within `TensorMemory::issue`.
  };

  /// Whether all warps of the current role run this code.
  bool is_in_whole_role() const { return role && open_scopes <= role->open_scopes; }

  std::vector<Builder::Body> before_set_up;  ///< These run in every thread.
  std::vector<Builder::Body> set_up_steps;   ///< These run in thread 0.
  std::vector<Builder::Body> after_set_up;   ///< These run in every thread, after the barrier.
  int open_scopes = 0;
  bool is_in_one_thread = false;
  bool has_barriers = false;
  bool signals_other_blocks = false;
  bool is_set_up = false;
  bool has_schedule = false;
  bool lets_next_kernel_start = false;
  /// Every pipeline maps this one address to the other blocks, so ptxas keeps a single register.
  std::optional<Expr> first_barrier;
  std::optional<RoleWarps> role;
  Tcgen05 tensor_memory;
  std::vector<Varying> varying;
  /// Where each writer was made, until it is finished.
  std::vector<std::optional<Location>> open_writers;
  std::vector<Builder::Body> final_checks;

  bool may_have_scratch = false;
  std::vector<TensorSpec> scratch;
  std::optional<TensorSpec> cleared;  ///< The scratch tensor that must start as zeros.
};

/// While this lives, errors and `.loc` lines of both builders name the part's caller.
class PartCall {
 public:
  PartCall(Builder& k, Location where) : tile_(k, where), raw_(k.ptx(), tile_.caller()) {}

  Location caller() const { return tile_.caller(); }

 private:
  Builder::OnBehalfOf tile_;
  ptx::Builder::OnBehalfOf raw_;
};

void require_part(bool holds, const std::string& message, Location where);

/// Throws unless the target is sm_90 or later.
void require_sm_90(Builder& k, std::string_view part, Location where);

/// Grows the kernel's cluster to hold a group of blocks, which is for `what`, such as "a pair".
void make_room_in_cluster(Builder& k, int blocks, std::string_view what, Location where);

/// Runs `body` in the thread that `elect.sync` picks from one warp of the current role.
void in_elected_thread(Builder& k, int warp, const Builder::Body& body, Location where);

/// Throws if the signature has no such tensor.
const TensorSpec& spec_of(Builder& k, const WholeTensor& tensor, Location where);

/// Declares a tensor map parameter, which the set-up prefetches.
Variable declare_map(Builder& k, const pass::Map& map, Location where);
/// Emits `mov` and `cvta.param`.
Reg map_address(Builder& k, Variable map);

/// Emits `let`, unless the value is already a register.
Reg in_register(Builder& k, const Expr& value, Location where = Location::here());

/// The operand `[map, {x, y, ...}]` of a tensor copy, for a rank from 2 to 5.
ptx::Compound box_operand(Builder& k, Reg map, const Coordinates& corner);

/// The `._2d` or other modifier of a tensor copy.
ptx::Mod dimensions_of(int rank);

/// Throws if a part is unfinished. Returns the program, after a launch that clears its scratch.
Program finish_parts(const PartState& parts, Program program, std::string_view target);

}  // namespace warpsmith::tile
