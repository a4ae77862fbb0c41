// Where a directive may appear, and what its arguments may be.
#include <algorithm>
#include <array>
#include <cctype>
#include <limits>

#include <fmt/core.h>

#include "ptx/checker/module_checks.hpp"
#include "ptx/ir/constant.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using spec::Place;

std::string_view place_in_words(Place place) {
  switch (place) {
    case Place::module:
      return "outside a function";
    case Place::kernel:
      return "on a kernel";
    case Place::function:
      return "on a device function";
    case Place::section:
    case Place::metadata:
      return "in this section";
    default:
      return "in a function's body";
  }
}

// A language is given by its name in any case, or by its index here.
void check_language(Node argument, Dialect dialect, Report& report) {
  constexpr std::array<std::string_view, 11> languages = {
      "unknown",       "",        "",     "ptx", "nvvm", "cuda c++", "cuda c++ tile", "tile ir",
      "python-cutile", "fortran", "optix"};
  const std::string_view text = argument.text();
  const auto is_named = [&](std::string_view language) {
    return !language.empty() && std::ranges::equal(text.substr(1, text.size() - 2), language,
                                                   [](unsigned char given, char wanted) {
                                                     return std::tolower(given) == wanted;
                                                   });
  };
  const bool is_known = argument.kind() == Kind::string
                            ? std::ranges::any_of(languages, is_named)
                            : plain_integer(argument) < languages.size();
  if (!is_known) {
    report.unknown(argument,
                   {FindingKind::directive,
                    fmt::format(R"({} is not a language, such as "ptx" or "cuda c++")", text)},
                   dialect);
  }
}

void check_argument(Node argument, std::string_view name, Place place, Dialect dialect,
                    Report& report) {
  if (name == ".pragma") {
    check_pragma(argument, place, dialect, report);
  } else if (name == ".language") {
    check_language(argument, dialect, report);
  } else if (place == Place::kernel || place == Place::function || name == ".loc_intermediate") {
    plain_integer(argument);
  } else if (name == ".alias" || name == ".calltargets" || name == ".branchtargets") {
    if (argument.kind() != Kind::name && argument.kind() != Kind::declarator) {
      refuse(argument, FindingKind::directive, fmt::format("{} takes only names", name));
    }
  }
}

void check_argument_count(Node directive, std::size_t count, const spec::Directive& row) {
  if (count < row.fewest_arguments || count > row.most_arguments) {
    const bool is_short = count < row.fewest_arguments;
    refuse(directive, FindingKind::directive,
           fmt::format("{} takes at {} {}", row.name, is_short ? "least" : "most",
                       count_of(is_short ? row.fewest_arguments : row.most_arguments, "argument")));
  }
}

}  // namespace

std::uint32_t plain_integer(Node node) {
  if (node.kind() != Kind::integer && node.text() != "WARP_SZ") {
    refuse(node, FindingKind::syntax, "expected an integer here, with no sign or operator");
  }
  const std::uint64_t value = evaluate_size(node);
  if (value > std::numeric_limits<std::uint32_t>::max()) {
    refuse(node, FindingKind::syntax, "this integer does not fit in 32 bits");
  }
  return static_cast<std::uint32_t>(value);
}

const spec::Directive* check_placement(Node directive, Place place, Dialect dialect,
                                       Report& report) {
  const std::string_view name = directive.first().text();
  const spec::Directive* row = spec::find_directive(name);
  if (row == nullptr) {
    std::vector<std::string> known = {".entry", ".func",   ".visible", ".extern", ".reg",
                                      ".param", ".global", ".shared",  ".local",  ".const"};
    for (const spec::Directive& other : spec::tables.directives) {
      known.emplace_back(other.name);
    }
    report.unknown(directive,
                   {FindingKind::directive,
                    fmt::format("'{}' is not a directive{}", name.substr(0, name.find('\n')),
                                suggestion(name, known))},
                   dialect);
    return nullptr;
  }
  if (!overlap(row->places, place)) {
    report.error(directive, FindingKind::directive,
                 fmt::format("{} is not allowed {}", name, place_in_words(place)));
    return nullptr;
  }
  report.require(directive, row->gate, name, dialect);
  return row;
}

void check_directive(Node directive, Place place, Dialect dialect, Report& report) {
  const spec::Directive* row = check_placement(directive, place, dialect, report);
  if (row == nullptr) {
    return;
  }
  report.attempt([&] {
    const std::vector<Node> parts = items(directive);
    check_argument_count(directive, parts.size() - 1, *row);
    if (const Node colon = directive.child(":")) {
      refuse(colon, FindingKind::syntax, fmt::format("{} takes no ':'", row->name));
    }
    for (const Node argument : std::span(parts).subspan(1)) {
      check_argument(argument, row->name, place, dialect, report);
    }
  });
}

}  // namespace warpsmith::ptx
