#pragma once

#include <map>
#include <optional>
#include <string>

#include "gemm/epilogue/input_reader.hpp"

namespace warpsmith::kernels::gemms {

/// A warp's sums for 16 rows of the output. With a gate, `up` has those of the right half.
struct Sums {
  Regs values;
  std::optional<Regs> up;
};

/// Runs the epilogue and stores results from registers. The mma and wgmma kernels both use it.
class Output {
 public:
  Output(ptx::Builder& k, const Variant& variant, Reg columns);

  bool reads_tensors() const { return !tensors_.empty(); }

  /// Starts to load the epilogue's tensors for a warp's `width` columns from `corner`.
  InputReader read_inputs(const Tile& corner, int width, int spare_registers) const;

  /// Leaves the results in `sums.values`.
  void run_epilogue(const Sums& sums, InputReader& inputs) const;

  /// Takes f32 registers, or pairs that are already rounded.
  void store(Regs values, const Tile& corner) const;

 private:
  Reg input_of(const EpilogueStep& step, std::string_view name, InputReader& inputs, Offset offset,
               bool is_up) const;
  void run_steps(const Sums& sums, int element, InputReader& inputs) const;
  Regs rounded_pair(Regs values, int pair) const;

  ptx::Builder& k;
  const Variant& variant_;
  Reg columns_;
  std::optional<TensorLayout> c_;
  std::map<std::string, Reg, std::less<>> scalars_;
  InputTensors tensors_;
};

/// The type of two elements of a 16-bit float in one register.
Type pair_of(Type dtype);

}  // namespace warpsmith::kernels::gemms
