#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "specgen/ptx/model.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"
#include "warpsmith/support/type.hpp"

namespace warpsmith::specgen {
namespace {

using Json = nlohmann::json;

// What a row inherits from its instruction, its family and common.json.
struct Scope {
  std::map<std::string, std::string> sets;
  std::map<std::string, Gate> modifier_gates;
  std::vector<Rule> rules;
  std::string operands;
  Gate gate;
  std::optional<Gate> also;

  SetLookup lookup() const {
    return [this](const std::string& name) {
      if (!sets.contains(name)) {
        throw Error(FindingKind::spec, fmt::format("no set is named ${}", name));
      }
      return sets.at(name);
    };
  }
};

void allow_keys(const Json& object, std::vector<std::string> keys) {
  keys.insert(keys.end(), {"sets", "fields", "gates", "rules", "operands", "ptx", "sm", "also"});
  for (const auto& item : object.items()) {
    if (std::ranges::find(keys, item.key()) == keys.end()) {
      throw Error(FindingKind::spec,
                  fmt::format("unknown key '{}'{}", item.key(), suggestion(item.key(), keys)));
    }
  }
}

Gate read_gate(const Json& object, const Gate& inherited = {}) {
  return {object.value("ptx", inherited.ptx), object.value("sm", inherited.sm)};
}

void read_gates(const Json& gates, Scope& scope) {
  for (const auto& item : gates.items()) {
    const std::vector<Names> when = parse_condition(item.key(), scope.lookup());
    if (when.size() > 1) {
      scope.rules.push_back({.when = when, .verb = "gate", .gate = read_gate(item.value())});
      continue;
    }
    for (const std::string& modifier : when.front()) {
      scope.modifier_gates[modifier] = read_gate(item.value());
    }
  }
}

// A long list of operands may be broken into the strings of an array.
std::string read_operands(const Json& operands) {
  return operands.is_array() ? join(operands.get<Names>(), "; ") : operands.get<std::string>();
}

Scope enter(Scope scope, const Json& object) {
  const Json sets = object.value("sets", Json::object());
  for (const auto& item : sets.items()) {
    scope.sets[item.key()] = item.value().get<std::string>();
  }
  const Json fields = object.value("fields", Json::object());
  for (const auto& item : fields.items()) {
    scope.sets[item.key()] = read_operands(item.value());
  }
  read_gates(object.value("gates", Json::object()), scope);
  for (const std::string& rule : object.value("rules", Names())) {
    scope.rules.push_back(parse_rule(rule, scope.lookup()));
  }
  if (object.contains("operands")) {
    scope.operands = read_operands(object.at("operands"));
  }
  if (object.contains("also")) {
    scope.also = read_gate(object.at("also"));
  }
  scope.gate = read_gate(object, scope.gate);
  return scope;
}

// Restricts each rule to the modifiers that the form has, and drops the rules that can then never
// be violated.
std::vector<Rule> rules_for(const Form& form, std::vector<Rule> rules) {
  const auto is_foreign = [&](const std::string& modifier) {
    return std::ranges::none_of(
        form.slots, [&](const Slot& slot) { return contains(slot.all_choices(), modifier); });
  };
  for (Rule& rule : rules) {
    for (Names& list : rule.when) {
      std::erase_if(list, is_foreign);
    }
    if (!std::ranges::all_of(rule.others, is_foreign) || rule.verb == "excludes") {
      std::erase_if(rule.others, is_foreign);
    }
  }
  std::erase_if(rules, [](const Rule& rule) {
    return contains(rule.when, Names()) || (rule.verb == "excludes" && rule.others.empty());
  });
  return rules;
}

Form read_form(const Json& row, const std::string& name, const Scope& outer) {
  const Json& written = row.at("syntax");
  std::string syntax =
      written.is_array() ? join(written.get<Names>(), "") : written.get<std::string>();
  if (syntax.starts_with('*')) {
    syntax.replace(0, 1, name);
  }
  Form form;
  try {
    allow_keys(row, {"syntax", "retired", "tolerated"});
    if (!syntax.starts_with(name)) {
      throw Error(FindingKind::spec, fmt::format("the syntax must begin with the name '{}'", name));
    }
    const Scope scope = enter(outer, row);
    form.is_tolerated = row.value("tolerated", false);
    form.name_slots = static_cast<std::size_t>(std::ranges::count(name, '.'));
    parse_syntax(syntax, scope.lookup(), form);
    form.operands = parse_operands(scope.operands, form.slots, scope.lookup());
    form.gate = scope.gate;
    form.also = scope.also;
    form.modifier_gates = scope.modifier_gates;
    form.rules = rules_for(form, scope.rules);
    if (row.contains("retired")) {
      form.retired = read_gate(row.at("retired"));
    }
  } catch (const Error& error) {
    throw Error(FindingKind::spec, fmt::format("in '{}': {}", syntax, error.diagnostic().message));
  }
  return form;
}

void read_family(const Json& family, const Scope& common, Spec& spec) {
  allow_keys(family, {"instructions"});
  const Scope family_scope = enter(common, family);
  for (const Json& entry : family.at("instructions")) {
    allow_keys(entry, {"name", "doc", "names", "forms"});
    const Scope scope = enter(family_scope, entry);
    const Json docs =
        entry.contains("names") ? entry.at("names") : Json{{entry.at("name"), entry.at("doc")}};
    for (const auto& item : docs.items()) {
      Instruction instruction = {item.key(), item.value().get<std::string>(), {}};
      for (const Json& row : entry.at("forms")) {
        instruction.forms.push_back(
            read_form(row.is_string() ? Json{{"syntax", row}} : row, item.key(), scope));
      }
      spec.instructions.push_back(std::move(instruction));
    }
  }
}

Scope read_common(const Json& common, Spec& spec) {
  allow_keys(common, {"versions", "ordered", "register_types", "repeatable", "ignored"});
  Scope scope = enter({}, common);
  common.at("versions").get_to(spec.versions);
  spec.repeatable = expand_set(common.at("repeatable").get<std::string>(), scope.lookup());
  spec.ignored = expand_set(common.at("ignored").get<std::string>(), scope.lookup());
  const auto invert = [&](const char* key, std::map<std::string, std::string>& by_modifier) {
    for (const auto& item : common.at(key).items()) {
      for (const std::string& name : expand_set(item.value().get<std::string>(), scope.lookup())) {
        by_modifier[name] = item.key();
      }
    }
  };
  invert("ordered", spec.order_classes);
  invert("register_types", spec.register_types);
  return scope;
}

void read_special_registers(const Json& file, Spec& spec) {
  for (const Json& row : file.at("registers")) {
    allow_keys(row, {"name", "type", "xyz", "narrowest", "doc"});
    const auto type = row.at("type").get<std::string>();
    for (const std::string& name : expand_set(row.at("name").get<std::string>(), {})) {
      spec.special_registers.push_back({name, type, row.at("doc").get<std::string>(),
                                        row.value("xyz", false), row.value("narrowest", type),
                                        read_gate(row)});
    }
  }
}

void read_directives(const Json& file, Spec& spec) {
  for (const Json& row : file.at("directives")) {
    allow_keys(row, {"name", "in", "arguments"});
    const ValueRange arguments = parse_range(row.value("arguments", "0"));
    for (const std::string& name : expand_set(row.at("name").get<std::string>(), {})) {
      spec.directives.push_back({name, expand_set(row.at("in").get<std::string>(), {}),
                                 static_cast<int>(arguments.first),
                                 static_cast<int>(arguments.last), read_gate(row)});
    }
  }
}

// Runs `read` on a file's JSON, and adds the file's name to any error.
void with_file(const std::filesystem::path& path, const std::function<void(const Json&)>& read) {
  try {
    read(Json::parse(read_file(path)));
  } catch (const Json::exception& error) {
    throw Error(Diagnostic{FindingKind::spec, error.what(), path.string()});
  } catch (const Error& error) {
    throw Error(Diagnostic{FindingKind::spec, error.diagnostic().message, path.string()});
  }
}

}  // namespace

Spec read_spec(const std::filesystem::path& folder) {
  Spec spec;
  Scope common;
  with_file(folder / "common.json", [&](const Json& file) { common = read_common(file, spec); });
  with_file(folder / "special_registers.json",
            [&](const Json& file) { read_special_registers(file, spec); });
  with_file(folder / "directives.json", [&](const Json& file) { read_directives(file, spec); });

  const Names others = {"common", "directives", "special_registers"};
  std::set<std::filesystem::path> families;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() == ".json" && !contains(others, path.stem().string())) {
      families.insert(path);
    }
  }
  for (const std::filesystem::path& path : families) {
    with_file(path, [&](const Json& file) { read_family(file, common, spec); });
  }
  std::ranges::stable_sort(spec.instructions, {}, &Instruction::opcode);
  return spec;
}

Names Spec::opcodes() const {
  std::set<std::string> names;
  for (const Instruction& instruction : instructions) {
    names.insert(instruction.opcode());
  }
  return {names.begin(), names.end()};
}

Names Spec::modifiers() const {
  std::set<std::string> used;
  for (const Instruction& instruction : instructions) {
    for (const Form& form : instruction.forms) {
      for (const Slot& slot : form.slots) {
        used.insert(slot.choices.begin(), slot.choices.end());
        used.insert(slot.tolerated.begin(), slot.tolerated.end());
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
