// What `min`, `max` and `redux` do with two floats.
#pragma once

#include "interp/bits.hpp"
#include "support/float_format.hpp"

namespace warpsmith::interp {

/// A number is preferred to a NaN unless `.NaN` is given, and -0 is less than +0.
struct FloatExtremum {
  FloatFormat format;
  bool is_min;
  bool flushes;
  bool keeps_nan;
  bool xors_signs;

  Bits operator()(Bits a, Bits b) const {
    const bool has_nan = format.is_nan(a) || format.is_nan(b);
    if ((has_nan && keeps_nan) || (format.is_nan(a) && format.is_nan(b))) {
      const bool keeps_payload = format.fraction_bits == f64_format.fraction_bits;
      return keeps_payload ? b | format.quiet_bit() : format.canonical_nan();
    }
    const Bits result = xors_signs
                            ? format.sign(a ^ b) | winner(format.magnitude(a), format.magnitude(b))
                            : winner(a, b);
    return flushes ? format.flushed(result) : result;
  }

  Bits winner(Bits a, Bits b) const {
    if (format.is_nan(a) || format.is_nan(b)) {
      return format.is_nan(a) ? b : a;
    }
    const bool is_less =
        format.rank(a) == format.rank(b) ? format.sign(a) != 0 : format.rank(a) < format.rank(b);
    return is_less == is_min ? a : b;
  }
};

}  // namespace warpsmith::interp
