#include "warpsmith/support/error.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace warpsmith {
namespace {

std::string place_of(const Diagnostic& diagnostic) {
  if (diagnostic.file.empty()) {
    return "";
  }
  std::string place = diagnostic.file;
  if (diagnostic.line > 0) {
    place += fmt::format(":{}", diagnostic.line);
  }
  if (diagnostic.column > 0) {
    place += fmt::format(":{}", diagnostic.column);
  }
  return place + ": ";
}

// Control characters are hidden, so that a binary file cannot upset the terminal.
char printable(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (byte < 0x20 && c != '\t') || byte == 0x7F ? '?' : c;
}

// A wgmma line runs to a thousand columns: show only the part around the caret.
std::string excerpt(std::string_view line, int column) {
  constexpr std::size_t window = 120;
  const std::size_t caret =
      std::min(static_cast<std::size_t>(std::max(column, 1) - 1), line.size());
  const std::size_t first = caret > window * 2 / 3 ? caret - window / 2 : 0;

  std::string shown = first > 0 ? "..." : "";
  std::string marker(shown.size(), ' ');
  for (std::size_t i = first; i < std::min(line.size(), first + window); ++i) {
    shown += printable(line[i]);
    if (i < caret) {
      marker += line[i] == '\t' ? '\t' : ' ';
    }
  }
  if (line.size() > first + window) {
    shown += "...";
  }
  return fmt::format("\n  {}\n  {}^", shown, marker);
}

}  // namespace

const SourceFrame* users_frame(const std::vector<SourceFrame>& frames) {
  const auto own = std::ranges::find(frames, false, &SourceFrame::is_library);
  if (own != frames.end()) {
    return &*own;
  }
  return frames.empty() ? nullptr : &frames.front();
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = fmt::format("{}{}: {} [{}]", place_of(diagnostic),
                                 diagnostic.severity == Severity::error ? "error" : "warning",
                                 diagnostic.message, to_string(diagnostic.kind));
  if (!diagnostic.source_line.empty()) {
    text += excerpt(diagnostic.source_line, diagnostic.column);
  }
  for (const std::string& note : diagnostic.notes) {
    text += "\n  note: " + note;
  }
  return text;
}

Error::Error(Diagnostic diagnostic)
    : std::runtime_error(to_string(diagnostic)),
      diagnostic_(std::make_shared<const Diagnostic>(std::move(diagnostic))) {}

Error::Error(FindingKind kind, std::string message) : Error(Diagnostic{kind, std::move(message)}) {}

Error::Error(FindingKind kind, std::string message, Location where)
    : Error(Diagnostic{kind, std::move(message), where.file, where.line}) {}

Unavailable::Unavailable(std::string message)
    : Error(FindingKind::unavailable, std::move(message)) {}

}  // namespace warpsmith
