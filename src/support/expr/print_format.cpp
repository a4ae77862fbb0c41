#include "support/expr/print_format.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "support/expr/expr_types.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

// CUDA's printf takes at most this many arguments.
constexpr std::size_t most_arguments = 32;

std::string_view take_while(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

Type passed_type(Type type) {
  if (is_float(type)) {
    return f64;
  }
  if (size_of(type) == 8) {
    return is_signed(type) ? s64 : u64;
  }
  return is_signed(type) ? s32 : u32;
}

// Returns the printf conversion for a field. It is empty unless the field suits the type, and is ""
// or ":[<>][+ #0][width][.precision][kind]".
std::string conversion_for(std::string_view field, Type type) {
  if ((!field.empty() && !remove_prefix(field, ":")) || is_pair(type) || type == b128) {
    return "";
  }
  std::string conversion = remove_prefix(field, "<") ? "%-" : "%";
  remove_prefix(field, ">");
  conversion += take_while(field, "+ #");
  conversion += take_while(field, "0123456789");
  if (is_float(type) && remove_prefix(field, ".")) {
    conversion += '.';
    conversion += take_while(field, "0123456789");
  }
  const std::string_view kinds = is_float(type) ? "gGfeEaA" : "dxXoc";
  const char kind = field.empty() ? kinds[0] : field[0];
  if (field.size() > 1 || !contains(kinds, kind)) {
    return "";
  }
  conversion += !is_float(type) && size_of(type) == 8 && kind != 'c' ? "ll" : "";
  return conversion + (kind == 'd' && !is_signed(type) ? 'u' : kind);
}

void add_field(PrintCall& call, std::string_view field, const Expr& value, Location where) {
  const std::string conversion = conversion_for(field, value.type());
  if (conversion.empty()) {
    throw Error(FindingKind::format,
                fmt::format("{{{}}} cannot print {}; use {{}}, or a field such as {{:#010x}} for "
                            "an integer or {{:8.3f}} for a float",
                            field, to_string(value.type())),
                where);
  }
  const Type type = passed_type(value.type());
  const auto offset = static_cast<std::uint32_t>(align_up(call.bytes, size_of(type)));
  call.format += conversion;
  call.arguments.push_back({cast(type, value), offset});
  call.bytes = offset + size_of(type);
}

}  // namespace

PrintCall print_call(std::string_view format, const std::vector<Expr>& values, Location where) {
  PrintCall call;
  std::size_t fields = 0;
  while (!format.empty()) {
    const char first = format[0];
    if (remove_prefix(format, "{{") || remove_prefix(format, "}}")) {
      call.format += first;
    } else if (first == '{' && contains(format, '}')) {
      const std::string_view field = format.substr(1, format.find('}') - 1);
      format.remove_prefix(field.size() + 2);
      if (fields++ < values.size()) {
        add_field(call, field, in_cpp(values[fields - 1]), where);
      }
    } else if (first == '{' || first == '}') {
      throw Error(FindingKind::format,
                  "the format has an unmatched brace; write {{ or }} to print a brace", where);
    } else {
      call.format.append(first == '%' ? 2 : 1, first);
      format.remove_prefix(1);
    }
  }
  if (fields != values.size() || fields > most_arguments) {
    throw Error(
        FindingKind::format,
        fmt::format("the format has {} for {}; give each value a {{}}, and print at most {}",
                    count_of(fields, "field"), count_of(values.size(), "value"), most_arguments),
        where);
  }
  return call;
}

}  // namespace warpsmith
