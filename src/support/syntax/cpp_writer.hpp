// Lines of C++, and the identifiers in them.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpsmith {

class CppWriter {
 public:
  /// Breaks after a comma where the line would pass 100 columns.
  void line(std::string_view text);
  /// Lines that are laid out already.
  void append(std::string_view lines) { text_ += lines; }
  void blank_line();
  void comment(std::string_view text);

  /// Each writes a line that begins or ends an indented part.
  void open(std::string_view text);
  void close(std::string_view text);
  void reopen(std::string_view text);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t indentation_ = 0;
};

/// Hands out lower-case identifiers that hide nothing which the lifted code uses.
class Identifiers {
 public:
  std::string claim(std::string_view wanted);

  /// Frees, as a C++ scope's end does, what was claimed since `count()` was this.
  std::size_t count() const { return order_.size(); }
  void release_to(std::size_t count);

 private:
  std::set<std::string> taken_;
  std::vector<std::string> order_;
};

/// `saxpy(int, float*)` for `_Z5saxpyiPf`. Any other name comes back as it is.
std::string demangled(std::string_view name);
/// Only the `saxpy`: no namespace, template arguments or parameters.
std::string short_name(std::string_view name);

std::string string_literal(std::string_view text);
std::string integer_literal(std::int64_t value, bool is_hexadecimal);
std::string float_literal(float value);
std::string double_literal(double value);

}  // namespace warpsmith
