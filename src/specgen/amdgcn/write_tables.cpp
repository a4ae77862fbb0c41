// Writes the tables that amdgcn/checker/tables.hpp declares. Equal parts are written once.
#include <stdexcept>

#include <fmt/format.h>

#include "specgen/amdgcn/model.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen::amdgcn {
namespace {

class Definitions {
 public:
  /// The name of a constant of that type and value.
  std::string constant(std::string_view type, const std::string& value) {
    const auto [entry, is_new] = names_.try_emplace(value, fmt::format("t{}", names_.size()));
    if (is_new) {
      text_ += fmt::format("constexpr {} {} = {};\n", type, entry->second, value);
    }
    return entry->second;
  }

  std::string array(std::string_view type, const std::vector<std::string>& elements) {
    if (elements.empty()) {
      return "{}";
    }
    return constant(fmt::format("std::array<{}, {}>", type, elements.size()),
                    "{{\n  " + join(elements, ",\n  ") + "}}");
  }

  const std::string& text() const { return text_; }

 private:
  std::map<std::string, std::string> names_;
  std::string text_;
};

std::string passes_initializer(std::string_view text) {
  std::vector<std::string> passes(gpu_count, "0");
  for (const std::string& word : words_of(text)) {
    std::string_view count = word;
    const GpuMask gpus = read_gpus(cut(count, "@"));
    for (int gpu = 0; gpu < gpu_count; ++gpu) {
      if ((gpus >> gpu & 1U) != 0) {
        passes[gpu] = count;
      }
    }
  }
  return "{" + join(passes, ", ") + "}";
}

std::string define_shape(Definitions& definitions, const Form& form, const Sets& roles) {
  const auto rules = words_of(form.rules);
  const std::vector<std::string> fields = {
      '"' + form.doc + '"',
      "Unit::" + form.unit,
      "Encoding::" + form.encoding,
      definitions.array("OperandSpec", operand_initializers(form.operands, roles)),
      definitions.array("ModifierSpec", modifier_initializers(form.modifiers)),
      definitions.array("Access", implicit_initializers(form.implicit)),
      rules.empty() ? "{}" : "{Rule::" + join(rules, ", Rule::") + "}",
      passes_initializer(form.passes)};
  return definitions.constant("Shape", "{" + join(fields, ", ") + "}");
}

std::vector<std::string> form_initializers(Definitions& definitions, const Spec& spec) {
  std::multimap<std::string, std::string> by_spelling;
  for (const Form& form : spec.forms) {
    try {
      const std::string shape = define_shape(definitions, form, spec.roles);
      std::vector<std::string> spellings = form.aliases;
      spellings.push_back(form.name);
      for (const std::string& spelling : spellings) {
        by_spelling.emplace(spelling, fmt::format(R"({{"{}"sv, "{}"sv, {{{}}}, &{}}})", spelling,
                                                  form.name, form.gpus, shape));
      }
    } catch (const std::exception& error) {
      throw std::runtime_error(form.name + ": " + error.what());
    }
  }
  std::vector<std::string> result;
  result.reserve(by_spelling.size());
  for (const auto& entry : by_spelling) {
    result.push_back(entry.second);
  }
  return result;
}

}  // namespace

std::string tables_source(const Spec& spec) {
  Definitions definitions;
  const std::string forms = definitions.array("Form", form_initializers(definitions, spec));
  std::vector<std::string> initializers;
  initializers.reserve(spec.symbols.size());
  for (const Symbol& symbol : spec.symbols) {
    initializers.push_back(fmt::format(R"({{"{}", "{}", {}, {{{}}}}})", symbol.group, symbol.name,
                                       symbol.value, symbol.gpus));
  }
  const std::string symbols = definitions.array("Symbol", initializers);
  return fmt::format(R"(// Generated from spec/amdgcn. Do not edit.
#include "amdgcn/checker/tables.hpp"

namespace warpsmith::amdgcn::spec {{
namespace {{
using namespace std::string_view_literals;

{}
}}  // namespace

std::span<const Form> forms() {{ return {}; }}
std::span<const Symbol> symbols() {{ return {}; }}

}}  // namespace warpsmith::amdgcn::spec
)",
                     definitions.text(), forms, symbols);
}

}  // namespace warpsmith::specgen::amdgcn
