// Walks the rows of each family, and produces a form for each name and each choice of layers.
#include <array>
#include <set>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "specgen/amdgcn/model.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen::amdgcn {
namespace {

using Json = nlohmann::json;

/// From the outermost to the innermost: common.json, the family, any layers, and the rows.
using Scopes = std::vector<const Json*>;
constexpr int scopes_before_layers = 2;

std::string text_of(const Json& value) {
  return value.is_array() ? join(value.get<std::vector<std::string>>(), "")
                          : value.get<std::string>();
}

std::vector<std::string> all_of(const Scopes& scopes, const char* key) {
  std::vector<std::string> texts;
  for (const Json* scope : scopes) {
    if (scope->contains(key)) {
      texts.push_back(text_of(scope->at(key)));
    }
  }
  return texts;
}

std::string innermost(const Scopes& scopes, const char* key) {
  const auto texts = all_of(scopes, key);
  return texts.empty() ? "" : texts.back();
}

void bind_numbered(Sets& sets, const std::vector<std::string>& values) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    sets[std::to_string(index + 1)] = values[index];
  }
}

Sets sets_of(const Scopes& scopes) {
  Sets sets;
  for (const Json* scope : scopes) {
    if (scope->contains("sets")) {
      for (const auto& [name, value] : scope->at("sets").items()) {
        sets[name] = text_of(value);
      }
    }
  }
  bind_numbered(sets, words_of(innermost(scopes, "with")));
  return sets;
}

const Json* layer_named(const Scopes& scopes, const std::string& name) {
  for (const Json* scope : {scopes[1], scopes[0]}) {
    if (scope->contains("layers") && scope->at("layers").contains(name)) {
      return &scope->at("layers").at(name);
    }
  }
  throw std::runtime_error("there is no layer " + name);
}

std::vector<Scopes> layer_choices(const Scopes& scopes) {
  std::vector<Scopes> choices = {{}};
  for (const std::string& axis : words_of(join(all_of(scopes, "forms"), " "))) {
    std::vector<Scopes> longer;
    for (const Scopes& chosen : choices) {
      for (const std::string& choice : words_of(axis, "|")) {
        Scopes& layers = longer.emplace_back(chosen);
        for (const std::string& name : words_of(choice, "+")) {
          layers.push_back(layer_named(scopes, name));
        }
      }
    }
    choices = std::move(longer);
  }
  return choices;
}

/// An instruction's older name omits the text in angle brackets.
void name_form(Form& form, std::string_view pattern, std::string_view alias) {
  std::string older;
  bool is_newer_part = false;
  for (const char letter : pattern) {
    if (letter == '<' || letter == '>') {
      is_newer_part = letter == '<';
      continue;
    }
    form.name += letter;
    if (!is_newer_part) {
      older += letter;
    }
  }
  if (older != form.name) {
    form.aliases.push_back(older);
  }
  if (!alias.empty()) {
    form.aliases.push_back(remove_prefix(alias, "*") ? older += alias : std::string(alias));
  }
}

void add_forms(Spec& spec, const Scopes& scopes) {
  const Sets shared = sets_of(scopes);
  Form common;
  for (const std::string& list : all_of(scopes, "gpus")) {
    common.gpus &= read_gpus(substitute(list, shared));
  }
  if (common.gpus == 0) {
    return;
  }
  common.doc = innermost(scopes, "doc");
  common.unit = innermost(scopes, "unit");
  common.encoding = innermost(scopes, "encoding");
  common.implicit = join(all_of(scopes, "implicit"), ";");
  common.rules = join(all_of(scopes, "rules"), " ");
  for (const Expansion& name : expand_braces(substitute(innermost(scopes, "names"), shared))) {
    Sets sets = shared;
    bind_numbered(sets, name.values);
    Form& form = spec.forms.emplace_back(common);
    name_form(form, name.text, innermost(scopes, "alias"));
    form.operands = substitute(innermost(scopes, "operands"), sets);
    form.modifiers = substitute(innermost(scopes, "modifiers"), sets);
    form.passes = substitute(innermost(scopes, "passes"), sets);
  }
}

void require_known_keys(const Json& row) {
  static constexpr auto keys = std::to_array<std::string_view>(
      {"alias", "doc", "encoding", "forms", "gpus", "implicit", "layers", "modifiers", "names",
       "operands", "passes", "rows", "rules", "sets", "unit", "with"});
  for (const auto& item : row.items()) {
    if (!contains(keys, item.key())) {
      throw std::runtime_error("a row has the unknown key " + item.key());
    }
  }
}

void read_rows(Spec& spec, Scopes scopes, const Json& row) {
  require_known_keys(row);
  scopes.push_back(&row);
  if (row.contains("rows")) {
    for (const Json& inner : row.at("rows")) {
      read_rows(spec, scopes, inner);
    }
    return;
  }
  try {
    for (const Scopes& layers : layer_choices(scopes)) {
      Scopes layered = scopes;
      layered.insert(layered.begin() + scopes_before_layers, layers.begin(), layers.end());
      add_forms(spec, layered);
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(innermost(scopes, "names") + ": " + error.what());
  }
}

void read_common(Spec& spec, const Json& common) {
  for (const auto& [role, names] : common.at("roles").items()) {
    for (const std::string& name : words_of(text_of(names))) {
      spec.roles[name] = role;
    }
  }
  const Sets sets = sets_of({&common});
  for (const auto& [group, patterns] : common.at("symbols").items()) {
    for (const Expansion& symbol : expand_braces(substitute(text_of(patterns), sets))) {
      std::string_view name = symbol.text;
      const GpuMask gpus = read_gpus(cut(name, "@"));
      const std::string value = symbol.values.empty() ? "0" : symbol.values[0];
      spec.symbols.push_back({group, std::string(name), value, gpus});
    }
  }
}

}  // namespace

Spec read_spec(const std::filesystem::path& folder) {
  Spec spec;
  const Json common = Json::parse(read_file(folder / "common.json"));
  read_common(spec, common);
  std::set<std::filesystem::path> families;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".json" && entry.path().stem() != "common") {
      families.insert(entry.path());
    }
  }
  for (const auto& path : families) {
    try {
      read_rows(spec, {&common}, Json::parse(read_file(path)));
    } catch (const std::exception& error) {
      throw std::runtime_error(path.string() + ": " + error.what());
    }
  }
  return spec;
}

}  // namespace warpsmith::specgen::amdgcn
