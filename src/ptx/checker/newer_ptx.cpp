#include "ptx/checker/newer_ptx.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

bool may_be_special_register(Node name, const SymbolTable& symbols) {
  const std::string_view text = name.text();
  return text.starts_with('%') && symbols.find(name) == nullptr &&
         spec::find_special_register(text) == nullptr && !is_spelled_like_register(name);
}

bool has_unknown_type(const Symbol* symbol) {
  return symbol != nullptr && symbol->variable && !symbol->variable->type &&
         symbol->variable->opaque_type.empty();
}

std::string unchecked_in_words(Node node) {
  if (node.kind() == Kind::instruction) {
    return InstructionView(node).spelling();
  }
  return std::string(node.first_token().text());
}

}  // namespace

bool is_spelled_like_register(Node node) {
  const NumberedName name(node.text());
  return node.kind() == Kind::name && name.stem.starts_with('%') && name.stem.size() <= 3 &&
         name.number && spec::find_special_register(node.text()) == nullptr;
}

bool has_unknown_word(const InstructionView& instruction, const SymbolTable& symbols) {
  bool is_unknown = !spec::find_opcode(instruction.opcode);
  for (const std::string_view modifier : instruction.modifiers) {
    is_unknown |= !spec::find_modifier(fmt::format(".{}", modifier));
  }
  for (const Node operand : instruction.operands) {
    walk(operand, [&](Node node) { is_unknown |= has_unknown_type(symbols.find(node)); });
  }
  if ((instruction.opcode == "mov" || instruction.opcode == "cvt") &&
      !instruction.operands.empty()) {
    is_unknown |= may_be_special_register(instruction.operands.back().first_token(), symbols);
  }
  return is_unknown;
}

void warn_of_newer_version(const Module& module, Dialect dialect, Report& report) {
  constexpr std::size_t most_notes = 5;
  Violation warning = {
      FindingKind::version,
      fmt::format("PTX {} is newer than {}, the newest version in Warpsmith's spec; "
                  "what the spec lacks is not checked",
                  to_string(dialect.version), to_string(spec::tables.versions.back()))};
  std::vector<std::string> named;
  for (const Node node : report.unchecked) {
    const std::string words = unchecked_in_words(node);
    if (named.size() < most_notes && !contains(named, words)) {
      named.push_back(words);
      warning.notes.push_back(
          fmt::format("not checked: '{}' on line {}", words, node.diagnose({}, "").line));
    }
  }
  report.add(find_directive(module.root(), ".version").last(), std::move(warning),
             Severity::warning);
}

}  // namespace warpsmith::ptx
