#include "ptx/builder/registers.hpp"

#include <utility>

#include "ptx/checker/spec.hpp"
#include "support/expr/expr_node.hpp"
#include "warpsmith/ptx/instruction.hpp"

namespace warpsmith::ptx {
namespace {

// Indexed by `Type`. No register is declared bf16 or bf16x2.
constexpr std::array<std::string_view, type_count> unnamed_stems = {
    "%p",  "%rb", "%rs", "%r",  "%rd", "%rq", "%ub", "%us", "%u",  "%ud",
    "%sb", "%ss", "%s",  "%sd", "%h",  "",    "%f",  "%fd", "%hh", ""};

Type declared_type(Type type) {
  return is_byte_float(type) ? b8 : spec::modifier(modifier(type)).type;
}

NodeId write_declarator(IrWriter& writer, std::string_view name, int count) {
  if (count == 0) {
    return writer.group(Kind::declarator, {writer.name(name)});
  }
  return writer.group(Kind::declarator, {writer.name(name), writer.symbol("<"),
                                         writer.integer(count), writer.symbol(">")});
}

// The table is built only once, because there are about ninety special registers.
const NameTable& special_names() {
  static const NameTable table = [] {
    NameTable names;
    for (const spec::SpecialRegister& special : spec::tables.special_registers) {
      names.claim(special.name);
    }
    return names;
  }();
  return table;
}

}  // namespace

RegisterFile::RegisterFile() : names(&special_names()) {}

std::uint32_t RegisterFile::add_undeclared(Type type, std::string name, std::size_t scope) {
  registers_.push_back({std::move(name), type, declared_type(type), scope});
  return static_cast<std::uint32_t>(registers_.size() - 1);
}

std::uint32_t RegisterFile::extend(Declarator& range, Type type, int count, std::size_t scope) {
  const auto first = static_cast<std::uint32_t>(registers_.size());
  for (int i = 0; i < count; ++i) {
    add_undeclared(type, range.name + std::to_string(range.count++), scope);
  }
  return first;
}

std::uint32_t RegisterFile::add_unnamed(Type type, int count, std::size_t scope) {
  const auto declared = static_cast<std::size_t>(declared_type(type));
  Declarator& range = unnamed_.at(declared);
  if (range.name.empty()) {
    range.name = names.claim_stem(unnamed_stems.at(declared));
  }
  return extend(range, type, count, scope);
}

std::uint32_t RegisterFile::add_named(Type type, std::string_view name, std::size_t scope) {
  const std::string unique = names.claim("%" + std::string(name));
  named_[scope][declared_type(type)].push_back({unique, 0});
  return add_undeclared(type, unique, scope);
}

std::uint32_t RegisterFile::add_range(Type type, int count, std::string_view name,
                                      std::size_t scope) {
  std::vector<Declarator>& named = named_[scope][declared_type(type)];
  named.push_back({names.claim_stem("%" + std::string(name)), 0});
  return extend(named.back(), type, count, scope);
}

std::uint32_t RegisterFile::add_vector(Type type, int width, const std::string& name,
                                       std::size_t scope) {
  const auto first = static_cast<std::uint32_t>(registers_.size());
  for (int i = 0; i < width; ++i) {
    registers_.push_back({name, type, declared_type(type), scope, width, i});
  }
  return first;
}

void RegisterFile::end(Regs registers) {
  for (const Reg reg : registers) {
    registers_[reg.id.index].has_ended = true;
  }
}

std::vector<NodeId> RegisterFile::take_declarations(std::size_t scope, IrWriter& writer) {
  std::map<Type, std::vector<Declarator>> by_type = std::exchange(named_[scope], {});
  for (std::size_t type = 0; scope == 0 && type < unnamed_.size(); ++type) {
    if (unnamed_.at(type).count > 0) {
      by_type[static_cast<Type>(type)].push_back(unnamed_.at(type));
    }
  }
  constexpr std::size_t names_in_a_line = 6;
  std::vector<NodeId> statements;
  for (const auto& [type, declarators] : by_type) {
    for (std::size_t i = 0; i < declarators.size(); ++i) {
      if (i % names_in_a_line == 0) {
        statements.push_back(
            writer.group(Kind::declaration,
                         {writer.word(".reg"), writer.word(spec::modifier(modifier(type)).text)}));
      }
      const bool ends_line = (i + 1) % names_in_a_line == 0 || i + 1 == declarators.size();
      writer.append(statements.back(),
                    write_declarator(writer, declarators[i].name, declarators[i].count));
      writer.append(statements.back(), writer.symbol(ends_line ? ";" : ","));
    }
  }
  return statements;
}

}  // namespace warpsmith::ptx
