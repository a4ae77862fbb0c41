// Brings the tensors of an epilogue into the layout of a warp's sums.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "gemm/epilogue/fragment_view.hpp"

namespace warpsmith::kernels::gemms {

struct InputTensor {
  TensorLayout layout;
  bool has_halves;  ///< Whether it comes before a gate, and so has columns for the right half too.
  std::optional<Reg> factor = {};  ///< If this is 0, the matrix is not read.
};

using InputTensors = std::map<std::string, InputTensor, std::less<>>;

/// A warp's 16 rows of the output.
struct WarpRows {
  Corner corner;
  int width;
  Reg columns;  ///< The width of the whole output.
};

/// The constructor starts the loads, so that the code before the first `read` hides their latency.
/// All lanes of the warp must read together.
class InputReader {
 public:
  /// A matrix is loaded as far ahead as `spare_registers` allow.
  InputReader(ptx::Builder& k, const InputTensors& tensors, const WarpRows& rows,
              int spare_registers);

  const Corner& corner() const { return corner_; }

  /// Returns the element as f32. Other elements may share the register.
  Reg read(const std::string& name, Cell offset, bool is_up);

 private:
  Corner corner_;
  std::map<std::pair<std::string, bool>, std::function<Reg(Cell)>> sources_;
};

}  // namespace warpsmith::kernels::gemms
