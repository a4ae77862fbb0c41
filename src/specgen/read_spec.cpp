#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "specgen/model.hpp"
#include "support/text.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::specgen {
namespace {

using Json = nlohmann::json;

// What a row inherits from its instruction, its family and common.json.
struct Scope {
  std::map<std::string, std::string> sets;
  std::map<std::string, Gate> modifier_gates;
  Gate gate;

  SetLookup lookup() const {
    return [this](const std::string& name) {
      if (!sets.contains(name)) {
        throw Error("spec", fmt::format("no set is named ${}", name));
      }
      return sets.at(name);
    };
  }
};

void allow_keys(const Json& object, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"sets", "gates", "ptx", "sm"});
  for (const auto& item : object.items()) {
    if (std::ranges::find(keys, item.key()) == keys.end()) {
      throw Error("spec",
                  fmt::format("unknown key '{}'{}", item.key(), suggestion(item.key(), keys)));
    }
  }
}

Gate read_gate(const Json& object, const Gate& inherited = {}) {
  return {object.value("ptx", inherited.ptx), object.value("sm", inherited.sm)};
}

Scope enter(Scope scope, const Json& object) {
  const Json sets = object.value("sets", Json::object());
  for (const auto& item : sets.items()) {
    scope.sets[item.key()] = item.value().get<std::string>();
  }
  const Json gates = object.value("gates", Json::object());
  for (const auto& item : gates.items()) {
    for (const std::string& modifier : expand_set(item.key(), scope.lookup())) {
      scope.modifier_gates[modifier] = read_gate(item.value());
    }
  }
  scope.gate = read_gate(object, scope.gate);
  return scope;
}

Form read_form(const Json& row, const std::string& name, const Scope& outer) {
  Form form;
  form.syntax = row.at("syntax").get<std::string>();
  try {
    allow_keys(row, {"syntax", "operands"});
    if (!form.syntax.starts_with(name)) {
      throw Error("spec", fmt::format("the syntax must begin with the name '{}'", name));
    }
    const Scope scope = enter(outer, row);
    form.slots = parse_syntax(form.syntax, scope.lookup());
    form.gate = scope.gate;
    form.modifier_gates = scope.modifier_gates;
    for (const Json& operand : row.at("operands")) {
      form.operands.push_back(parse_operand(operand.get<std::string>(), form.slots));
    }
  } catch (const Error& error) {
    throw Error("spec", fmt::format("in '{}': {}", form.syntax, error.diagnostic().message));
  }
  return form;
}

void read_family(const Json& family, const Scope& common, Spec& spec) {
  allow_keys(family, {"instructions"});
  const Scope family_scope = enter(common, family);
  for (const Json& entry : family.at("instructions")) {
    allow_keys(entry, {"name", "doc", "forms"});
    const Scope scope = enter(family_scope, entry);
    Instruction& instruction = spec.instructions.emplace_back();
    instruction.name = entry.at("name").get<std::string>();
    instruction.doc = entry.at("doc").get<std::string>();
    for (const Json& row : entry.at("forms")) {
      instruction.forms.push_back(read_form(row, instruction.name, scope));
    }
  }
}

Scope read_common(const Json& common, Spec& spec) {
  allow_keys(common, {"versions", "targets", "ordered", "register_types"});
  Scope scope = enter({}, common);
  common.at("versions").get_to(spec.versions);
  common.at("register_types").get_to(spec.register_types);
  for (const Json& target : common.at("targets")) {
    const Gate gate = read_gate(target);
    spec.targets.push_back({gate.sm, gate.ptx});
  }
  for (const auto& item : common.at("ordered").items()) {
    for (const std::string& modifier :
         expand_set(item.value().get<std::string>(), scope.lookup())) {
      spec.order_classes[modifier] = item.key();
    }
  }
  return scope;
}

void read_special_registers(const Json& file, Spec& spec) {
  for (const Json& row : file.at("registers")) {
    allow_keys(row, {"name", "type", "xyz", "doc"});
    spec.special_registers.push_back(
        {row.at("name").get<std::string>(), row.at("type").get<std::string>(),
         row.at("doc").get<std::string>(), row.value("xyz", false), read_gate(row)});
  }
}

// Runs `read` on a file's JSON, and puts the file's name on whatever goes wrong.
void with_file(const std::filesystem::path& path, const std::function<void(const Json&)>& read) {
  try {
    read(Json::parse(read_file(path)));
  } catch (const Json::exception& error) {
    throw Error(Diagnostic{"spec", error.what(), path.string()});
  } catch (const Error& error) {
    throw Error(Diagnostic{"spec", error.diagnostic().message, path.string()});
  }
}

}  // namespace

Spec read_spec(const std::filesystem::path& folder) {
  Spec spec;
  Scope common;
  with_file(folder / "common.json", [&](const Json& file) { common = read_common(file, spec); });
  with_file(folder / "special_registers.json",
            [&](const Json& file) { read_special_registers(file, spec); });

  std::set<std::filesystem::path> families;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() == ".json" && path.stem() != "common" &&
        path.stem() != "special_registers") {
      families.insert(path);
    }
  }
  for (const std::filesystem::path& path : families) {
    with_file(path, [&](const Json& file) { read_family(file, common, spec); });
  }
  std::ranges::stable_sort(spec.instructions, {}, &Instruction::opcode);
  return spec;
}

std::vector<std::string> Spec::opcodes() const {
  std::set<std::string> names;
  for (const Instruction& instruction : instructions) {
    names.insert(instruction.opcode());
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> Spec::modifiers() const {
  std::set<std::string> used;
  for (const Instruction& instruction : instructions) {
    for (const Form& form : instruction.forms) {
      for (const Slot& slot : form.slots) {
        used.insert(slot.choices.begin(), slot.choices.end());
      }
    }
  }
  std::vector<std::string> names;
  for (int type = 0; type < type_count; ++type) {
    names.emplace_back(to_string(static_cast<Type>(type)));
    used.erase(names.back());
  }
  names.insert(names.end(), used.begin(), used.end());
  return names;
}

}  // namespace warpsmith::specgen
