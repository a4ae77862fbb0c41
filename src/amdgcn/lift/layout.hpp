// Splits a file into the pieces that the builder adds with one call each: kernels, functions and
// data.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "amdgcn/analysis/program.hpp"
#include "warpsmith/amdgcn/symbol.hpp"

namespace warpsmith::amdgcn {

[[noreturn]] void cannot_lift(const Place& place, std::string_view what);

struct Entry {
  enum class Kind : std::uint8_t { instruction, label, alignment, data };

  Kind kind;
  Place place;
  const Step* step = nullptr;
  std::string text = {};              ///< A label's name, or the C++ of data.
  std::uint64_t bytes = 0;            ///< An alignment, or the size of data.
  bool is_compilers_padding = false;  ///< The data that `pads_code` writes.
};

/// A symbol's attributes, from directives such as `.globl`, `.hidden` and `.type`.
struct Attributes {
  Place place;
  Linkage linkage = Linkage::local;
  Visibility visibility = Visibility::default_;
  bool is_function = false;
};

struct Piece {
  bool has(Entry::Kind kind) const;

  Place place;
  std::string section;  ///< As written after `.section`.
  std::string name = {};
  std::uint32_t alignment = 1;
  const Descriptor* descriptor = nullptr;
  std::vector<Entry> entries = {};
};

struct Layout {
  std::string target;  ///< Includes its features, such as `:xnack-`.
  int code_object_version = 6;
  bool pads_code = false;
  std::vector<Piece> pieces = {};  ///< Ordered to fill each section as the file does.
  std::map<std::string, Attributes, std::less<>> attributes = {};
  /// The symbols that expressions refer to, each with the first line that refers to it.
  std::map<std::string, Place, std::less<>> mentioned = {};
};

Layout lay_out(const Program& program);

/// Records the symbols in an expression that `Symbols::spelling_of` returned.
void mention(const std::string& spelling, const Place& place, Layout& layout);

/// Returns nothing if the directive writes no data.
std::optional<Entry> lift_data(const Directive& directive, Layout& layout);

}  // namespace warpsmith::amdgcn
