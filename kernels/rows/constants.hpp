#pragma once

#include <optional>

#include "rows/team.hpp"

namespace warpsmith::kernels::rows {

/// Reads a vector's part of a chunk some accesses before their use. ptxas cannot do that itself: it
/// lifts no plain load above a barrier or a store.
class Constants {
 public:
  /// Starts the loads of the first `lead` accesses, or in a peeled row, of fewer.
  Constants(ptx::Builder& k, const Team& team, const Row& vector, Chunk chunk, int lead,
            std::optional<double> padding = {});

  /// Call it for each access in turn. It starts one more load, and gives new f32 registers.
  Regs take(const Access& access);

 private:
  void load_next();

  ptx::Builder& k;
  const Team& team_;
  Row vector_;
  Chunk chunk_;
  std::optional<double> padding_;
  Fragment loaded_;
};

}  // namespace warpsmith::kernels::rows
