#pragma once

#include <optional>

#include "rows/team.hpp"

namespace warpsmith::kernels::rows {

/// Loads a vector's elements for a chunk several accesses before they are used. ptxas cannot do
/// this itself, because it never hoists a plain load above a barrier or a store.
class Constants {
 public:
  /// Starts the loads for the first `lead` accesses, or for fewer if they take more registers.
  Constants(ptx::Builder& k, const Team& team, const Vector& vector, Chunk chunk, int lead,
            std::optional<double> padding = {});

  /// Call this once per access, in order. It starts one more load, and returns new f32 registers.
  Regs take(const Access& access);

 private:
  void load_next();

  ptx::Builder& k;
  const Team& team_;
  Vector vector_;
  Chunk chunk_;
  std::optional<double> padding_;
  Fragment loaded_;
};

}  // namespace warpsmith::kernels::rows
