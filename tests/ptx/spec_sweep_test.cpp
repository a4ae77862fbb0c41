// Builds every form of the spec with every modifier, at the oldest target and version that the
// spec allows, and asks ptxas.
#include <algorithm>
#include <bit>
#include <list>
#include <map>

#include "harness/building.hpp"
#include "ptx/checker/checker.hpp"
#include "support/text.hpp"

namespace warpsmith::test {
namespace {

using ptx::Match;
using ptx::Operand;
using ptx::spec::Accepts;

enum class Prefer : std::uint8_t { registers, literals };

// Either each choice of each slot once, or every combination of them.
std::vector<Match> variations(const ptx::spec::Form& form) {
  Match plainest = {&form};
  for (std::size_t i = 0; i < form.slots.size(); ++i) {
    plainest.choices.at(i) = form.slots[i].is_optional ? nullptr : form.slots[i].choices.data();
  }
  std::vector<Match> matches = {plainest};
  for (std::size_t i = 0; i < form.slots.size(); ++i) {
    for (Match base : is_full_run() ? matches : std::vector{plainest}) {
      for (const ptx::spec::Choice& choice : form.slots[i].choices) {
        if (&choice != plainest.choices.at(i)) {
          base.choices.at(i) = &choice;
          matches.push_back(base);
        }
      }
    }
  }
  return matches;
}

// Version, and target.
std::pair<ptx::Version, std::string> oldest_dialect(const Match& match) {
  ptx::spec::Gate gate = match.form->gate;
  for (const ptx::spec::Choice* choice : match.choices) {
    if (choice != nullptr && choice->gate != nullptr) {
      gate.version = std::max(gate.version, choice->gate->version);
      gate.targets &= choice->gate->targets;
    }
  }
  const ptx::spec::TargetInfo& target = ptx::spec::tables.targets[std::countr_zero(gate.targets)];
  return {std::max(gate.version, target.first_version), std::string(target.name)};
}

Operand example_scalar(ptx::Builder& k, const Match& match, const ptx::spec::Operand& wanted,
                       Prefer prefer) {
  const bool has_register = wanted.accepts(Accepts::reg | Accepts::pair);
  if (wanted.accepts(Accepts::sink) && !wanted.accepts(Accepts::vector) &&
      (prefer == Prefer::literals || !has_register)) {
    return ptx::sink;
  }
  if (wanted.accepts(Accepts::imm) && (prefer == Prefer::literals || !has_register)) {
    if (!wanted.ranges.empty()) {
      return prefer == Prefer::literals ? wanted.ranges.back().last : wanted.ranges.front().first;
    }
    return is_float(match.type_of(wanted)) ? Operand(1.5) : Operand(1);
  }
  return k.reg(match.type_of(wanted));
}

// An operand only refers to a compound, so `compounds` keeps them.
Operand example(ptx::Builder& k, const Match& match, const ptx::spec::Operand& wanted,
                Prefer prefer, std::list<ptx::Compound>& compounds) {
  if (wanted.accepts(Accepts::label)) {
    const Label label = k.label();
    k.bind(label);
    return label;
  }
  if (wanted.accepts(Accepts::address)) {
    return mem(k.reg(address_type(match.space_of(wanted))), 16);
  }
  if (wanted.accepts(Accepts::tensor)) {
    ptx::Compound& place = compounds.emplace_back(ptx::tensor(k.reg(u64), {}));
    place.parts.resize(1 + match.count_of(wanted), k.reg(s32));
    return place;
  }
  if (wanted.accepts(Accepts::pair)) {
    return compounds.emplace_back(ptx::pair(example_scalar(k, match, wanted, prefer), k.reg(pred)));
  }
  if (wanted.accepts(Accepts::vector)) {
    return k.regs(match.type_of(wanted), static_cast<int>(match.count_of(wanted)));
  }
  return example_scalar(k, match, wanted, prefer);
}

void emit_example(ptx::Builder& k, const Match& match, Prefer prefer) {
  ptx::Mnemonic mnemonic(match.form->op, {});
  for (std::size_t slot = 0; slot < match.form->slots.size(); ++slot) {
    mnemonic = mnemonic[match.in_slot(static_cast<int>(slot))];
  }
  std::list<ptx::Compound> compounds;
  std::vector<Operand> operands;
  for (const ptx::spec::Operand* wanted : match.operands()) {
    if (!wanted->is_optional || prefer == Prefer::literals) {
      operands.push_back(example(k, match, *wanted, prefer, compounds));
    }
  }
  k << ptx::Instruction(mnemonic, operands);
}

// Each line of the module that ptxas complains of, with the complaint.
std::string complaints(const std::string& text, const std::string& log) {
  const std::vector<std::string_view> lines = split(text, '\n');
  std::string report;
  for (const std::string_view message : split(log, '\n')) {
    const std::size_t at = message.find(", line ");
    if (at != std::string_view::npos && message.find("; warning") == std::string_view::npos) {
      const std::size_t line = std::stoul(std::string(message.substr(at + 7)));
      report.append(lines.at(line - 1).substr(0, 120)).append(message.substr(at)).append("\n");
    }
  }
  return report;
}

TEST_CASE("ptxas accepts every form in the spec") {
  NEEDS_TOOL("ptxas");
  std::map<std::pair<ptx::Version, std::string>, std::vector<Match>> by_dialect;
  for (const ptx::spec::Form& form : ptx::spec::tables.forms) {
    for (const Match& match : variations(form)) {
      by_dialect[oldest_dialect(match)].push_back(match);
    }
  }
  for (const auto& [dialect, matches] : by_dialect) {
    ptx::ModuleBuilder module(dialect.second, {dialect.first, false});
    int count = 0;
    for (const Match& match : matches) {
      module.kernel("k" + std::to_string(count++), [&](ptx::Builder& k) {
        emit_example(k, match, Prefer::registers);
        emit_example(k, match, Prefer::literals);
      });
    }
    const std::string text = ptx::emit(module.ir());
    const bool is_retired = ptx::Target(dialect.second).sm() < 75;
    const Assembled result = assemble(text, is_retired ? "sm_75" : dialect.second, {"-O0"});
    INFO("PTX " << to_string(dialect.first) << " for " << dialect.second << "\n"
                << complaints(text, result.log) << result.log.substr(0, 300));
    CHECK(result.is_accepted);
  }
}

}  // namespace
}  // namespace warpsmith::test
