// Text as editors save it.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Throws for a file that a Windows tool has saved as UTF-16.
void require_not_utf16(std::string_view text, const std::string& file);

}  // namespace warpsmith
