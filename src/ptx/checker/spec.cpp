#include "ptx/checker/spec.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

namespace warpsmith::ptx::spec {
namespace {

template <class Row>
const Row* find_by_name(std::span<const Row> rows, std::string_view name) {
  const auto found = std::ranges::find(rows, name, &Row::name);
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

std::span<const Form> forms_of(Op op) {
  static const auto by_opcode = [] {
    std::vector<std::span<const Form>> index;
    index.reserve(tables.opcodes.size());
    for (std::size_t i = 0; i < tables.opcodes.size(); ++i) {
      index.emplace_back(std::ranges::equal_range(tables.forms, static_cast<Op>(i), {}, &Form::op));
    }
    return index;
  }();
  return by_opcode.at(static_cast<std::size_t>(op));
}

std::optional<Op> find_opcode(std::string_view name) {
  const auto found = std::ranges::lower_bound(tables.opcodes, name);
  if (found == tables.opcodes.end() || *found != name) {
    return std::nullopt;
  }
  return static_cast<Op>(found - tables.opcodes.begin());
}

std::optional<Mod> find_modifier(std::string_view text) {
  static const auto by_text = [] {
    std::unordered_map<std::string_view, Mod> index;
    for (std::size_t i = 1; i < tables.modifiers.size(); ++i) {
      index.emplace(tables.modifiers[i].text, static_cast<Mod>(i));
    }
    return index;
  }();
  const auto found = by_text.find(text);
  return found == by_text.end() ? std::nullopt : std::optional(found->second);
}

const SpecialRegister* find_special_register(std::string_view name) {
  return find_by_name(tables.special_registers, name);
}

const Directive* find_directive(std::string_view name) {
  return find_by_name(tables.directives, name);
}

}  // namespace warpsmith::ptx::spec
