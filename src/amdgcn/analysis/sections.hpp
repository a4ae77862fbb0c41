// Where a program's directives put their data, and how much they ask for.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// Whether `name` is in the space-separated list `names`.
bool is_among(std::string_view name, std::string_view names);

/// The labels and directives of each section, in order. ".common" has `.comm` and `.lcomm`.
std::map<std::string, std::vector<const Directive*>> sections_of(const Program& program);

bool holds_data(std::string_view section);

/// The data that a runtime can look up in the code object: it has a size, and is a dynamic symbol.
std::vector<std::string> exported_variables(const Program& program);

/// The symbol that a directive such as `.size` or `.comm` is about.
std::string symbol_of(const Directive& directive);

/// Repeated copies of one value, described without allocating them.
struct Fill {
  std::uint64_t bytes() const { return count * size; }

  std::uint64_t count;
  std::uint64_t size = 1;
  std::uint64_t value = 0;
};

/// Returns what a directive such as `.zero`, `.fill`, `.comm` or `.align` adds at this offset in
/// its section.
std::optional<Fill> fill_of(const Directive& directive, std::uint64_t offset);

/// Throws an error of kind "limit", at this directive, for more than 1 GiB.
void require_data_size(const Directive& directive, std::uint64_t bytes);

/// Applies that limit to all that an assembler would write, since a few lines can request any
/// amount.
void require_bounded_fills(const Program& program);

}  // namespace warpsmith::amdgcn
