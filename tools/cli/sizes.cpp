#include "sizes.hpp"

#include <algorithm>

#include "warpsmith/support/text.hpp"

namespace warpsmith::cli {
namespace {

std::string spelled_as_in(const std::vector<std::string>& names, std::string_view name) {
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  return contains(names, name) || found == names.end() ? std::string(name) : *found;
}

}  // namespace

std::optional<SymbolValues> parse_sizes(std::string_view text,
                                        const std::vector<std::string>& names) {
  const bool is_named = text.find('=') != std::string_view::npos;
  const std::vector<std::string_view> parts = split(text, is_named ? ',' : 'x');
  if (!is_named && parts.size() != names.size()) {
    return std::nullopt;
  }
  SymbolValues sizes;
  for (std::string_view part : parts) {
    const std::string_view digits = is_named ? cut(part, "=") : part;
    const std::string name = is_named ? spelled_as_in(names, trim(part)) : names[sizes.size()];
    const std::int64_t size = parse_number<std::int64_t>(trim(digits)).value_or(0);
    if (size < 1 || !sizes.emplace(name, size).second) {
      return std::nullopt;
    }
  }
  return sizes;
}

}  // namespace warpsmith::cli
