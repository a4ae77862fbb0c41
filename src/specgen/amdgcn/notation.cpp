// Turns operands and modifiers into initializers of the types in amdgcn/checker/tables.hpp.
// A word that is not a type, a width or a value is assumed to be a trait. A misspelled trait fails
// when the generated tables are compiled.
#include <array>
#include <stdexcept>

#include <fmt/format.h>

#include "specgen/amdgcn/model.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::specgen::amdgcn {
namespace {

constexpr auto float_types =
    std::to_array<std::string_view>({"f16", "bf16", "f32", "f64", "pk_f16", "pk_bf16", "pk_f32"});
constexpr auto integer_types = std::to_array<std::string_view>({"b16", "b32", "b64", "pk_b16"});
constexpr auto pair_types = std::to_array<std::string_view>({"b64", "f64", "pk_f32"});
constexpr auto operand_syntaxes =
    std::to_array<std::string_view>({"label", "hwreg", "waitcnt", "sendmsg", "gpr_idx"});

std::string range_initializer(std::string_view range) {
  const std::string_view high = cut(range, "..");
  return high.empty() ? "{}" : fmt::format("{{{}, {}}}", range, high);
}

std::string values_initializer(std::string_view text) {
  const std::string encodable = range_initializer(cut(text, "~"));
  if (remove_prefix(text, "(") && remove_suffix(text, ")")) {
    return fmt::format("{{Syntax::word, {{}}, {{}}, \"{}\"}}", text);
  }
  if (text.find("..") != std::string_view::npos) {
    return fmt::format("{{Syntax::integer, {}, {}}}", range_initializer(text), encodable);
  }
  return fmt::format("{{Syntax::{}, {{}}, {}}}", text.empty() ? "none" : text, encodable);
}

/// Removes `out` or `inout`, and gives `is_read, is_written`.
std::string_view take_direction(std::string_view& text) {
  if (remove_prefix(text, "out ")) {
    return "false, true";
  }
  return remove_prefix(text, "inout ") ? "true, true" : "true, false";
}

struct OperandClass {
  std::string type = "b32";
  int width = 0;
  std::string values;
  std::vector<std::string> traits;
};

/// Some traits apply only to floats or only to integers. They are dropped for the other kind, so
/// that one layer can describe both.
void add_trait(OperandClass& result, const std::string& word) {
  const bool is_float = contains(float_types, result.type);
  if (word == "signs") {
    if (is_float) {
      result.traits.insert(result.traits.end(), {"neg", "abs"});
    }
  } else if (word == "extends") {
    if (!is_float) {
      result.traits.emplace_back("sext");
    }
  } else if (is_float || (word != "folds" && word != "one_or_two")) {
    result.traits.push_back(word == "inline" ? "inline_constant" : word);
  }
}

OperandClass read_class(std::string_view text) {
  OperandClass result;
  std::vector<std::string> others;
  for (const std::string& word : words_of(text, " |")) {
    if (contains(float_types, word) || contains(integer_types, word)) {
      result.type = word;
    } else if (const auto width = parse_number<int>(word.substr(1)); width && word[0] == 'x') {
      result.width = *width;
    } else if (contains(operand_syntaxes, word) || word.find("..") != std::string::npos) {
      result.values = word;
    } else {
      others.push_back(word);
    }
  }
  for (const std::string& word : others) {
    add_trait(result, word);
  }
  if (result.width == 0) {
    result.width = contains(pair_types, result.type) || contains(others, "vcc") ? 2 : 1;
  }
  return result;
}

std::string traits_initializer(const std::vector<std::string>& traits) {
  return traits.empty() ? "{}" : "{Trait::" + join(traits, ", Trait::") + "}";
}

}  // namespace

std::vector<std::string> operand_initializers(std::string_view operands, const Sets& roles) {
  std::vector<std::string> result;
  for (const std::string& declaration : words_of(operands, ";")) {
    std::string_view names = declaration;
    const OperandClass kind = read_class(cut(names, ":"));
    if (kind.traits.empty() && kind.values.empty()) {
      throw std::runtime_error("an operand lists no register class or value that it accepts: " +
                               declaration);
    }
    const std::string_view usual_role = names.find("out ") <= 2 ? "result" : "source";
    const std::string_view direction = take_direction(names);
    for (const std::string& word : words_of(names, ",")) {
      std::string_view name = word;
      const bool is_optional = remove_suffix(name, "?");
      const auto role = roles.find(name);
      result.push_back(fmt::format(
          "{{\"{}\", {}, Type::{}, {}, {}, Access::Role::{}, {}, {}}}", name,
          traits_initializer(kind.traits), kind.type, kind.width, values_initializer(kind.values),
          role == roles.end() ? usual_role : role->second, direction, is_optional));
    }
  }
  return result;
}

std::vector<std::string> modifier_initializers(std::string_view modifiers) {
  std::vector<std::string> result;
  int slot = 0;
  for (const std::string& group : words_of(modifiers)) {
    const bool is_choice = group.find('|') != std::string::npos;
    for (const std::string& word : words_of(group, "|&")) {
      std::string_view name = word;
      const bool is_required = remove_prefix(name, "!") || (is_choice && group[0] == '!');
      const GpuMask gpus = read_gpus(cut(name, "@"));
      const std::string values = values_initializer(cut(name, ":"));
      result.push_back(fmt::format("{{\"{}\", {}, {{{}}}, {}, {}, {}}}", name, values, gpus, slot,
                                   is_choice, is_required));
    }
    ++slot;
  }
  return result;
}

std::vector<std::string> implicit_initializers(std::string_view implicit) {
  std::vector<std::string> result;
  for (const std::string& word : words_of(implicit, ";")) {
    std::string_view name = word;
    const std::string_view direction = take_direction(name);
    const int count = name == "vcc" || name == "exec" ? 2 : 1;
    result.push_back(fmt::format("{{{{File::scalar, scalar::{}, {}}}, Access::Role::implicit, {}}}",
                                 name, count, direction));
  }
  return result;
}

}  // namespace warpsmith::specgen::amdgcn
