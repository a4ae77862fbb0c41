// Writes declarations and their initializers.
#include <array>

#include <fmt/core.h>

#include "ptx/builder/module_state.hpp"
#include "ptx/ir/words.hpp"
#include "support/bits.hpp"

namespace warpsmith::ptx {

InitialValue generic(Variable variable) {
  InitialValue address = variable;
  address.is_generic = true;
  return address;
}

InitialValue byte_of(InitialValue address, int byte) {
  address.byte = byte;
  return address;
}

std::vector<InitialValue> c_string(std::string_view text) {
  std::vector<InitialValue> bytes;
  bytes.reserve(text.size() + 1);
  for (const char c : text) {
    bytes.emplace_back(static_cast<unsigned char>(c));
  }
  bytes.emplace_back(0);
  return bytes;
}

NodeId ModuleState::write_linkage(Linkage linkage) {
  constexpr std::array words = {"", ".visible", ".extern", ".weak", ".common"};
  return linkage == Linkage::internal ? NodeId::none
                                      : writer.word(words.at(static_cast<std::size_t>(linkage)));
}

NodeId ModuleState::write_initial_value(const InitialValue& initial, Type type, Location where) {
  const auto applied = [&](NodeId function, NodeId argument) {
    return writer.group(Kind::application,
                        {function, writer.bracketed(Kind::list, "()", {&argument, 1})});
  };
  const Scalar scalar = OperandData(initial.value, where).parts[0];
  NodeId node = NodeId::none;
  if (const auto* integer = std::get_if<std::int64_t>(&scalar)) {
    if (!fits_in_bytes(*integer, size_of(type))) {
      throw Error(FindingKind::declaration,
                  fmt::format("{} does not fit in {}", *integer, to_string(type)), where);
    }
    node = writer.integer(*integer);
  } else if (const auto* single = std::get_if<float>(&scalar)) {
    node = size_of(type) == 8 ? writer.real(*single, type) : writer.single(*single);
  } else if (const auto* real = std::get_if<double>(&scalar)) {
    node = writer.real(*real, type);
  } else if (const auto* function = std::get_if<Function>(&scalar)) {
    node = writer.name(info(*function, where).name);
  } else {
    const Variable variable = std::get<Variable>(scalar);
    if (variable.space != Space::global && variable.space != Space::constant) {
      throw Error(FindingKind::declaration,
                  "an initializer can take the address only of a .global or .const variable",
                  where);
    }
    node = writer.name(info(variable, where).name);
    node = initial.is_generic ? applied(writer.name("generic"), node) : node;
    if (variable.offset != 0) {
      node = writer.group(Kind::infix, {node, writer.symbol("+"), writer.integer(variable.offset)});
    }
  }
  if (!initial.byte) {
    return node;
  }
  if (*initial.byte < 0 || *initial.byte > 7) {
    throw Error(FindingKind::declaration,
                fmt::format("an address has bytes 0 to 7, not {}", *initial.byte), where);
  }
  return applied(writer.token(Kind::integer,
                              fmt::format("0x{:X}", std::uint64_t{0xFF} << (8 * *initial.byte))),
                 node);
}

NodeId ModuleState::write_declarator(const Declaration& declaration, Location where) {
  const NodeId declarator = writer.group(Kind::declarator, {writer.name(declaration.name)});
  if (declaration.count) {
    const std::uint64_t count =
        *declaration.count != 0 ? *declaration.count : declaration.values.size();
    writer.append(declarator, writer.symbol("["));
    if (count != 0) {
      writer.append(declarator, writer.token(Kind::integer, std::to_string(count)));
    }
    writer.append(declarator, writer.symbol("]"));
  }
  std::vector<NodeId> values;
  values.reserve(declaration.values.size());
  for (const InitialValue& value : declaration.values) {
    values.push_back(write_initial_value(value, declaration.type, where));
  }
  if (!values.empty()) {
    const bool is_list = declaration.count || values.size() > 1;
    writer.append(declarator, writer.symbol("="));
    writer.append(declarator, is_list ? writer.bracketed(Kind::vector, "{}", values) : values[0]);
  }
  return declarator;
}

NodeId ModuleState::write_declaration(Space space, const Declaration& declaration, Site site,
                                      Location where, std::optional<Pointee> pointee) {
  if (space == Space::generic) {
    throw Error(FindingKind::declaration,
                "a variable needs a state space: generic is only a way to address one", where);
  }
  const NodeId node = writer.group(Kind::declaration, {write_linkage(declaration.linkage)});
  const auto add_word = [&](std::string_view word) {
    writer.append(node, writer.word(fmt::format(".{}", word)));
  };
  const auto add_alignment = [&](std::uint32_t alignment) {
    if (alignment != 0) {
      add_word("align");
      writer.append(node, writer.integer(alignment));
    }
  };
  add_word(space_name(space));
  if (declaration.is_managed) {
    writer.append(node,
                  writer.group(Kind::attribute, {writer.word(".attribute"), writer.symbol("("),
                                                 writer.word(".managed"), writer.symbol(")")}));
  }
  add_alignment(declaration.alignment);
  add_word(to_string(moved_type(declaration.type)));
  if (pointee) {
    add_word("ptr");
    if (pointee->space != Space::generic) {
      add_word(space_name(pointee->space));
    }
    add_alignment(pointee->alignment);
  }
  writer.append(node, write_declarator(declaration, where));
  if (site == Site::module || site == Site::body) {
    writer.append(node, writer.symbol(";"));
  }
  require_clean(
      [&](Dialect dialect, Report& report) {
        check_declaration(writer.node(node), site, dialect, report);
      },
      where);
  return node;
}

// As in ptxas, at most one declaration defines the variable, and a later one has a linkage.
void ModuleState::require_alike(const DeclaredVariable& earlier, Space space,
                                const Declaration& declaration, Location where) const {
  if (earlier.linkage != Linkage::external && declaration.linkage != Linkage::external) {
    require_new(declaration.name, where);
  }
  if (declaration.linkage == Linkage::internal || earlier.handle.space != space ||
      earlier.type != declaration.type) {
    throw Error(
        FindingKind::name,
        fmt::format("'{}' was already declared with a different type, state space or linkage",
                    declaration.name),
        where);
  }
}

Variable ModuleState::add_variable(Space space, const Declaration& declaration, Location where,
                                   const std::string& comments) {
  const auto known = declared_variables_.find(declaration.name);
  if (known == declared_variables_.end()) {
    require_new(declaration.name, where);
  } else {
    require_alike(known->second, space, declaration, where);
  }
  const NodeId node = write_declaration(space, declaration, Site::module, where);
  if (!comments.empty()) {
    writer.tree().set_trivia(writer.node(node).first_token().id(), "\n" + comments);
  }
  add_statement(node);
  if (known != declared_variables_.end()) {
    if (declaration.linkage != Linkage::external) {
      known->second.linkage = declaration.linkage;
    }
    return known->second.handle;
  }
  variables_.push_back(
      {names.claim(declaration.name), storage_of(variables(writer.node(node))[0])});
  const Variable handle = {{owner, static_cast<std::uint32_t>(variables_.size() - 1)}, space};
  declared_variables_.emplace(declaration.name,
                              DeclaredVariable{handle, declaration.type, declaration.linkage});
  return handle;
}

Variable ModuleState::add_opaque(Opaque type, std::string_view name, Linkage linkage,
                                 Location where) {
  require_new(name, where);
  if (type == Opaque::samplerref && !options.independent_samplers) {
    throw Error(FindingKind::declaration, "a sampler needs ModuleOptions::independent_samplers",
                where);
  }
  constexpr std::array<std::string_view, 3> words = {".texref", ".samplerref", ".surfref"};
  const std::string_view word = words.at(static_cast<std::size_t>(type));
  add_statement(
      writer.group(Kind::declaration,
                   {write_linkage(linkage), writer.word(".global"), writer.word(word),
                    writer.group(Kind::declarator, {writer.name(name)}), writer.symbol(";")}));
  variables_.push_back({.name = names.claim(name), .storage = {}, .opaque_type = word.substr(1)});
  return {{owner, static_cast<std::uint32_t>(variables_.size() - 1)}, Space::global};
}

}  // namespace warpsmith::ptx
