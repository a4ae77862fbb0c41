// A kernel's typed arguments. Each declaration also adds to the signature.
#include "support/parameters.hpp"

#include <fmt/core.h>

#include "amdgcn/analysis/kernels.hpp"
#include "amdgcn/builder/state.hpp"
#include "support/bits.hpp"

namespace warpsmith::amdgcn {
namespace {

Gprs load_words(Builder& k, std::uint32_t offset, int words, std::string_view name,
                Location where) {
  const Gprs value = k.sgprs(words, name, where);
  k << (words == 1 ? s_load_dword : s_load_dwordx2)(value, k.arguments(where), offset, {}, where);
  return value;
}

}  // namespace

Signature& Builder::signature() {
  return state_.signature;
}

std::uint32_t Builder::pointer(std::string_view name, Location where) {
  return argument(u64, name, pass::Pointer{std::string(name)}, where);
}

std::uint32_t Builder::argument(Type type, std::string_view name, Location where) {
  return argument(type, name, ScalarSpec{std::string(name), type}, where);
}

std::uint32_t Builder::argument(Type type, std::string_view name, const ParameterValue& value,
                                Location where) {
  if (size_of(type) == 0) {
    throw Error(FindingKind::operand, "an argument cannot be a predicate, which has no size",
                where);
  }
  require_receivable(type, value, where);
  const std::string_view type_name = argument_type_name(type);
  const std::string more = type_name.empty() ? "" : fmt::format(".type_name: {}", type_name);
  const auto size = static_cast<std::uint32_t>(size_of(type));
  const std::uint32_t offset =
      is_address(value)
          ? argument({name, {}, size, "global_buffer", ".address_space: global"}, where)
          : argument({.name = name, .size = size, .more = more}, where);
  add_parameter(signature(), value, type);
  return offset;
}

Gprs Builder::load_pointer(std::string_view name, Location where) {
  return load_words(*this, pointer(name, where), 2, name, where);
}

Gprs Builder::load_argument(Type type, std::string_view name, Location where) {
  return load_argument(type, name, ScalarSpec{std::string(name), type}, where);
}

Gprs Builder::load_argument(Type type, std::string_view name, const ParameterValue& value,
                            Location where) {
  if (size_of(type) != 4 && size_of(type) != 8) {
    throw Error(FindingKind::operand,
                fmt::format("a scalar load reads 4 or 8 bytes, so declare a {} with argument()",
                            to_string(type)),
                where);
  }
  return load_words(*this, argument(type, name, value, where), size_of(type) / 4, name, where);
}

Gprs Builder::load_tensor(const TensorSpec& tensor, Location where) {
  return load_argument(u64, tensor.name, tensor, where);
}

Record Builder::load_struct(std::string_view name, const Struct& type,
                            const std::vector<FieldValue>& values, Location where) {
  const std::vector<ParameterValue> of_fields = field_values(name, type, values, where);
  std::uint32_t start = 0;
  if (const std::optional<Type> number = lone_number(type)) {
    start = argument(*number, name, of_fields[0], where);
  } else {
    start = argument({.name = name, .size = type.size()}, where);
    add_parameter(signature(), of_fields, type);
  }
  Record record = {type, {}};
  for (const Struct::Field& field : type.fields()) {
    const Type stored = stored_type(field.type);
    const int size = size_of(stored);
    const std::uint32_t offset = start + field.offset;
    // A scalar load reads whole words.
    const Gprs words = load_words(*this, offset / 4 * 4, ceil_div(size, 4), name, where);
    if (size >= 4) {
      record.regs.push_back(typed(stored, words, where)[0]);
      continue;
    }
    *this << s_waitcnt(lgkmcnt(0), {}, where);
    const Expr bits = cast(bits_type(size), typed(b32, words, where)[0] >> (offset % 4 * 8));
    record.regs.push_back(let(cast(field.type, cast(stored, bits)), name, where));
    release(words, where);
  }
  return record;
}

}  // namespace warpsmith::amdgcn
