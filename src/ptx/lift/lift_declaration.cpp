// A variable as a `ptx::Declaration`.
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "ptx/ir/constant.hpp"
#include "ptx/ir/words.hpp"
#include "ptx/lift/lifting.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Sizes = std::span<const std::uint64_t>;

constexpr std::uint64_t max_values = std::uint64_t{1} << 20U;

std::uint64_t product(Sizes sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies());
}

// Lifts `name` or `generic(name)`, each with an optional `+offset` and mask such as `0xFF00(...)`.
std::string lift_address(Node node, const Lifting& lifting) {
  if (node.kind() == Kind::application && node.first().kind() == Kind::integer) {
    const std::uint64_t mask = evaluate(node.first()).value_or(Constant()).bits;
    const int byte = std::countr_zero(mask) / 8;
    const Node inner = items(node.last()).at(0);
    if (byte > 7 || mask != std::uint64_t{0xFF} << (8 * byte)) {
      cannot_lift(node, "a mask that is not one whole byte");
    }
    if (const std::optional<Constant> constant = evaluate(inner)) {
      return std::to_string((constant->bits & mask) >> (8 * byte));
    }
    return fmt::format("ptx::byte_of({}, {})", lift_address(inner, lifting), byte);
  }
  const bool has_offset = node.kind() == Kind::infix;
  const Node base = has_offset ? node.first() : node;
  const bool is_generic = base.kind() == Kind::application;
  const Node name = is_generic ? items(base.last()).at(0) : base;
  const Symbol* symbol = lifting.symbols.find(name);
  const std::optional<std::int64_t> offset = has_offset ? trailing_offset(node) : 0;
  if (symbol == nullptr || symbol->function != NodeId::none || !offset || !fits_in(*offset, s32) ||
      (has_offset && !symbol->variable)) {
    cannot_lift(node, "this initial value");
  }
  const std::string place =
      lifting.name(name) + (has_offset ? fmt::format(".at({})", *offset) : "");
  return is_generic && symbol->variable ? fmt::format("ptx::generic({})", place) : place;
}

std::string lift_value(Node node, Type type, const Lifting& lifting) {
  const std::optional<Constant> constant = evaluate(node);
  if (!constant) {
    return lift_address(node, lifting);
  }
  if (constant->is_integer() && !fits_in_bytes(constant->integer(), size_of(type))) {
    cannot_lift(node, fmt::format("a value that is too large for {}", to_string(type)));
  }
  if (!constant->is_integer() && !is_float(type) &&
      size_of(type) != (constant->of == Constant::Class::single ? 4 : 8)) {
    cannot_lift(node,
                fmt::format("a float literal whose size differs from that of {}", to_string(type)));
  }
  return lift_constant(node).value_or("");
}

std::optional<std::string> as_c_string(std::span<const Node> values) {
  std::string text;
  for (const Node value : values) {
    const std::optional<Constant> byte = evaluate(value);
    const bool is_last = text.size() + 1 == values.size();
    const std::uint64_t code = byte && byte->is_integer() ? byte->bits : 0xFF;
    if (code == 0 && is_last) {
      break;
    }
    if ((code < ' ' && code != '\n' && code != '\t') || code > '~') {
      return std::nullopt;
    }
    text += static_cast<char>(code);
  }
  return text;
}

std::string lift_values(const VariableView& variable, std::span<const Node> values,
                        std::uint64_t count, const Lifting& lifting) {
  const Type type = variable.type.value_or(b8);
  const std::optional<std::string> text = size_of(type) == 1 ? as_c_string(values) : std::nullopt;
  if (text && text->size() > 1 && text->size() + 1 == count) {
    return fmt::format("ptx::c_string({})", string_literal(*text));
  }
  if (values.size() > max_values) {
    cannot_lift(variable.node,
                "an initializer of over a million values, which is too large for a C++ compiler");
  }
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Node value : values) {
    texts.push_back(lift_value(value, type, lifting));
  }
  return fmt::format("{{{}}}", join(texts, ", "));
}

}  // namespace

std::string lift_space(Space space) {
  return fmt::format("Space::{}", space == Space::constant ? "constant" : space_name(space));
}

std::string lift_linkage(std::string_view word) {
  if (word.empty()) {
    return "ptx::Linkage::internal";
  }
  return fmt::format("ptx::Linkage::{}", word == ".extern" ? "external" : word.substr(1));
}

std::vector<std::string> lift_pragmas(Node directive) {
  std::vector<std::string> literals;
  for (const Node part : directive.children()) {
    if (part.kind() == Kind::string) {
      literals.push_back(string_literal(part.text().substr(1, part.text().size() - 2)));
    }
  }
  return literals;
}

std::string lift_declaration(const VariableView& variable, Node declaration, std::string_view name,
                             const Lifting& lifting) {
  const Node attribute = declaration.child(Kind::attribute);
  if (!variable.type || variable.range || attribute.child(".unified") ||
      variable.space == Space::generic) {
    cannot_lift(variable.node, "this kind of variable here");
  }
  const std::vector<Node> values = initial_values(variable.initializer);
  std::vector<std::uint64_t> sizes = variable.dimensions;
  if (!sizes.empty() && sizes[0] == 0 && variable.initializer) {
    sizes[0] = items(variable.initializer).size();
  }
  const std::uint64_t count = product(sizes) * static_cast<std::uint64_t>(variable.vector_width);

  std::string text =
      fmt::format("{{.type = {}, .name = {}", to_string(*variable.type), string_literal(name));
  if (!sizes.empty() || variable.vector_width > 1) {
    text += fmt::format(", .count = {}", count);
  }
  if (std::cmp_not_equal(variable.alignment, size_of(*variable.type))) {
    text += fmt::format(", .alignment = {}", variable.alignment);
  }
  if (!variable.linkage.empty()) {
    text += ", .linkage = " + lift_linkage(variable.linkage);
  }
  text += attribute ? ", .is_managed = true" : "";
  if (!values.empty()) {
    text += ", .values = " + lift_values(variable, values, count, lifting);
  }
  return text + "}";
}

}  // namespace warpsmith::ptx
