#include "interp/ptx/source_lines.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "warpsmith/support/library_headers.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::interp {
namespace {

// nvcc reaches its own headers through "bin/..".
std::string tidy_path(std::string_view file) {
  std::error_code error;
  const bool is_roundabout =
      file.starts_with('/') && file.find("/bin/../") != std::string_view::npos;
  const std::filesystem::path path =
      is_roundabout ? std::filesystem::weakly_canonical(file, error) : "";
  return path.empty() ? std::string(file) : path.string();
}

std::vector<std::string_view> words_of(ptx::Node directive) {
  std::vector<std::string_view> words;
  ptx::walk(directive, [&](ptx::Node node) {
    if (!node.first() && node.text() != ",") {
      words.push_back(node.text());
    }
  });
  return words;
}

// The word that comes `distance` after the keyword, or nothing.
std::string_view word_after(std::span<const std::string_view> words, std::string_view keyword,
                            std::size_t distance) {
  const auto at = static_cast<std::size_t>(std::ranges::find(words, keyword) - words.begin());
  return at + distance < words.size() ? words[at + distance] : "";
}

}  // namespace

SourceLines::SourceLines(const ptx::Module& module) {
  for (const ptx::Node statement : module.root().children()) {
    const ptx::Node name = statement.first();
    const std::string_view quoted =
        name.text() == ".file" ? statement.child(ptx::Kind::string).text() : "";
    if (!quoted.empty()) {
      files_.emplace(name.next().text(), tidy_path(quoted.substr(1, quoted.size() - 2)));
    } else if (name.text() == ".section" && name.next().text() == ".debug_str") {
      read_strings(statement);
    }
  }
  for (const ptx::FunctionView& function : ptx::functions(module)) {
    read_marks(function);
  }
}

// `inlined_at` refers to the latest earlier `.loc` with that file, line and column.
void SourceLines::read_marks(const ptx::FunctionView& function) {
  using Place = std::tuple<std::string_view, int, int>;
  std::map<Place, NodeId> latest;
  NodeId previous = NodeId::none;
  NodeId last_own = NodeId::none;
  ptx::walk(function.body, [&](ptx::Node node) {
    if (node.first().text() != ".loc") {
      return;
    }
    const std::vector<std::string_view> words = words_of(node);
    const auto place_after = [&](std::string_view keyword) {
      return Place(word_after(words, keyword, 1),
                   parse_number<int>(word_after(words, keyword, 2)).value_or(0),
                   parse_number<int>(word_after(words, keyword, 3)).value_or(0));
    };
    const auto [file, line, column] = place_after(".loc");
    Mark mark = {file, line, column, function.name};
    if (const auto caller = latest.find(place_after("inlined_at")); caller != latest.end()) {
      mark.function = word_after(words, "function_name", 1);
      mark.inlined_at = caller->second;
    } else if (const auto name = files_.find(file); name != files_.end()) {
      // With -G, nothing marks inlined code. It is in order, and so follows its caller's line.
      const bool is_library = is_library_header(name->second);
      if (is_library && last_own != NodeId::none) {
        mark.function = "";
        mark.inlined_at = last_own;
      }
      last_own = is_library || line == 0 ? last_own : node.id();
    }
    // Code that the compiler made up has line 0, and the line before it says more.
    marks_.emplace(node.id(), line == 0 && previous != NodeId::none ? marks_.at(previous) : mark);
    latest[{file, line, column}] = node.id();
    previous = node.id();
  });
}

// Each label is followed by the bytes of a name, as numbers.
void SourceLines::read_strings(ptx::Node section) {
  std::string* current = nullptr;
  ptx::walk(section, [&](ptx::Node node) {
    if (node.kind() == ptx::Kind::label) {
      current = &strings_[node.first().text()];
    } else if (node.kind() == ptx::Kind::integer && current != nullptr && node.text() != "0") {
      current->push_back(static_cast<char>(parse_number<int>(node.text()).value_or('?')));
    }
  });
}

std::vector<SourceFrame> SourceLines::frames_of(NodeId loc) const {
  constexpr std::size_t most_frames = 256;
  std::vector<SourceFrame> frames;
  for (auto found = marks_.find(loc); found != marks_.end() && frames.size() < most_frames;
       found = marks_.find(found->second.inlined_at)) {
    const Mark& mark = found->second;
    const auto file = files_.find(mark.file);
    if (file == files_.end()) {
      break;
    }
    std::string_view function = mark.function;
    if (mark.inlined_at != NodeId::none) {
      const auto name = strings_.find(mark.function);
      function = name == strings_.end() ? std::string_view() : name->second;
    }
    frames.push_back({file->second, mark.line, mark.column, demangled(function),
                      is_library_header(file->second)});
  }
  return frames;
}

}  // namespace warpsmith::interp
