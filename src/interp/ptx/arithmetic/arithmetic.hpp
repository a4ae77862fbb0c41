// Declarations shared by the files that decode per-lane arithmetic.
#pragma once

#include "interp/ptx/decoder.hpp"
#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {

// These decode the opcodes that several families share. The caller has already taken the type.
Action integer_arithmetic(Decoder& in, Type type);
/// Operates on the two or four elements of each 32-bit register.
Action packed_integer_arithmetic(Decoder& in, SmallInteger element);
Action float_arithmetic(Decoder& in, Type type);
/// Operates on the two f32 of each 64-bit register.
Action f32x2_arithmetic(Decoder& in);
/// Computes in f32, with every source but the last of the type `half`.
Action mixed_arithmetic(Decoder& in, Type half);
Action half_arithmetic(Decoder& in, Type type);
/// Decodes `min` and `max` for any float type.
Action float_extremum(Decoder& in, Type type);

/// Whether a `cvt` is to or from a pair of floats of 8 bits or fewer.
bool has_narrow_pair(const Decoder& in);
Action narrow_conversion(Decoder& in);
/// Decodes the rest of a `cvt.rs`.
Action stochastic_conversion(Decoder& in);

// These register the opcodes that belong to a single family.
void add_bit_fields(DecoderTable& table);
void add_comparisons(DecoderTable& table);
void add_integers(DecoderTable& table);
void add_logic(DecoderTable& table);
void add_moves(DecoderTable& table);
void add_video(DecoderTable& table);

/// The set of orderings for which a comparison holds.
class Comparison {
 public:
  static constexpr unsigned less = 1;
  static constexpr unsigned equal = 2;
  static constexpr unsigned greater = 4;
  static constexpr unsigned unordered = 8;

  /// Takes a modifier such as `.lt`.
  explicit Comparison(Decoder& in);

  template <class T>
  bool holds(T a, T b) const {
    const unsigned if_different = a < b ? less : greater;
    return (orderings_ & (a == b ? equal : if_different)) != 0;
  }

  bool holds_for_nan() const { return (orderings_ & unordered) != 0; }

 private:
  unsigned orderings_;
};

}  // namespace warpsmith::interp
