// The body of a kernel or a function: its registers and labels, and then a call for each line.
#include <algorithm>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "amdgcn/analysis/inputs.hpp"
#include "amdgcn/checker/tables.hpp"
#include "amdgcn/ir/lexer.hpp"
#include "amdgcn/ir/trivia.hpp"
#include "amdgcn/lift/lifting.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Is = Entry::Kind;

constexpr std::array<std::string_view, 3> file_names = {"scalar", "vgpr", "agpr"};

// `v4`, or `s8_11` for s[8:11].
std::string numbered_name(const Registers& registers) {
  const std::string first = to_string(Registers{registers.file, registers.first, 1});
  return registers.count == 1 ? first
                              : fmt::format("{}_{}", first, registers.first + registers.count - 1);
}

// Whether a variable with this name would shadow something that the code uses, or is a C macro.
bool is_taken(std::string_view name) {
  constexpr std::array<std::string_view, 17> used = {
      "vcc",    "exec",    "m0",    "scc",   "off",  "neg",   "abs",    "sext",  "vmcnt",
      "expcnt", "lgkmcnt", "errno", "linux", "unix", "stdin", "stdout", "stderr"};
  const bool is_like_a_register =
      name.size() > 1 && contains(std::string_view("sva"), name[0]) && is_digit(name[1]);
  return is_like_a_register || contains(used, name) || !spec::forms_spelled(name).empty();
}

// Reads a disassembled instruction's address from the comment after it:
// `// 000000001604: BF880038`.
std::optional<std::int64_t> address_of(const Step& step) {
  const Trivia after = split_trivia(step.place.node.next().first_token().trivia());
  std::string_view text = after.comments.empty() ? "" : after.comments[0].text;
  if (!remove_prefix(text, "// ") || cut(text, ":").empty() || text.size() != 12) {
    return std::nullopt;
  }
  return parse_number<std::int64_t>(text, 16);
}

class CodeLifter {
 public:
  CodeLifter(const Piece& piece, const Program& program, const Layout& layout, CppWriter& out)
      : piece_(piece), program_(program), layout_(layout), out_(out) {
    for (const Entry& entry : piece.entries) {
      if (entry.kind == Is::instruction) {
        steps_.push_back(entry.step);
      }
    }
  }

  void run(const Metadata* metadata) {
    find_ranges();
    if (metadata != nullptr) {
      launch(*metadata);
    }
    name_ranges_as_the_file_does();
    for (Range& range : ranges_) {
      declare(range);
    }
    declare_labels();
    out_.blank_line();
    std::ranges::for_each(piece_.entries, [&](const Entry& entry) { write(entry); });
    if (!has_ended_) {
      out_.line("k.leave_open();");
    }
  }

 private:
  struct Range {
    Registers registers;
    std::string name = {};
  };

  // Registers that any operand uses together become one range.
  void find_ranges() {
    std::set<std::tuple<File, int, int>> used;
    for (const Step* step : steps_) {
      for (const Operand* operand : operands_of(*step, program_.gpu)) {
        if (operand->kind == Operand::Kind::registers && is_allocated(operand->registers)) {
          used.emplace(operand->registers.file, operand->registers.first, operand->registers.count);
        }
      }
    }
    for (const auto& [file, first, count] : used) {
      if (ranges_.empty() || !ranges_.back().registers.overlaps({file, first, count})) {
        ranges_.push_back({{file, first, count}});
      }
      Registers& last = ranges_.back().registers;
      last.count = std::max(last.count, first + count - last.first);
    }
  }

  bool is_written(const Registers& registers) const {
    return std::ranges::any_of(steps_, [&](const Step* step) {
      return std::ranges::any_of(step->match.accesses, [&](const Access& access) {
        return access.is_written && access.registers.overlaps(registers);
      });
    });
  }

  // A range is named after a kernel input only if nothing overwrites it.
  void launch(const Metadata& metadata) {
    KernelState built(program_.gpu, {SymbolKind::kernel, piece_.name, {}}, {});
    for (const Range& range : ranges_) {
      built.allocator.reach(range.registers.file, range.registers.first + range.registers.count);
    }
    lift_launch(*piece_.descriptor, metadata, layout_.code_object_version, built, out_);
    std::vector<std::string> inputs;
    for (const auto& [name, registers] : inputs_of(*piece_.descriptor, program_.gpu)) {
      inputs.push_back(fmt::format("{} in {}", name, to_string(registers)));
      const auto range = std::ranges::find(ranges_, registers, &Range::registers);
      if (range != ranges_.end() && !is_written(registers)) {
        range->name = name;
      }
    }
    out_.blank_line();
    out_.comment(fmt::format("It starts with {}.", join(inputs, ", ")));
  }

  // The symbol in `v[sum]` or `s[base:base+3]` becomes the name of the range that starts there.
  void name_ranges_as_the_file_does() {
    for (const Step* step : steps_) {
      for (const Node operand : step->place.node.children()) {
        const std::string_view symbol =
            operand.kind() == Kind::subscript ? operand.last().first().next().text() : "";
        if (program_.symbols.assignments_of(symbol) != 1) {
          continue;
        }
        const std::string first =
            fmt::format("{}{}", operand.first().text()[0], program_.symbols.spelling_of(symbol));
        for (Range& range : ranges_) {
          if (range.name.empty() &&
              numbered_name({range.registers.file, range.registers.first, 1}) == first) {
            range.name = symbol;
          }
        }
      }
    }
  }

  std::string claim(std::string_view wanted) {
    const std::string name = identifiers_.claim(wanted);
    return is_taken(name) ? identifiers_.claim("the_" + name) : name;
  }

