#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/runtime/formula.hpp"

namespace warpsmith::cli {

/// Reads "64x128", with a size for each of `names` in order, or "M=64,N=128". A name may differ in
/// case from one of `names`, or be none of them. Returns nothing if the text is neither form, names
/// a size twice, or has a size below 1.
std::optional<SymbolValues> parse_sizes(std::string_view text,
                                        const std::vector<std::string>& names);

}  // namespace warpsmith::cli
