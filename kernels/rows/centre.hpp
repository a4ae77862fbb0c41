// LayerNorm's moments are computed about a centre near the mean, to avoid cancellation between
// large squares. The centre is the mean of the first chunk, which for a resident row is the whole
// row. Its difference from the true mean (the miss), caused by rounding or by later chunks, is
// computed along with the variance. It is kept separate, because one f32 has too few bits for a
// large mean.
#pragma once

#include "rows/reduction.hpp"
#include "rows/team.hpp"

namespace warpsmith::kernels::rows {

/// `fragment` has the row's first chunk. It is summed about the row's first element, so a huge mean
/// does not overflow the sum, and a constant row's deviations are exactly 0.
Reg centre_of(ptx::Builder& k, const Team& team, const TeamReduction& reduction, const Row& row,
              const Chunk& chunk, const Fragment& fragment);

/// The elements less the centre, in new registers. Beyond the row they are 0.
Regs deviations(ptx::Builder& k, const Fragment& fragment, const Access& access, Reg centre);

/// Takes the row's sums of deviations and of their squares. Makes the latter relative to the true
/// mean, and returns the miss.
Reg correct_for_miss(ptx::Builder& k, Reg sum, Reg squares, Reg inverse_width);

}  // namespace warpsmith::kernels::rows
