// A directive that writes data, as the C++ of one `Data`.
#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "amdgcn/builder/state.hpp"
#include "amdgcn/ir/blocks.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/lift/lifting.hpp"
#include "support/affixes.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

Entry entry_of(const Directive& directive, std::string text, std::uint64_t bytes) {
  return {Entry::Kind::data, directive.place, nullptr, std::move(text), bytes};
}

Entry row_of(const Directive& directive, Type type, const std::vector<std::string>& values) {
  return entry_of(directive, fmt::format("{{{}, {{{}}}}}", to_string(type), join(values, ", ")),
                  values.size() * size_of(type));
}

std::string real_text(const Directive& directive, Node argument) {
  const bool is_negative = argument.kind() == Kind::unary && argument.first().text() == "-";
  const Node number = is_negative ? argument.last() : argument;
  const std::optional<double> real = parse_number<double>(number.text());
  if (!real || !std::isfinite(*real)) {
    cannot_lift(directive.place, "a real number that is not finite and decimal: give its bits");
  }
  return double_literal(is_negative ? -*real : *real);
}

Entry numbers(const Directive& directive, Type type, Layout& layout) {
  const std::vector<Node> arguments = arguments_of(directive.place.node);
  std::vector<std::string> values;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<std::int64_t> value = directive.values[i];
    if (is_float(type)) {
      values.push_back(real_text(directive, arguments[i]));
    } else if (!value) {
      mention(directive.spellings[i], directive.place, layout);
      values.push_back(text_value(directive.spellings[i]));
    } else if (fits_in_bytes(*value, size_of(type))) {
      values.push_back(integer_value(*value));
    } else {
      cannot_lift(directive.place, fmt::format("{} in {} bytes", *value, size_of(type)));
    }
  }
  return row_of(directive, type, values);
}

// `.fill count, size, value`, and `.zero count, value` with its other spellings.
Entry repetition(const Directive& directive) {
  std::vector<std::optional<std::int64_t>> values = directive.values;
  if (directive.name != ".fill" && !values.empty()) {
    values.insert(values.begin() + 1, 1);
  }
  if (values.empty() || values.size() > 3 || contains(values, std::nullopt) || *values[0] < 0) {
    cannot_lift(directive.place, "a repetition whose count and value are not known at its line");
  }
  const auto count = static_cast<std::uint64_t>(*values[0]);
  const std::int64_t size = values.size() > 1 ? *values[1] : 1;
  const std::map<std::int64_t, Type> types = {{1, u8}, {2, u16}, {4, u32}, {8, u64}};
  if (!types.contains(size)) {
    cannot_lift(directive.place, "a repeated value whose size is not 1, 2, 4 or 8 bytes");
  }
  const std::int64_t mask = (std::int64_t{1} << (8 * std::min<std::int64_t>(size, 4))) - 1;
  const std::int64_t value = values.size() > 2 ? *values[2] & mask : 0;
  Entry entry = entry_of(directive,
                         size == 1 && value == 0
                             ? fmt::format("Data::zeros({})", count)
                             : fmt::format("{{{}, {{{}}}, {}}}", to_string(types.at(size)),
                                           integer_value(value), count),
                         count * size);
  entry.is_compilers_padding = count == padding_words && size == 4 && value == nop_word;
  return entry;
}

// Consumes the escape that follows a backslash. Returns nothing if the assembler does not know it.
std::optional<char> take_escape(std::string_view& text) {
  const bool is_hexadecimal = remove_prefix(text, "x") || remove_prefix(text, "X");
  const std::string_view digits = is_hexadecimal ? text : text.substr(0, 3);
  std::uint64_t code = 0;
  const auto [end, error] =
      std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), code,
                      is_hexadecimal ? 16 : 8);
  if (error == std::errc()) {
    text.remove_prefix(end - std::to_address(digits.begin()));
    return static_cast<char>(code);
  }
  constexpr std::string_view letters = "bfnrt\"\\";
  constexpr std::string_view characters = "\b\f\n\r\t\"\\";
  if (is_hexadecimal || text.empty() || !contains(letters, text[0])) {
    return std::nullopt;
  }
  const char character = characters[letters.find(text[0])];
  text.remove_prefix(1);
  return character;
}

std::string characters_of(const Directive& directive, Node string) {
  if (string.kind() != Kind::string) {
    cannot_lift(directive.place, "characters that are not in double quotes");
  }
  std::string characters;
  for (std::string_view rest = unquoted(string); !rest.empty();) {
    const char first = rest[0];
    rest.remove_prefix(1);
    const std::optional<char> next = first == '\\' ? take_escape(rest) : first;
    if (!next) {
      cannot_lift(directive.place, "an escape that the assembler does not know");
    }
    characters += *next;
  }
  return characters;
}

Entry strings(const Directive& directive) {
  std::string bytes;
  for (const Node string : arguments_of(directive.place.node)) {
    bytes += characters_of(directive, string);
    bytes.append(directive.name == ".ascii" ? 0 : 1, '\0');
  }
  std::string_view text = bytes;
  const auto is_printable = [](char c) {
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\t';
  };
  if (remove_suffix(text, {"\0", 1}) && std::ranges::all_of(text, is_printable)) {
    return entry_of(directive, fmt::format("Data::string({})", string_literal(text)), bytes.size());
  }
  std::vector<std::string> values;
  for (const char c : bytes) {
    values.push_back(std::to_string(static_cast<unsigned char>(c)));
  }
  return row_of(directive, u8, values);
}

}  // namespace

std::optional<Entry> lift_data(const Directive& directive, Layout& layout) {
  static const std::map<std::string_view, Type> types = {
      {".byte", u8},   {".short", u16}, {".value", u16},  {".2byte", u16},
      {".long", u32},  {".int", u32},   {".4byte", u32},  {".quad", u64},
      {".8byte", u64}, {".float", f32}, {".single", f32}, {".double", f64}};
  const std::string& name = directive.name;
  if (types.contains(name)) {
    return numbers(directive, types.at(name), layout);
  }
  if (name == ".fill" || name == ".zero" || name == ".space" || name == ".skip") {
    return repetition(directive);
  }
  if (name == ".ascii" || name == ".asciz" || name == ".string") {
    return strings(directive);
  }
  return std::nullopt;
}

}  // namespace warpsmith::amdgcn
