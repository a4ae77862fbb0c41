// spec/amdgcn with every set, brace and layer expanded. docs/amdgcn-spec.md has the notation.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::specgen::amdgcn {

using Sets = std::map<std::string, std::string, std::less<>>;

/// A bit for each GPU, in the order of `Gpu`.
using GpuMask = unsigned;
inline constexpr int gpu_count = 6;
inline constexpr GpuMask every_gpu = (1U << gpu_count) - 1;

/// One way to write one instruction. The strings are in the spec's notation.
struct Form {
  std::string name;
  std::vector<std::string> aliases;
  GpuMask gpus = every_gpu;
  std::string doc;
  std::string unit;
  std::string encoding;
  std::string operands;
  std::string modifiers;
  std::string implicit;
  std::string rules;
  std::string passes;
};

/// A word that stands for a number in the arguments of `hwreg`, `sendmsg` and the like.
struct Symbol {
  std::string group;
  std::string name;
  std::string value;
  GpuMask gpus;
};

struct Spec {
  std::vector<Form> forms;
  std::vector<Symbol> symbols;
  Sets roles;  ///< Maps an operand's name to its role.
};

/// One result of brace expansion, with the values that its `=a:b` suffix binds.
struct Expansion {
  std::string text;
  std::vector<std::string> values;
};

// expansion.cpp
std::vector<std::string> words_of(std::string_view text, std::string_view separators = " ");
std::string substitute(std::string_view text, const Sets& sets);
std::vector<Expansion> expand_braces(std::string_view patterns);
/// An empty list means every GPU, and `gfx90a+` means that GPU and all later ones.
GpuMask read_gpus(std::string_view list);

// read_spec.cpp
Spec read_spec(const std::filesystem::path& folder);

// notation.cpp: each gives the initializers of a table's elements.
std::vector<std::string> operand_initializers(std::string_view operands, const Sets& roles);
std::vector<std::string> modifier_initializers(std::string_view modifiers);
std::vector<std::string> implicit_initializers(std::string_view implicit);

// write_tables.cpp
std::string tables_source(const Spec& spec);

}  // namespace warpsmith::specgen::amdgcn
