#include "amdgcn/analysis/yaml.hpp"

#include <algorithm>
#include <utility>

#include "amdgcn/ir/trivia.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

constexpr int max_depth = 64;

[[noreturn]] void refuse(Node line, const std::string& message) {
  throw Error(line.diagnose(FindingKind::metadata, message));
}

// Finds the first of `marks` outside quotes. A colon or a hash counts only next to a space.
std::size_t find_mark(std::string_view text, std::string_view marks) {
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool follows_gap = at == 0 || contains(std::string_view(" \t[{,"), text[at - 1]);
    const bool precedes_gap = at + 1 == text.size() || text[at + 1] == ' ' || text[at + 1] == '\t';
    if (quote != 0) {
      at += quote == '"' && c == '\\' ? 1 : 0;
      quote = c == quote ? '\0' : quote;
    } else if ((c == '"' || c == '\'') && follows_gap) {
      quote = c;
    } else if (contains(marks, c) && (c != ':' || precedes_gap) && (c != '#' || follows_gap)) {
      return at;
    }
  }
  return std::string_view::npos;
}

std::string scalar(std::string_view text) {
  text = trim(text);
  if (text.starts_with('!')) {
    text = trim(cut(text, " "));
  }
  const bool is_quoted =
      text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

// Reads one value from the front of `text`.
Yaml flow(std::string_view& text, Node line, int depth) {
  text = trim(text);
  Yaml value = {line};
  if (!text.starts_with('[') && !text.starts_with('{')) {
    const std::size_t end = std::min(find_mark(text, ",]}"), text.size());
    value.text = scalar(text.substr(0, end));
    value.spelling = trim(text.substr(0, end));
    text.remove_prefix(end);
    return value;
  }
  value.spelling = text[0];
  const std::string_view closer = text[0] == '[' ? "]" : "}";
  text = trim(text.substr(1));
  while (!remove_prefix(text, closer)) {
    const std::size_t colon = closer == "}" ? find_mark(text, ":") : 0;
    if (colon == std::string_view::npos || depth == max_depth) {
      refuse(line, "expected 'key: value' between these braces");
    }
    const std::string key = scalar(text.substr(0, colon));
    text.remove_prefix(closer == "}" ? colon + 1 : 0);
    value.children.push_back(flow(text, line, depth + 1));
    value.children.back().key = key;
    text = trim(text);
    if (!remove_prefix(text, ",") && !text.starts_with(closer)) {
      refuse(line, "this list or map does not end");
    }
    text = trim(text);
  }
  return value;
}

class BlockReader {
 public:
  explicit BlockReader(Node body) {
    for (const Node entry : body.children()) {
      std::string text = entry_text(entry);
      text.resize(std::min(find_mark(text, "#"), text.size()));
      const std::string_view content = trim(text);
      if (!content.empty() && content != "---" && content != "...") {
        lines_.push_back({entry, text.find_first_not_of(" \t"), std::string(content)});
      }
    }
  }

  Yaml document(Node start) {
    const Yaml root = lines_.empty() ? Yaml{start} : value(0);
    if (next_ < lines_.size()) {
      refuse(lines_[next_].node, "this line is not indented like those before it");
    }
    return root;
  }

 private:
  struct Line {
    Node node;
    std::size_t indent;
    std::string text;

    bool is_item() const { return text == "-" || text.starts_with("- "); }
    bool is_flow() const { return text.starts_with('[') || text.starts_with('{'); }

    // What follows a dash or a key is read as if it began a line at its own column.
    void drop(std::size_t count) {
      count = std::min(text.find_first_not_of(" \t", count), text.size());
      indent += count;
      text.erase(0, count);
    }
  };

  bool is_at(std::size_t indent) const {
    return next_ < lines_.size() && lines_[next_].indent == indent;
  }

  Yaml value(int depth) {
    const Line& first = lines_[next_];
    if (depth == max_depth) {
      refuse(first.node, "this is nested too deeply");
    }
    if (!first.is_item() && (first.is_flow() || find_mark(first.text, ":") == std::string::npos)) {
      return leaf(first.indent);
    }
    const std::size_t indent = first.indent;
    const bool is_list = first.is_item();
    Yaml group = {first.node};
    while (is_at(indent) && lines_[next_].is_item() == is_list) {
      group.children.push_back(member(indent, is_list, depth));
    }
    return group;
  }

  Yaml member(std::size_t indent, bool is_item, int depth) {
    Line& line = lines_[next_];
    const std::size_t mark = is_item ? 0 : find_mark(line.text, ":");
    if (mark == std::string::npos) {
      refuse(line.node, "expected 'key: value'");
    }
    const std::string key = scalar(std::string_view(line.text).substr(0, mark));
    line.drop(mark + 1);
    Yaml child = {line.node};
    if (!line.text.empty()) {
      child = is_item ? value(depth + 1) : leaf(indent + 1);
    } else {
      ++next_;
      const bool has_list = !is_item && is_at(indent) && lines_[next_].is_item();
      if (has_list || (next_ < lines_.size() && lines_[next_].indent > indent)) {
        child = value(depth + 1);
      }
    }
    child.key = key;
    child.line = line.node;
    return child;
  }

  // Reads a value, which continues through the following lines that are indented at least as far.
  Yaml leaf(std::size_t indent) {
    const Line& first = lines_[next_++];
    std::string text = first.text;
    const auto continues = [&](const Line& line) {
      const bool is_open = first.is_flow() && !text.ends_with(text[0] == '[' ? ']' : '}');
      return line.indent >= indent || is_open;
    };
    while (next_ < lines_.size() && continues(lines_[next_])) {
      if (!first.is_flow() && !contains(std::string_view("|>"), text[0]) &&
          find_mark(lines_[next_].text, ":") != std::string::npos) {
        refuse(lines_[next_].node, "this line is not indented like those before it");
      }
      text += " " + lines_[next_++].text;
    }
    std::string_view rest = text;
    return first.is_flow() ? flow(rest, first.node, 0)
                           : Yaml{first.node, "", scalar(text), {}, text};
  }

  std::vector<Line> lines_;
  std::size_t next_ = 0;
};

}  // namespace

const Yaml* Yaml::find(std::string_view wanted) const {
  const auto found = std::ranges::find(children, wanted, &Yaml::key);
  return found == children.end() ? nullptr : &*found;
}

std::optional<std::int64_t> Yaml::integer() const {
  std::string_view digits = text;
  const int base = remove_prefix(digits, "0x") ? 16 : 10;
  const std::optional<std::uint32_t> number = parse_number<std::uint32_t>(digits, base);
  return number ? std::optional<std::int64_t>(*number) : std::nullopt;
}

Yaml read_yaml(Node block) {
  return BlockReader(block.first().next()).document(block);
}

}  // namespace warpsmith::amdgcn
