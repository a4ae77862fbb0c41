// Variations of a file's text.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::test {

/// With CRLF, with a byte order mark, with no final newline, and with a trailing NUL.
std::vector<std::string> as_people_save(const std::string& clean);

/// With one small change at random.
std::string damaged(std::string text, std::mt19937& engine);

/// The first `from` must be there.
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace warpsmith::test
