// The state of one wavefront.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <vector>

#include "amdgcn/analysis/program.hpp"
#include "interp/bits.hpp"
#include "interp/machine/machine.hpp"

namespace warpsmith::interp::gcn {

inline constexpr unsigned wave_size = 64;

using WaveMask = std::uint64_t;
using VectorRegister = std::array<std::uint32_t, wave_size>;
/// A value for each lane. A scalar instruction uses only the first.
using Lanes = std::array<Bits, wave_size>;

constexpr bool has_lane(WaveMask lanes, unsigned lane) {
  return (lanes >> lane & 1U) != 0;
}

template <class F>
void for_each_active(WaveMask lanes, const F& act) {
  for (; lanes != 0; lanes &= lanes - 1) {
    act(static_cast<unsigned>(std::countr_zero(lanes)));
  }
}

/// A memory instruction that no `s_waitcnt` has waited for.
struct Pending {
  const amdgcn::Step* step;
  std::uint32_t index;
  int later = 0;  ///< The number of instructions issued to the same unit since this one.
  bool is_in_vm;
  bool is_in_lgkm;
  Epoch lds_write = {};
};

/// The lanes of a register whose value came from uninitialized memory.
struct UnwrittenLanes {
  WaveMask lanes = 0;
  Access origin = {};
};

struct Wave : VendorState {
  /// Reads one scalar register, a pair, or a flag such as scc.
  Bits scalar(int first, int count = 1) const;
  void set_scalar(int first, int count, Bits value);
  WaveMask exec() const { return scalar(amdgcn::scalar::exec, 2); }

  /// Reads one or two consecutive registers of `vectors`.
  Bits vector(int first, int count, unsigned lane) const {
    return vectors[first][lane] | (count > 1 ? Bits{vectors[first + 1][lane]} << 32U : 0);
  }

  std::array<std::uint32_t, 128> scalars = {};
  bool scc = false;
  std::uint32_t mode = 0;
  bool is_indexing = false;             ///< Set by `s_set_gpr_idx_on`.
  std::vector<VectorRegister> vectors;  ///< The AGPRs follow the VGPRs.

  std::vector<Pending> pending;
  std::uint32_t lds_writes = 0;  ///< The logical time of LDS writes and of loads to LDS.
  bool has_stored = false;       ///< Whether the wave has stored to global memory.
  std::map<int, UnwrittenLanes> unwritten;
};

inline Wave& wave_of(const Warp& warp) {
  return static_cast<Wave&>(*warp.state);
}

inline Wave& wave_of(const Execution& execution) {
  return wave_of(execution.warp);
}

inline Site site_of(const Execution& execution, unsigned lane) {
  Site site = execution.site();
  site.wave_lane = static_cast<std::uint8_t>(lane);
  return site;
}

/// Returns the site of the first active lane.
inline Site site_of(const Execution& execution) {
  return site_of(execution, std::countr_zero(wave_of(execution).exec()) % wave_size);
}

}  // namespace warpsmith::interp::gcn
