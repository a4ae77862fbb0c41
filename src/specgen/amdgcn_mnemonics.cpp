// Writes the builder's mnemonics and modifiers. It is a program of its own, because it describes
// each instruction through the checker's tables.
//
//   warpsmith-specgen-amdgcn-headers FOLDER
#include <cstdio>
#include <filesystem>
#include <set>

#include <fmt/core.h>

#include "amdgcn/checker/tables.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

std::string header(std::string_view include, std::string_view declarations) {
  return fmt::format(
      "// Generated from spec/amdgcn.\n#pragma once\n\n#include \"warpsmith/amdgcn/{}\"\n\n"
      "namespace warpsmith::amdgcn {{\n\n{}\n}}  // namespace warpsmith::amdgcn\n",
      include, declarations);
}

std::string modifiers_header() {
  std::set<std::string_view> names;
  for (const spec::Form& form : spec::forms()) {
    for (const spec::ModifierSpec& modifier : form.shape->modifiers) {
      names.insert(modifier.name);
    }
  }
  std::string fields;
  std::string visits;
  for (const std::string_view name : names) {
    fields += fmt::format("  Modifier {} = {{}};\n", name);
    visits += fmt::format("  visit(\"{0}\", modifiers.{0});\n", name);
  }
  return header(
      "operand.hpp",
      fmt::format("/// Name them in alphabetical order, as in `{{.offen = true, .offset = 16}}`.\n"
                  "struct Modifiers {{\n{}}};\n\ntemplate <class Visit>\n"
                  "void for_each_modifier(const Modifiers& modifiers, Visit visit) {{\n{}}}\n",
                  fields, visits));
}

// An editor shows the comment: the summary, and each form without its operands' details.
std::string instructions_header() {
  std::string declarations;
  for (const std::string& name : mnemonics()) {
    const std::string description = describe(name).value();
    std::set<std::string_view> shown = {""};
    for (const std::string_view line : split(description, '\n')) {
      if (!line.starts_with("    ") && shown.insert(line).second) {
        declarations += fmt::format("/// {}\n", line);
      }
    }
    declarations += fmt::format("inline constexpr Mnemonic {0}(\"{0}\");\n", name);
  }
  return header("mnemonic.hpp", declarations);
}

}  // namespace
}  // namespace warpsmith::amdgcn

int main(int argc, char** argv) try {
  if (argc != 2) {
    throw std::invalid_argument("usage: warpsmith-specgen-amdgcn-headers FOLDER");
  }
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder);
  warpsmith::write_file(folder / "modifiers.hpp", warpsmith::amdgcn::modifiers_header());
  warpsmith::write_file(folder / "instructions.hpp", warpsmith::amdgcn::instructions_header());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
