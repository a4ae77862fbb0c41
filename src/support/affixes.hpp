// Consumes the start or the end of a text, for parsers.
#pragma once

#include <string_view>

#include "warpsmith/support/text.hpp"

namespace warpsmith {

/// Both return whether the prefix or suffix was present.
bool remove_prefix(std::string_view& text, std::string_view prefix);
bool remove_suffix(std::string_view& text, std::string_view suffix);

}  // namespace warpsmith
