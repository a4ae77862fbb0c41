// The modifiers and operands that the families of matrix instructions share.
#pragma once

#include "interp/matrix/fragment.hpp"
#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {

struct Shape {
  unsigned m;
  unsigned n;
  unsigned k;
};

void require_warp_wide(Decoder& in);
/// As `Execution::gather_warp`, but all 32 lanes must be there.
bool gather_whole_warp(Execution& execution);

Shape take_shape(Decoder& in);
/// The first element type that is left.
Element take_element(Decoder& in);
/// Takes what follows the types: `.satfinite`, `.xor.popc`, a rounding mode.
Arithmetic take_arithmetic(Decoder& in, Element d, Element a, Element b);
/// Gives a fragment its registers. It has `count` of them, or as few as hold it.
Fragment take_fragment(Decoder& in, Fragment fragment, bool is_written, unsigned count = 0);

}  // namespace warpsmith::interp
