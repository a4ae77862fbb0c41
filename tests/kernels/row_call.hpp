// Calls a row kernel by its description, with whichever vectors a problem has.
#pragma once

#include "kernels/row_kernels.hpp"

namespace warpsmith::test {

/// Random operands. A vector that the problem lacks is all 1, or for a bias all 0.
bench::RowOperands<HostArray> operands_for(const bench::RowOperation& operation,
                                           const kernels::RowProblem& problem);

/// `matrices` has the inputs and the outputs. The vectors come from `host`, and the sums go there.
void call_row_kernel(const Stream& stream, const bench::RowOperation& operation,
                     const kernels::RowProblem& problem, bench::RowOperands<Tensor> matrices,
                     bench::RowOperands<HostArray>& host);

}  // namespace warpsmith::test
