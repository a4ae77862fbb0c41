// Asks ptxas and `check` about the same code.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "harness/commands.hpp"
#include "sweep/sweep.hpp"
#include "warpsmith/ptx/check.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sweep {
namespace {

constexpr std::string_view placeholder = "@INSTRUCTION@";

const std::string& module_template() {
  static const std::string text =
      read_file(test::source_path("tests/data/verdicts/template.ptx.in"));
  return text;
}

struct Complaint {
  std::size_t index;  // Among the lines.
  std::string message;
  bool is_fatal;
};

std::optional<Complaint> read_complaint(std::string_view message) {
  static const auto first_line = static_cast<std::size_t>(
      std::ranges::count(module_template().substr(0, module_template().find(placeholder)), '\n') +
      1);
  const bool is_fatal = message.find("; fatal") != std::string_view::npos;
  const bool is_error = message.find("; error") != std::string_view::npos;
  std::string_view rest = message;
  const std::string_view number = cut(rest, ", line ");
  const std::string text(number.substr(std::min(number.find(": "), number.size())));
  const auto line = parse_number<std::size_t>(number.substr(0, number.find(';')));
  if (!line || !(is_fatal || is_error) ||
      message.find("CTA pair granularity") != std::string_view::npos) {
    return std::nullopt;
  }
  return Complaint{*line - first_line, "ptxas" + text, is_fatal};
}

// Fills in `messages`, and gives the number of lines that ptxas got through.
std::size_t ask_front_end(std::span<const Line* const> lines, std::span<std::string> messages) {
  std::string text;
  for (const Line* line : lines) {
    text += line->text() + "\n";
  }
  const ptx::Dialect dialect = lines[0]->dialect;
  const std::string architecture = fmt::format("compute_{}", dialect.target.name().substr(3));
  const test::Assembled result =
      test::assemble(module_text(text, dialect), architecture, {"-c"}, newest_ptxas);
  if (result.is_crash) {
    if (lines.size() > 1) {
      return ask_front_end(lines.first(lines.size() / 2), messages);
    }
    messages[0] = "ptxas crashes";
  }
  for (const std::string_view message : split(result.log, '\n')) {
    const std::optional<Complaint> complaint = read_complaint(message);
    if (!complaint || complaint->index >= lines.size()) {
      continue;
    }
    std::string& first = messages[complaint->index];
    first = first.empty() ? complaint->message : first;
    if (complaint->is_fatal) {
      return complaint->index + 1;
    }
  }
  return lines.size();
}

// Each of these returns the first error, or "".
std::string ask_assembler(const std::string& text, Target target,
                          const std::vector<std::string>& options = {"-c"},
                          const std::string& ptxas = newest_ptxas) {
  const test::Assembled result = test::assemble(text, std::string(target.name()), options, ptxas);
  if (result.is_accepted) {
    return "";
  }
  for (const std::string_view message : split(result.log, '\n')) {
    const std::size_t at = std::min(message.find("error  "), message.find("fatal  "));
    if (at != std::string_view::npos) {
      return fmt::format("ptxas{}", message.substr(message.find(':', at)));
    }
  }
  return "ptxas crashes";
}

std::string ask_for_machine_code(const Line& line) {
  return ask_assembler(module_text(line.text(), line.dialect), line.dialect.target);
}

std::string ask_check(const std::string& text) {
  for (const Diagnostic& diagnostic : ptx::check(text, "sweep")) {
    if (diagnostic.severity == Severity::error) {
      return "check: " + diagnostic.message;
    }
  }
  return "";
}

// The nearest dialect that ptxas 13.0 knows.
ptx::Dialect for_older_ptxas(ptx::Dialect dialect) {
  const std::string_view suffix =
      dialect.target.name().substr(std::min<std::size_t>(6, dialect.target.name().size()));
  return {dialect.target.sm() == 107 ? Target(fmt::format("sm_103{}", suffix)) : dialect.target,
          std::min(dialect.version, ptx::Version{9, 0})};
}

bool older_ptxas_accepts(const std::string& text, Target target) {
  return ask_assembler(text, target, {"-c"}, "ptxas").empty();
}

// The front end has later passes that it runs only on a file with no error so far. So the lines
// that it has not refused go through it again, until it refuses no more.
void ask_until_settled(std::span<const Line* const> lines, std::span<std::string> messages) {
  for (std::size_t done = 0; done < lines.size();) {
    done += ask_front_end(lines.subspan(done), messages.subspan(done));
  }
  std::vector<const Line*> passed;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (messages[i].empty()) {
      passed.push_back(lines[i]);
    }
  }
  if (passed.size() == lines.size()) {
    return;
  }
  std::vector<std::string> later(passed.size());
  ask_until_settled(passed, later);
  auto next = later.begin();
  for (std::string& message : messages) {
    if (message.empty()) {
      message = std::move(*next++);
    }
  }
}

