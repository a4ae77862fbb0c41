#include "amdgcn/analysis/sections.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "amdgcn/ir/blocks.hpp"
#include "support/bits.hpp"
#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

// This is far above any limit, but too small to cause an overflow.
constexpr std::int64_t most_copies = std::int64_t{1} << 48U;

std::int64_t value_at(const Directive& directive, std::size_t index, std::int64_t absent) {
  return index < directive.values.size() ? directive.values[index].value_or(absent) : absent;
}

using SymbolNames = std::set<std::string>;

SymbolNames symbols_named_by(const Program& program, std::string_view directives) {
  const std::vector<std::string_view> wanted = split(directives, ' ');
  SymbolNames names;
  for (const Directive& directive : program.directives) {
    if (directive.is_label() || !contains(wanted, directive.name)) {
      continue;
    }
    for (const Node argument : arguments_of(directive.place.node)) {
      names.emplace(unquoted(argument.first_token()));
    }
  }
  return names;
}

}  // namespace

bool is_among(std::string_view name, std::string_view names) {
  return contains(split(names, ' '), name);
}

std::map<std::string, std::vector<const Directive*>> sections_of(const Program& program) {
  std::map<std::string, std::vector<const Directive*>> sections;
  std::vector<std::string> stack = {".text"};
  std::string previous = ".text";
  for (const Directive& directive : program.directives) {
    const std::string_view name = directive.is_label() ? std::string_view() : directive.name;
    if (name == ".pushsection") {
      stack.push_back(stack.back());
    }
    if (name == ".section" || name == ".pushsection") {
      previous =
          std::exchange(stack.back(), unquoted(directive.place.node.first().next().first_token()));
    } else if (is_among(name, ".text .data .rodata .bss .data.rel .data.rel.ro")) {
      previous = std::exchange(stack.back(), name);
    } else if (name == ".previous") {
      std::swap(previous, stack.back());
    } else if (name == ".popsection" && stack.size() > 1) {
      stack.pop_back();
    } else {
      sections[is_among(name, ".comm .lcomm") ? ".common" : stack.back()].push_back(&directive);
    }
  }
  return sections;
}

bool holds_data(std::string_view section) {
  return section.starts_with(".rodata") || section.starts_with(".data") ||
         section.starts_with(".bss") || section == ".common";
}

std::vector<std::string> exported_variables(const Program& program) {
  const SymbolNames global = symbols_named_by(program, ".globl .global .weak .comm");
  const SymbolNames hidden = symbols_named_by(program, ".hidden .internal .local");
  const SymbolNames sized = symbols_named_by(program, ".size .comm");
  std::vector<std::string> names;
  for (const auto& [section, directives] : sections_of(program)) {
    for (const Directive* directive : directives) {
      if (!holds_data(section) || (!directive->is_label() && directive->name != ".comm")) {
        continue;
      }
      const std::string name = directive->is_label() ? directive->name : symbol_of(*directive);
      if (global.contains(name) && sized.contains(name) && !hidden.contains(name)) {
        names.push_back(name);
      }
    }
  }
  return names;
}

std::string symbol_of(const Directive& directive) {
  return std::string(unquoted(directive.place.node.first().next().first_token()));
}

std::optional<Fill> fill_of(const Directive& directive, std::uint64_t offset) {
  const std::string_view name = directive.is_label() ? std::string_view() : directive.name;
  const auto count = [&](std::size_t index, std::int64_t absent, std::int64_t most = most_copies) {
    return static_cast<std::uint64_t>(
        std::clamp<std::int64_t>(value_at(directive, index, absent), 0, most));
  };
  if (name.starts_with(".p2align")) {
    return Fill{align_up(offset, std::uint64_t{1} << count(0, 0, 32)) - offset};
  }
  if (name.starts_with(".balign") || name == ".align") {
    return Fill{align_up(offset, std::max<std::uint64_t>(count(0, 0), 1)) - offset};
  }
  if (is_among(name, ".zero .space .skip")) {
    return Fill{count(0, 0), 1, static_cast<std::uint64_t>(value_at(directive, 1, 0))};
  }
  if (name == ".fill") {
    return Fill{count(0, 0), count(1, 1, 8), static_cast<std::uint64_t>(value_at(directive, 2, 0))};
  }
  return is_among(name, ".comm .lcomm") ? std::optional(Fill{count(1, 0)}) : std::nullopt;
}

void require_data_size(const Directive& directive, std::uint64_t bytes) {
  if (bytes > max_file_bytes) {
    throw Error(directive.place.diagnose(FindingKind::limit,
                                         "this brings the module's data over the limit of 1 GiB"));
  }
}

void require_bounded_fills(const Program& program) {
  std::uint64_t total = 0;
  for (const auto& [name, directives] : sections_of(program)) {
    if (name.starts_with(".bss") || name == ".common") {
      continue;  // These take no room in a code object.
    }
    for (const Directive* directive : directives) {
      total += fill_of(*directive, total).value_or(Fill{0}).bytes();
      require_data_size(*directive, total);
    }
  }
}

}  // namespace warpsmith::amdgcn