  void declare(Range& range) {
    const Registers& registers = range.registers;
    range.name = range.name.empty() ? numbered_name(registers) : claim(range.name);
    out_.line(fmt::format("const Gprs {} = k.pin(File::{}, {}, {});", range.name,
                          file_names.at(static_cast<std::size_t>(registers.file)), registers.first,
                          registers.count));
  }

  std::string name_of(const Registers& registers) const {
    const Range& range = *std::ranges::find_if(
        ranges_, [&](const Range& one) { return one.registers.overlaps(registers); });
    const int index = registers.first - range.registers.first;
    if (registers == range.registers) {
      return range.name;
    }
    return registers.count == 1
               ? fmt::format("{}[{}]", range.name, index)
               : fmt::format("{}.slice({}, {})", range.name, index, registers.count);
  }

  // In a disassembly, a branch target is an offset in words from the next instruction.
  std::string label_of(const Step& step) const {
    const Operand* target = target_of(step);
    if (target == nullptr || target->kind != Operand::Kind::integer) {
      return target == nullptr ? "" : target->name;
    }
    const std::optional<std::int64_t> own = address_of(step);
    const auto found =
        own ? labels_by_address_.find(*own + 4 + 4 * static_cast<std::int16_t>(target->integer))
            : labels_by_address_.end();
    return found == labels_by_address_.end() ? "" : found->second;
  }

  void declare_labels() {
    for (const Step* step : steps_) {
      if (const std::optional<std::int64_t> address = address_of(*step)) {
        labels_by_address_[*address] = fmt::format("at {:x}", *address);
      }
    }
    for (const Step* step : steps_) {
      const std::string label = label_of(*step);
      if (label.empty() || layout_.mentioned.contains(label) || labels_.contains(label)) {
        continue;
      }
      std::string_view stem = label;
      remove_prefix(stem, ".L");
      const std::string name =
          claim(stem.empty() || is_digit(stem[0]) ? "label_" + label : std::string(stem));
      labels_[label] = name;
      out_.line(fmt::format("const Label {0} = k.label(\"{0}\");", name));
    }
  }

  void bind(const std::string& label, const Place& place) {
    const bool is_symbol = layout_.mentioned.contains(label);
    if (!is_symbol && !labels_.contains(label)) {
      return;
    }
    if (!bound_.insert(label).second || (is_symbol && !is_plain_symbol(label))) {
      cannot_lift(place, "this label, whose name is not a plain symbol or is not unique");
    }
    out_.blank_line();
    out_.line(is_symbol ? fmt::format("k.symbol(\"{}\");", label)
                        : fmt::format("k.bind({});", labels_.at(label)));
    has_ended_ = false;
  }

  // Copies the comments that have their own line, except a compiler's notes on blocks and
  // registers.
  void write_comments(const Place& place) {
    for (const Comment& comment : split_trivia(place.node.first_token().trivia()).comments) {
      std::string_view text = comment.text;
      if (remove_prefix(text, "/*")) {
        remove_suffix(text, "*/");
      }
      text.remove_prefix(std::min(text.find_first_not_of(";/# \t"), text.size()));
      const bool is_compilers = text.starts_with('%') || comment.blanks_before.size() >= 40;
      if (comment.line_breaks_before > 0 && !is_compilers) {
        out_.comment(text);
      }
    }
  }

  void write_instruction(const Step& step) {
    if (const std::optional<std::int64_t> address = address_of(step)) {
      bind(labels_by_address_.at(*address), step.place);
    }
    const auto label = labels_.find(label_of(step));
    const OperandNames names = {[this](const Registers& registers) { return name_of(registers); },
                                label == labels_.end() ? "" : label->second};
    write_comments(step.place);
    out_.line(fmt::format("k << {};", lift_instruction(step, program_.gpu, names)));
    has_ended_ = !falls_through(step.match.name);
  }

  void write(const Entry& entry) {
    if (entry.kind == Is::instruction) {
      write_instruction(*entry.step);
    } else if (entry.kind == Is::label) {
      bind(entry.text, entry.place);
    } else {
      out_.line(entry.kind == Is::data ? fmt::format("k.data({});", entry.text)
                                       : fmt::format("k.align({});", entry.bytes));
      has_ended_ = false;
    }
  }

  const Piece& piece_;
  const Program& program_;
  const Layout& layout_;
  CppWriter& out_;
  std::vector<const Step*> steps_;
  Identifiers identifiers_;
  std::vector<Range> ranges_;
  std::map<std::int64_t, std::string> labels_by_address_;
  std::map<std::string, std::string> labels_;  // Maps the file's names to C++ names.
  std::set<std::string> bound_;
  bool has_ended_ = false;
};

}  // namespace

void mention_operands(const Piece& piece, Gpu gpu, Layout& layout) {
  std::set<std::string_view> own;
  for (const Entry& entry : piece.entries) {
    if (entry.kind == Is::label) {
      own.insert(entry.text);
    }
  }
  for (const Entry& entry : piece.entries) {
    if (entry.kind != Is::instruction) {
      continue;
    }
    for (const Operand* operand : operands_of(*entry.step, gpu)) {
      const bool is_own_target = operand == target_of(*entry.step) && own.contains(operand->name);
      if (operand->kind == Operand::Kind::name && contains(operand->name, ':') && !is_own_target) {
        cannot_lift(entry.place,
                    "a numbered label other than as a near branch's target: give it a name");
      }
      if (operand->unresolved && operand->name != "off" && !is_own_target) {
        mention(operand->spelling, entry.place, layout);
      }
    }
  }
}

void lift_code(const Piece& piece, const Program& program, const Layout& layout,
               const Metadata* metadata, CppWriter& out) {
  CodeLifter(piece, program, layout, out).run(metadata);
}

}  // namespace warpsmith::amdgcn