std::vector<std::string> ask_ptxas(std::span<const Line* const> lines, Depth depth) {
  constexpr std::size_t batch = 500;
  std::vector<std::string> messages(lines.size());
  if (depth == Depth::machine_code) {
    std::ranges::transform(lines, messages.begin(),
                           [](const Line* line) { return ask_for_machine_code(*line); });
    return messages;
  }
  for (std::size_t done = 0; done < lines.size(); done += batch) {
    const std::size_t count = std::min(batch, lines.size() - done);
    ask_until_settled(lines.subspan(done, count), std::span(messages).subspan(done, count));
  }
  return messages;
}

void compare_line(const Line& line, std::string ptxas_says, Comparison& comparison) {
  const std::string text = module_text(line.text(), line.dialect);
  std::string check_says = ask_check(text);
  // The front end misses a few faults, such as a 32-bit global address. It also blames the wrong
  // line for a fault in code that it has generated itself.
  if (check_says.empty() != ptxas_says.empty()) {
    ptxas_says = ask_for_machine_code(line);
  }
  if (check_says.empty() == ptxas_says.empty()) {
    return;
  }
  const ptx::Dialect older = for_older_ptxas(line.dialect);
  const bool is_excused =
      check_says.empty() && older_ptxas_accepts(module_text(line.text(), older), older.target);
  (is_excused ? comparison.for_older_ptxas : comparison.disagreements)
      .push_back(
          {line.origin, line.dialect, line.text(), std::move(ptxas_says), std::move(check_says)});
}

}  // namespace

std::string module_text(const std::string& instructions, ptx::Dialect dialect) {
  std::string text = module_template();
  const auto fill = [&](std::string_view name, std::string_view value) {
    text.replace(text.find(name), name.size(), value);
  };
  fill("@VERSION@", to_string(dialect.version));
  fill("@TARGET@", dialect.target.name());
  fill(placeholder, instructions);
  return text;
}

Comparison compare(const std::vector<Line>& lines, Depth depth) {
  std::map<std::pair<std::size_t, ptx::Version>, std::vector<const Line*>> by_dialect;
  for (const Line& line : lines) {
    by_dialect[{line.dialect.target.index(), line.dialect.version}].push_back(&line);
  }
  Comparison comparison;
  for (const auto& [dialect, group] : by_dialect) {
    std::vector<std::string> messages = ask_ptxas(group, depth);
    for (std::size_t i = 0; i < group.size(); ++i) {
      compare_line(*group[i], std::move(messages[i]), comparison);
    }
  }
  std::ranges::stable_sort(comparison.disagreements, {}, &Disagreement::origin);
  return comparison;
}

Comparison compare(const std::vector<SmallModule>& modules) {
  Comparison comparison;
  for (const SmallModule& module : modules) {
    const Target target = module.dialect.target;
    std::string check_says = ask_check(module.text);
    std::string ptxas_says = ask_assembler(module.text, target);
    // `check` cannot know whether the module will be linked, so either mode's verdict is right.
    if (check_says.empty() == ptxas_says.empty() ||
        check_says.empty() == ask_assembler(module.text, target, {}).empty()) {
      continue;
    }
    const bool is_excused = check_says.empty() && older_ptxas_accepts(module.text, target);
    (is_excused ? comparison.for_older_ptxas : comparison.disagreements)
        .push_back({module.origin, module.dialect, module.text, std::move(ptxas_says),
                    std::move(check_says)});
  }
  return comparison;
}

std::string to_string(const std::vector<Disagreement>& disagreements) {
  std::string lines;
  for (const Disagreement& one : disagreements) {
    std::string text = one.text;
    std::ranges::replace(text, '\n', ' ');
    lines += fmt::format("{}\t{} {}\t{}\t{}{}\n", one.origin, to_string(one.dialect.version),
                         one.dialect.target.name(), text, one.ptxas_says, one.check_says);
  }
  return lines;
}

}  // namespace warpsmith::sweep
