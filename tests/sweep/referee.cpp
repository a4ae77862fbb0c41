// Asks ptxas and `check` about the same lines.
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
  const test::Assembled result = test::assemble(module_text(text, dialect), architecture, {"-c"});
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

std::string ask_for_machine_code(const Line& line) {
  const std::string target(line.dialect.target.name());
  const test::Assembled result =
      test::assemble(module_text(line.text(), line.dialect), target, {"-c"});
  return result.is_accepted ? "" : "ptxas: " + result.log.substr(0, result.log.find('\n'));
}

std::vector<std::string> ask_ptxas(std::span<const Line* const> lines, Depth depth) {
  constexpr std::size_t batch = 500;
  std::vector<std::string> messages(lines.size());
  for (std::size_t done = 0; done < lines.size();) {
    if (depth == Depth::machine_code) {
      messages[done] = ask_for_machine_code(*lines[done]);
      ++done;
    } else {
      const std::size_t count = std::min(batch, lines.size() - done);
      done += ask_front_end(lines.subspan(done, count), std::span(messages).subspan(done));
    }
  }
  return messages;
}

std::string ask_check(const Line& line) {
  for (const Diagnostic& diagnostic : ptx::check(module_text(line.text(), line.dialect), "sweep")) {
    if (diagnostic.severity == Severity::error) {
      return "check: " + diagnostic.message;
    }
  }
  return "";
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

std::vector<Disagreement> disagreements(const std::vector<Line>& lines, Depth depth) {
  std::map<std::pair<std::size_t, ptx::Version>, std::vector<const Line*>> by_dialect;
  for (const Line& line : lines) {
    by_dialect[{line.dialect.target.index(), line.dialect.version}].push_back(&line);
  }
  std::vector<Disagreement> found;
  for (const auto& [dialect, group] : by_dialect) {
    const std::vector<std::string> messages = ask_ptxas(group, depth);
    for (std::size_t i = 0; i < group.size(); ++i) {
      std::string own = ask_check(*group[i]);
      if (own.empty() == messages[i].empty()) {
        continue;
      }
      // The front end misses a few faults, such as a 32-bit global address.
      std::string message = own.empty() ? messages[i] : ask_for_machine_code(*group[i]);
      if (own.empty() != message.empty()) {
        found.push_back({*group[i], std::move(message), std::move(own)});
      }
    }
  }
  std::ranges::stable_sort(found, {}, [](const Disagreement& one) { return one.line.origin; });
  return found;
}

std::string to_string(const Disagreement& disagreement) {
  const Line& line = disagreement.line;
  return fmt::format("{}\t{} {}\t{}\t{}{}", line.origin, to_string(line.dialect.version),
                     line.dialect.target.name(), line.text(), disagreement.ptxas_says,
                     disagreement.check_says);
}

}  // namespace warpsmith::sweep
