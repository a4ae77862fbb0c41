// ptxas blanks the `.loc` and `.file` lines of the text that it keeps. They are recovered from two
// tables, which give each address of the machine code a line of PTX and a line of source.
#include "sanitize/binary/cubin.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "sanitize/binary/bytes.hpp"
#include "sanitize/binary/line_table.hpp"
#include "warpsmith/ptx/views.hpp"

namespace warpsmith::sanitize {
namespace {

constexpr std::size_t deepest_inlining = 64;
constexpr std::size_t longest_name = 4096;

// A row, in the rows of its function.
struct SourceRow {
  const std::vector<LineRow>* function;
  const LineRow* row;
};

using RowsByLine = std::map<std::uint64_t, SourceRow>;

RowsByLine rows_by_ptx_line(const LineTable& source, const LineTable& ptx) {
  RowsByLine found;
  for (const auto& [symbol, ptx_rows] : ptx.functions) {
    const auto function = source.functions.find(symbol);
    if (function == source.functions.end() ||
        !std::ranges::is_sorted(function->second, {}, &LineRow::address)) {
      continue;
    }
    const std::vector<LineRow>& rows = function->second;
    for (const LineRow& ptx_row : ptx_rows) {
      // Of several rows at one address, the last is the innermost.
      const auto after = std::ranges::upper_bound(rows, ptx_row.address, {}, &LineRow::address);
      if (after != rows.begin()) {
        found.try_emplace(ptx_row.line, &rows, &*std::prev(after));
      }
    }
  }
  return found;
}

// Outermost first. A caller's row comes before the rows of what it inlines.
std::vector<const LineRow*> chain_of(SourceRow source) {
  std::vector<const LineRow*> chain = {source.row};
  for (const LineRow* row = source.row; row->caller != 0 && chain.size() < deepest_inlining;) {
    if (std::cmp_greater(row->caller, row - source.function->data())) {
      fail_damaged("a line table has code that is inlined into a later row");
    }
    row = &(*source.function)[row->caller - 1];
    chain.push_back(row);
  }
  std::ranges::reverse(chain);
  return chain;
}

std::string quoted_path(const LineFile& file) {
  const bool is_whole = file.folder.empty() || file.name.starts_with('/');
  std::string path = fmt::format("{}{}{}", is_whole ? "" : file.folder.substr(0, longest_name),
                                 is_whole ? "" : "/", file.name);
  std::ranges::replace_if(path, [](char c) { return c == '"' || c == '\n'; }, '?');
  return '"' + path + '"';
}

std::size_t offset_of(ptx::Node token, std::string_view text) {
  return static_cast<std::size_t>(token.text().data() - text.data());
}

class LineRestorer {
 public:
  LineRestorer(const ElfFile& cubin, std::string text)
      : module_(ptx::parse(std::move(text), "<the cubin's PTX>")),
        text_(module_.tree().source()),
        strings_(cubin.section(".debug_str")),
        source_(read_line_table(cubin, ".debug_line")),
        rows_(rows_by_ptx_line(source_, read_line_table(cubin, ".nv_debug_line_sass"))) {}

  std::string restore() {
    for (const ptx::Node statement : module_.root().children()) {
      if (statement.kind() == ptx::Kind::function) {
        mark_function(statement);
      } else if (statement.kind() == ptx::Kind::section) {  // Only its labels are left.
        copy_until(offset_of(statement.first_token(), text_));
        advance_to(offset_of(statement.next().first_token(), text_));
      }
    }
    copy_until(text_.size());
    write_files();
    write_names();
    return std::move(result_);
  }

 private:
  void advance_to(std::size_t offset) {
    line_ += std::ranges::count(text_.substr(done_, offset - done_), '\n');
    done_ = offset;
  }

  void copy_until(std::size_t offset) {
    write(text_.substr(done_, offset - done_));
    advance_to(offset);
  }

  void write(std::string_view text) {
    require_code_size(result_.size() + text.size());
    result_ += text;
  }

  // An instruction that left no machine code of its own keeps the line of the one before it.
  void mark_function(ptx::Node function) {
    const LineRow* current = nullptr;
    ptx::walk(function, [&](ptx::Node node) {
      if (node.kind() != ptx::Kind::instruction) {
        return;
      }
      copy_until(offset_of(node.first_token(), text_));
      const std::string_view instruction =
          text_.substr(done_, offset_of(node.last(), text_) - done_);
      const auto source = rows_.lower_bound(line_);
      const bool has_row =
          source != rows_.end() && source->first <= line_ + std::ranges::count(instruction, '\n');
      if (has_row && source->second.row != current) {
        current = source->second.row;
        write_marks(chain_of(source->second));
      }
    });
  }

  void write_marks(const std::vector<const LineRow*>& chain) {
    const LineRow* caller = nullptr;
    for (const LineRow* row : chain) {
      write(fmt::format(".loc {} {} 0", row->file, row->line));
      if (caller != nullptr) {
        names_.insert(row->name);
        write(fmt::format(", function_name $L__inlined{}, inlined_at {} {} 0", row->name,
                          caller->file, caller->line));
      }
      write("\n");
      caller = row;
    }
  }

  void write_files() {
    std::size_t number = 0;
    for (const LineFile& file : source_.files) {
      write(fmt::format("\n.file {} {}", ++number, quoted_path(file)));
    }
  }

  void write_names() {
    write("\n.section .debug_str\n{\n");
    for (const std::uint64_t name : names_) {
      write(fmt::format("$L__inlined{}:\n.b8 ", name));
      const std::size_t start = std::min<std::uint64_t>(name, strings_.size());
      for (const char c : until_nul(strings_.substr(start, longest_name))) {
        write(fmt::format("{},", static_cast<unsigned char>(c)));
      }
      write("0\n");
    }
    write("}\n");
  }

  ptx::Module module_;
  std::string_view text_;
  std::string_view strings_;
  LineTable source_;
  RowsByLine rows_;
  std::set<std::uint64_t> names_;
  std::string result_;
  std::size_t done_ = 0;    // The bytes of `text_` that have been copied or skipped.
  std::uint64_t line_ = 1;  // The line at that offset.
};

// With separate compilation the section's name has a suffix, and a linked cubin has one for each
// object. Those cannot be told apart in the line tables, so they do not count.
std::string_view kept_text(const ElfFile& cubin) {
  std::vector<std::string_view> texts;
  for (const Elf64_Shdr& section : cubin.sections()) {
    if (cubin.name_of(section).starts_with(".nv_debug_ptx_txt")) {
      texts.push_back(cubin.contents_of(section));
    }
  }
  return texts.size() == 1 ? texts.front() : "";
}

}  // namespace

std::string ptx_of_cubin(std::string_view cubin) {
  const ElfFile file(cubin);
  std::string text(kept_text(file));
  std::ranges::replace(text, '\0', '\n');
  return text.empty() ? text : LineRestorer(file, std::move(text)).restore();
}

}  // namespace warpsmith::sanitize
