// A kernel's initial state: its hidden arguments and its initial registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "amdgcn/analysis/kernels.hpp"
#include "interp/amdgcn/decoder.hpp"

namespace warpsmith::interp::gcn {

/// gfx90a reaches scratch memory through a buffer with this base, and this bit in its last word.
inline constexpr std::uint64_t scratch_base = std::uint64_t{0x5C7A} << 32U;
inline constexpr std::uint32_t adds_lane = 1U << 23U;

class KernelStart {
 public:
  KernelStart(amdgcn::KernelMetadata metadata, const amdgcn::Program& program);

  RegisterFile registers() const { return registers_; }
  /// The offset of each explicit argument, and then the total size, including hidden arguments.
  std::vector<std::uint64_t> parameter_offsets() const;

  void complete(std::vector<std::byte>& parameters, const LaunchConfig& config) const;
  void start(Cluster& cluster, Warp& warp) const;

 private:
  /// A field of the descriptor.
  std::uint32_t field(std::string_view name, std::uint32_t absent = 0) const;
  void require_within_limits() const;
  std::uint64_t packet_offset() const;
  std::uint32_t initial_mode() const;
  void set_scalars(const Cluster& cluster, const Warp& warp) const;
  void set_thread_ids(Wave& wave, unsigned lane, Dim3 id) const;

  amdgcn::KernelMetadata metadata_;
  const amdgcn::Descriptor& descriptor_;
  std::uint32_t entry_ = 0;
  std::uint32_t last_thread_axis_ = 0;
  bool packs_thread_ids_ = true;  // Otherwise each axis has a VGPR of its own.
  RegisterFile registers_ = {};
};

}  // namespace warpsmith::interp::gcn
