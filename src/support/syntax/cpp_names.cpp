#include "support/syntax/cpp_names.hpp"

#include <algorithm>

#include "warpsmith/support/text.hpp"

namespace warpsmith {

bool is_cpp_keyword(std::string_view name) {
  // The list includes the lower-case macros of the C library and of GNU C++.
  static const std::vector<std::string_view> keywords = split(
      "alignas alignof alloca and and_eq asm assert auto bitand bitor bool break case catch char "
      "char8_t char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
      "consteval constexpr constinit continue decltype default delete do double dynamic_cast else "
      "enum errno explicit export extern false float for friend goto if inline int linux long "
      "mutable namespace new noexcept not not_eq nullptr offsetof operator or or_eq private "
      "protected public register reinterpret_cast requires return short signed sizeof static "
      "static_assert static_cast stderr stdin stdout struct switch template this thread_local "
      "throw true try typedef typeid typename typeof union unix unsigned using virtual void "
      "volatile wchar_t while xor xor_eq",
      ' ');
  return contains(keywords, name);
}

std::string cpp_name(std::string_view name) {
  std::string spelled(name);
  for (std::size_t at = spelled.find("::"); at != std::string::npos; at = spelled.find("::")) {
    spelled.replace(at, 2, "_");
  }
  std::ranges::replace(spelled, ':', '_');
  if (name.find_first_of("0123456789") == 0) {
    return "_" + spelled;
  }
  return is_cpp_keyword(name) ? spelled + "_" : spelled;
}

}  // namespace warpsmith
