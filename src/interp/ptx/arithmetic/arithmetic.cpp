// Sends each arithmetic instruction to the family that its type belongs to.
#include "interp/ptx/arithmetic/arithmetic.hpp"

#include "interp/ptx/lanes.hpp"

namespace warpsmith::interp {
namespace {

Action decode_arithmetic(Decoder& in) {
  if (const std::string_view packed = in.take_any({"s16x2", "u16x2", "s8x4", "u8x4"});
      !packed.empty()) {
    return packed_integer_arithmetic(in,
                                     {packed.ends_with("x2") ? 16U : 8U, packed.starts_with('s')});
  }
  if (in.take("f32x2")) {
    return f32x2_arithmetic(in);
  }
  const Type type = in.take_type([](Type t) { return is_word(t) || is_float(t); });
  if (!is_float(type)) {
    return integer_arithmetic(in, type);
  }
  if (in.has("f16") || in.has("bf16")) {
    return mixed_arithmetic(in, in.take_type(is_float));
  }
  if (in.opcode() == "min" || in.opcode() == "max") {
    return float_extremum(in, type);
  }
  return type == f32 || type == f64 ? float_arithmetic(in, type) : half_arithmetic(in, type);
}

}  // namespace

void add_arithmetic(DecoderTable& table) {
  for (const char* opcode : {"add",  "addc", "sub", "subc", "mul", "mad",  "madc",     "fma",
                             "div",  "rem",  "min", "max",  "neg", "abs",  "rcp",      "rsqrt",
                             "sqrt", "ex2",  "lg2", "sin",  "cos", "tanh", "copysign", "sad"}) {
    table[opcode] = decode_arithmetic;
  }
  add_bit_fields(table);
  add_comparisons(table);
  add_integers(table);
  add_logic(table);
  add_video(table);
}

}  // namespace warpsmith::interp
