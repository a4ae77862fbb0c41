#pragma once

#include <array>
#include <optional>

#include "host_data.hpp"
#include "warpsmith/kernels/attention.hpp"

namespace warpsmith::bench {

/// Packed inputs for one attention problem, and what float64 makes of them.
struct AttentionCase {
  /// With random inputs.
  explicit AttentionCase(const kernels::AttentionProblem& problem, std::optional<float> scale = {});

  /// Runs the kernel, and throws unless it writes every row, and they match the reference: all of
  /// them in a small problem, and a sample in a large one. Returns the output.
  HostArray verify(const Stream& stream) const;

  /// The buffers of q, k and v.
  std::array<Buffer, 3> upload(const Device& device) const;
  void launch(const Stream& stream, const std::array<Buffer, 3>& inputs, void* out) const;

  kernels::AttentionProblem problem;
  std::optional<float> scale;
  HostArray q;
  HostArray k;
  HostArray v;
};

}  // namespace warpsmith::bench
