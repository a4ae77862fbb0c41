#include "harness/texts.hpp"

#include "support/encoding.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::test {

std::vector<std::string> as_people_save(const std::string& clean) {
  std::string with_crlf;
  for (const char c : clean) {
    with_crlf += c == '\n' && !with_crlf.ends_with('\r') ? "\r\n" : std::string(1, c);
  }
  return {with_crlf, std::string(byte_order_mark) + clean, std::string(trim(clean)), clean + '\0'};
}

std::string damaged(std::string text, std::mt19937& engine) {
  const std::size_t at = engine() % text.size();
  const std::size_t length = 1 + engine() % 12;
  switch (engine() % 4) {
    case 0:
      return text.erase(at, length);
    case 1:
      return text.insert(at, text.substr(engine() % text.size(), length));
    case 2:
      return text.insert(at, 1,
                         std::string_view("{}[]();,.:@!|-+<>=\"/*%_#\n 09x").at(engine() % 29));
    default:
      return text.replace(at, 1, 1, static_cast<char>(engine()));
  }
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace warpsmith::test
