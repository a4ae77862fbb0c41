// Gives a decoder access to one instruction's operands and modifiers, as the spec names them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "amdgcn/checker/attempt.hpp"
#include "interp/amdgcn/image.hpp"
#include "interp/amdgcn/wave.hpp"

namespace warpsmith::interp::gcn {

using amdgcn::spec::BoundOperand;

/// How the kernel's descriptor divides the vector registers.
struct RegisterFile {
  int vgprs;
  int total;
};

/// A source operand, with its input modifiers.
struct Source {
  enum class Kind : std::uint8_t { constant, scalar, vector, mask };

  /// Reads the first `lanes` lanes. `offset` is added to the number of a vector register.
  void read(const Wave& wave, Lanes& values, unsigned lanes = wave_size, int offset = 0) const;
  Bits value(const Wave& wave, unsigned lane = 0) const;

  Kind kind = Kind::constant;
  int first = 0;
  int count = 1;
  Bits constant = 0;
  Type type = b32;

  // These select a part of the value, and then modify its sign.
  unsigned shift = 0;
  unsigned width = 64;
  bool is_sign_extended = false;
  bool is_absolute = false;
  bool is_negated = false;

 private:
  Bits whole(const Wave& wave, unsigned lane, int offset) const;
  Bits modified(Bits bits) const;
};

/// Consecutive registers. `first` is a scalar register's number, or an index into `Wave::vectors`.
struct Range {
  bool is_scalar;
  int first;
  int count;
};

class Decoder {
 public:
  Decoder(Image& image, std::uint32_t step, RegisterFile registers);

  [[noreturn]] void unsupported(std::string_view what = "") const;

  std::string_view name() const { return step_.match.name; }
  const amdgcn::Match& match() const { return step_.match; }
  const amdgcn::Instruction& instruction() const { return step_.instruction; }
  amdgcn::Gpu gpu() const { return image.program.gpu; }
  const std::vector<BoundOperand>& operands() const { return attempt_.operands; }
  bool reads_implicitly(int scalar) const;
  bool writes_implicitly(int scalar) const;

  /// Finds an operand by its name in the spec. Returns null if the form lacks it, or it is `off`.
  const BoundOperand* find(std::string_view operand) const;
  Source source(const BoundOperand& bound) const;
  /// Returns the constant 0 if there is no such operand.
  Source source(std::string_view operand) const;
  Range range(const BoundOperand& bound) const;
  Range range(std::string_view operand) const { return range(*find(operand)); }
  std::uint32_t label() const;

  /// Each of these takes the modifier, if it is there.
  const amdgcn::Operand* take(std::string_view modifier);
  bool take_flag(std::string_view modifier) { return take(modifier) != nullptr; }
  std::int64_t take_number(std::string_view modifier, std::int64_t absent = 0);
  std::string_view take_word(std::string_view modifier, std::string_view absent);
  /// Takes a list as a bit mask, so `op_sel:[1,0]` is 1. Missing bits come from `absent`.
  unsigned take_bits(std::string_view modifier, unsigned absent = 0);

  /// Throws if a modifier has not been taken.
  void finish() const;

  Image& image;
  const std::uint32_t index;

 private:
  Bits constant_of(const BoundOperand& bound) const;

  const amdgcn::Step& step_;
  RegisterFile registers_;
  amdgcn::spec::Attempt attempt_;
  std::vector<const amdgcn::Operand*> taken_;
};

/// The type of an operand, or of each half of a packed operand.
Type type_of(const BoundOperand& bound);

// The decoder of each family. One that returns no action leaves the instruction to the next.
Action decode_control(Decoder& in);
Action decode_scalar_alu(Decoder& in);
Action decode_scalar_memory(Decoder& in);
Action decode_lane_move(Decoder& in);
Action decode_vector_alu(Decoder& in);
Action decode_matrix(Decoder& in);
Action decode_lds(Decoder& in);
Action decode_vector_memory(Decoder& in);

/// A DPP pattern. `from` gives the lane that supplies each lane's first source, or -1 for none.
struct Dpp {
  /// Permutes the values, and returns the lanes that will write a result.
  WaveMask apply(Lanes& values, WaveMask exec) const;

  std::array<int, wave_size> from = {};
  WaveMask enabled = 0;
  bool reads_zero = false;
};

Dpp take_dpp(Decoder& in);

}  // namespace warpsmith::interp::gcn
