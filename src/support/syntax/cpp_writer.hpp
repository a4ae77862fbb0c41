// Helpers for writing C++ source: lines, identifiers and literals.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith {

class CppWriter {
 public:
  /// Breaks after a comma where the line would pass 100 columns.
  void line(std::string_view text);
  /// Appends lines that are already formatted.
  void append(std::string_view lines) { text_ += lines; }
  void blank_line();
  void comment(std::string_view text);

  /// Each writes a line that begins an indented block, ends one, or does both.
  void open(std::string_view text);
  void close(std::string_view text);
  void reopen(std::string_view text);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t indentation_ = 0;
};

/// Allocates unique lower-case identifiers that do not shadow any name that lifted code uses.
class Identifiers {
 public:
  std::string claim(std::string_view wanted);

  /// `release_to(n)` frees the names claimed since `count()` returned n, like the end of a C++
  /// scope.
  std::size_t count() const { return order_.size(); }
  void release_to(std::size_t count);

 private:
  struct Claim {
    std::string name;
    std::string stem;
    int suffix_before;
  };

  std::set<std::string> taken_;
  // The search for a free name resumes here, since a template's instantiations all share one stem.
  std::map<std::string, int> last_suffix_;
  std::vector<Claim> order_;
};

/// Returns `saxpy` for `_Z5saxpyiPf`, with no namespace, template arguments or parameters.
std::string short_name(std::string_view name);

std::string string_literal(std::string_view text);
std::string integer_literal(std::int64_t value, bool is_hexadecimal);
std::string float_literal(float value);
std::string double_literal(double value);

}  // namespace warpsmith
