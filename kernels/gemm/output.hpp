#pragma once

#include <map>
#include <optional>
#include <string>

#include "fragment_view.hpp"

namespace warpsmith::kernels::gemms {

/// A warp's sums for 16 rows of the output. With a gate, `up` has those of the right half.
struct Sums {
  Regs values;
  std::optional<Regs> up;
};

/// Turns sums into output, in whichever kernel: runs the epilogue, and stores from registers.
class Output {
 public:
  Output(ptx::Builder& k, Parameters& parameters, const Variant& variant, Reg columns);

  /// Leaves the results in `sums.values`. `corner` is where they belong.
  void run_epilogue(const Sums& sums, const Tile& corner) const;

  /// Takes f32 registers, or pairs that are already rounded.
  void store(Regs values, const Tile& corner) const;

 private:
  class InputReader;

  Regs rounded_pair(Regs values, int pair) const;

  ptx::Builder& k;
  const Variant& variant_;
  Reg columns_;
  std::optional<TensorLayout> c_;
  std::map<std::string, Reg, std::less<>> scalars_;
  std::map<std::string, TensorLayout, std::less<>> tensors_;
};

/// The type of two elements of a 16-bit float in one register.
Type pair_of(Type dtype);

}  // namespace warpsmith::kernels::gemms
