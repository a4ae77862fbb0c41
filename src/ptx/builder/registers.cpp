#include "ptx/builder/registers.hpp"

#include "ptx/checker/spec.hpp"
#include "warpsmith/ptx/instruction.hpp"

namespace warpsmith::ptx {
namespace {

// By `Type`. No register is declared bf16 or bf16x2.
constexpr std::array<std::string_view, type_count> unnamed_stems = {
    "%p",  "%rb", "%rs", "%r",  "%rd", "%rq", "%ub", "%us", "%u",  "%ud",
    "%sb", "%ss", "%s",  "%sd", "%h",  "",    "%f",  "%fd", "%hh", ""};

Type declared_type(Type type) {
  return spec::modifier(modifier(type)).type;
}

}  // namespace

RegisterFile::RegisterFile() {
  for (const spec::SpecialRegister& special : spec::tables.special_registers) {
    names_.claim(special.name);
  }
}

std::uint32_t RegisterFile::extend(Declarator& range, Type declared, int count) {
  const auto first = static_cast<std::uint32_t>(registers_.size());
  for (int i = 0; i < count; ++i) {
    registers_.push_back({range.name + std::to_string(range.count++), declared});
  }
  return first;
}

std::uint32_t RegisterFile::add_unnamed(Type type, int count) {
  const Type declared = declared_type(type);
  Declarator& range = bank(declared).unnamed;
  if (range.name.empty()) {
    range.name = names_.claim_stem(unnamed_stems.at(static_cast<std::size_t>(declared)));
  }
  return extend(range, declared, count);
}

std::uint32_t RegisterFile::add_named(Type type, std::string_view name) {
  const Type declared = declared_type(type);
  registers_.push_back({names_.claim("%" + std::string(name)), declared});
  bank(declared).named.push_back({registers_.back().name, 0});
  return static_cast<std::uint32_t>(registers_.size() - 1);
}

std::uint32_t RegisterFile::add_range(Type type, int count, std::string_view name) {
  const Type declared = declared_type(type);
  std::vector<Declarator>& named = bank(declared).named;
  named.push_back({names_.claim_stem("%" + std::string(name)), 0});
  return extend(named.back(), declared, count);
}

std::vector<NodeId> RegisterFile::declarations(IrWriter& writer) const {
  constexpr std::size_t names_in_a_line = 6;
  std::vector<NodeId> statements;
  for (std::size_t type = 0; type < banks_.size(); ++type) {
    std::vector<Declarator> declarators = banks_.at(type).named;
    if (banks_.at(type).unnamed.count > 0) {
      declarators.push_back(banks_.at(type).unnamed);
    }
    const std::string_view type_word = spec::modifier(modifier(static_cast<Type>(type))).text;
    for (std::size_t i = 0; i < declarators.size(); ++i) {
      if (i % names_in_a_line == 0) {
        statements.push_back(
            writer.group(Kind::declaration, {writer.word(".reg"), writer.word(type_word)}));
      }
      const NodeId declarator = writer.group(Kind::declarator, {writer.name(declarators[i].name)});
      if (declarators[i].count > 0) {
        writer.append(declarator, writer.symbol("<"));
        writer.append(declarator, writer.integer(declarators[i].count));
        writer.append(declarator, writer.symbol(">"));
      }
      const bool ends_line = (i + 1) % names_in_a_line == 0 || i + 1 == declarators.size();
      writer.append(statements.back(), declarator);
      writer.append(statements.back(), writer.symbol(ends_line ? ";" : ","));
    }
  }
  return statements;
}

}  // namespace warpsmith::ptx
