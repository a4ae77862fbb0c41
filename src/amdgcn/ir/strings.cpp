#include "amdgcn/ir/strings.hpp"

#include <charconv>
#include <string_view>

#include "support/affixes.hpp"

namespace warpsmith::amdgcn {

std::string text_of_string(Node string) {
  std::string_view rest = string.text().substr(1, string.text().size() - 2);
  std::string text;
  while (!rest.empty()) {
    const bool is_escaped = remove_prefix(rest, "\\");
    const bool is_hexadecimal = is_escaped && remove_prefix(rest, "x");
    const std::string_view digits = rest.substr(0, is_hexadecimal ? 2 : 3);
    unsigned code = 0;
    const char* end =
        std::from_chars(digits.begin(), digits.end(), code, is_hexadecimal ? 16 : 8).ptr;
    if (is_escaped && end != digits.begin()) {
      text += static_cast<char>(code);
      rest.remove_prefix(end - digits.begin());
    } else if (!rest.empty()) {
      const std::size_t letter = std::string_view("bfnrt").find(rest[0]);
      text += is_escaped && letter != std::string_view::npos ? "\b\f\n\r\t"[letter] : rest[0];
      rest.remove_prefix(1);
    }
  }
  return text;
}

}  // namespace warpsmith::amdgcn
