// The modifiers and operands that the families of matrix instructions share.
#pragma once

#include "interp/matrix/fragment.hpp"
#include "interp/ptx/convergence.hpp"
#include "interp/ptx/decoder.hpp"

namespace warpsmith::interp {

struct Shape {
  unsigned m;
  unsigned n;
  unsigned k;
};

void require_warp_wide(Decoder& in);

Shape take_shape(Decoder& in);
/// Takes the first remaining element type.
Element take_element(Decoder& in);
/// Takes what follows the types: `.satfinite`, `.xor.popc`, a rounding mode.
Arithmetic take_arithmetic(Decoder& in, Element d, Element a, Element b);
/// Takes a fragment's registers: `count` of them, or more if the fragment needs more.
Fragment take_fragment(Decoder& in, Fragment fragment, bool is_written, unsigned count = 0);

}  // namespace warpsmith::interp
