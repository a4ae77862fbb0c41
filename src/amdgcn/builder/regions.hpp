// The loops and masked branches that enclose the code being built.
#pragma once

#include <cstddef>
#include <string>

#include "amdgcn/builder/state.hpp"

namespace warpsmith::amdgcn {

/// Keeps a region on the kernel's stack for as long as this object lives.
class OpenRegion {
 public:
  OpenRegion(KernelState& kernel, const Region& region);
  OpenRegion(const OpenRegion&) = delete;
  OpenRegion& operator=(const OpenRegion&) = delete;
  ~OpenRegion();

  Region& get() const { return kernel_.regions[depth_]; }

 private:
  KernelState& kernel_;
  std::size_t depth_;
};

/// Emits the labels and branches of a loop. The loop saves and restores `exec` only if some lanes
/// may leave it before others. Create it in a scope of its own. A condition is `scc` or a lane
/// mask.
class LoopCode {
 public:
  LoopCode(Builder& k, KernelState& kernel, const std::string& name, Location where);

  void leave_unless(Gprs condition);
  /// Each of these ends the loop.
  void repeat();
  void repeat_if(Gprs condition);

 private:
  void keep_lanes(Gprs mask);
  void finish();

  Builder& k;
  KernelState& kernel_;
  Location where_;
  std::size_t start_;
  Label top_;
  OpenRegion region_;
};

/// Throws unless the condition is a lane mask or `scc`.
bool is_lane_mask(Gprs condition, Location where);

/// Puts the instructions that `code` emits before the line at `position`.
void emit_at(KernelState& kernel, std::size_t position, const Builder::Body& code);

}  // namespace warpsmith::amdgcn
