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

/// Runs the epilogue and stores results from registers. All the PTX kernels use it.
class Output {
 public:
  /// Declares and loads the parameters.
  Output(tile::Builder& builder, const Variant& variant);

  /// The width of the output.
  Reg columns() const { return columns_; }
  bool reads_tensors() const { return !tensors_.empty(); }

  /// Starts to load the epilogue's tensors for a warp's `width` columns from `corner`.
  InputReader read_inputs(const Corner& corner, int width, int spare_registers) const;

  /// Leaves the results in `sums.values`.
  void run_epilogue(const Sums& sums, InputReader& inputs) const;

  /// Rounds and stores a warp's 16 rows.
  void store(Regs values, const Corner& corner) const;

 private:
  Reg input_of(const EpilogueStep& step, std::string_view name, InputReader& inputs, Cell offset,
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

}  // namespace warpsmith::kernels::gemms
