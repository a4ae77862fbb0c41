#include "amdgcn/analysis/known_conditions.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn {
namespace {

using Term = Condition::Term;

constexpr unsigned less = 1;
constexpr unsigned equal = 2;
constexpr unsigned greater = 4;
constexpr unsigned any_outcome = less | equal | greater;

constexpr Term scc_term = {scalar::scc, 1};
// Further truths are not recorded, so that each step takes a bounded time.
constexpr std::size_t most_truths = 32;

ScalarSet set_of(Term term) {
  ScalarSet set;
  for (int i = 0; i < term.count && std::cmp_less(term.first_or_value + i, set.size()); ++i) {
    set.set(static_cast<std::size_t>(term.first_or_value + i));
  }
  return set;
}

ScalarSet registers_in(const Condition& condition) {
  return set_of(condition.left) | set_of(condition.right);
}

// Data, calls and relative moves write registers that the instruction does not name.
ScalarSet written_by(const Match& match) {
  constexpr std::array<std::string_view, 4> opaque = {"", "s_swappc_b64", "s_call_b64",
                                                      "s_cbranch_join"};
  ScalarSet written;
  if (contains(opaque, match.name) || match.name.starts_with("s_movreld") ||
      match.name.ends_with("_fork")) {
    return written.set();
  }
  for (const Access& access : match.accesses) {
    if (access.is_written && access.registers.file == File::scalar) {
      written |= set_of({access.registers.first, access.registers.count});
    }
  }
  return written;
}

// Names such as vccz change without being written, so they are left out.
std::optional<Term> term_of(const Operand& operand) {
  if (operand.kind == Operand::Kind::integer && !operand.is_negated && !operand.is_absolute) {
    return Term{operand.integer, 0};
  }
  const bool is_register =
      operand.kind == Operand::Kind::registers && operand.registers.first < scalar::shared_base;
  return is_register ? std::optional(Term{operand.registers.first, operand.registers.count})
                     : std::nullopt;
}

unsigned outcomes_named(std::string_view relation) {
  constexpr std::array<std::string_view, 6> relations = {"lt", "eq", "le", "gt", "lg", "ge"};
  return static_cast<unsigned>(std::ranges::find(relations, relation) - relations.begin()) + 1;
}

// The 16 bits of a SOPK instruction are sign-extended, unless it is unsigned.
std::int64_t extended(std::int64_t constant, std::string_view mnemonic) {
  return mnemonic.ends_with("_i32") ? std::int64_t{static_cast<std::int16_t>(constant)}
                                    : constant & 0xFFFF;
}

// The condition whose answer the step puts in scc, if it depends on two plain sources.
std::optional<Condition> condition_of(const Step& step) {
  const std::vector<Operand>& operands = step.instruction.operands;
  std::string_view name = step.match.name;
  const bool is_short = remove_prefix(name, "s_cmpk_");
  const bool is_comparison = is_short || remove_prefix(name, "s_cmp_");
  const bool is_bit_test =
      name.starts_with("s_bitcmp") || name == "s_and_b32" || name == "s_and_b64";
  if (!is_comparison && !is_bit_test) {
    return std::nullopt;
  }
  const std::optional<Term> left = term_of(operands.at(operands.size() - 2));
  std::optional<Term> right = term_of(operands.back());
  if (!left || !right) {
    return std::nullopt;
  }
  if (is_bit_test) {
    return Condition{.operation = name, .left = *left, .right = *right, .outcomes = equal};
  }
  if (is_short) {
    right->first_or_value = extended(right->first_or_value, name);
  }
  return Condition{.left = *left,
                   .right = *right,
                   .is_signed = name.ends_with("_i32"),
                   .outcomes = outcomes_named(name.substr(0, 2))};
}

std::optional<Condition> constant_set_by(const Step& step) {
  const std::string_view name = step.match.name;
  if (name != "s_mov_b32" && name != "s_movk_i32") {
    return std::nullopt;
  }
  const std::optional<Term> target = term_of(step.instruction.operands.at(0));
  std::optional<Term> value = term_of(step.instruction.operands.at(1));
  if (!target || !value || value->count != 0) {
    return std::nullopt;
  }
  if (name == "s_movk_i32") {
    value->first_or_value = extended(value->first_or_value, name);
  }
  return Condition{.left = *target, .right = *value, .outcomes = equal};
}

// The condition under which the branch is taken.
std::optional<Condition> condition_to_take(std::string_view mnemonic) {
  constexpr std::array<std::pair<std::string_view, Term>, 3> tested = {
      {{"s_cbranch_scc", scc_term},
       {"s_cbranch_vcc", {scalar::vcc, 2}},
       {"s_cbranch_exec", {scalar::exec, 2}}}};
  for (const auto& [prefix, registers] : tested) {
    if (remove_prefix(mnemonic, prefix)) {
      const bool is_if_zero = mnemonic == "0" || mnemonic == "z";
      return Condition{.left = registers, .outcomes = is_if_zero ? equal : less | greater};
    }
  }
  return std::nullopt;
}

Condition with_truth(Condition condition, bool is_true) {
  condition.outcomes ^= is_true ? 0 : any_outcome;
  return condition;
}

bool bounds_one_register(const Condition& condition) {
  return condition.operation.empty() && condition.left.count == 1 && condition.right.count == 0;
}

bool holds_for(const Condition& bound, std::uint32_t value) {
  const std::uint32_t bias = bound.is_signed ? 1U << 31U : 0;
  const std::uint32_t left = value ^ bias;
  const std::uint32_t right = static_cast<std::uint32_t>(bound.right.first_or_value) ^ bias;
  const unsigned unequal = left < right ? less : greater;
  return (bound.outcomes & (left == right ? equal : unequal)) != 0;
}

// If any value meets all the bounds, then one does that is next to a bound or to a wrap-around.
bool has_solution(const std::vector<Condition>& bounds) {
  std::vector<std::uint32_t> edges = {0, 1U << 31U};
  for (const Condition& bound : bounds) {
    edges.push_back(static_cast<std::uint32_t>(bound.right.first_or_value));
  }
  return std::ranges::any_of(edges, [&](std::uint32_t edge) {
    return std::ranges::any_of(std::array{edge - 1, edge, edge + 1}, [&](std::uint32_t value) {
      return std::ranges::all_of(bounds,
                                 [&](const Condition& bound) { return holds_for(bound, value); });
    });
  });
}

bool contradict(const Condition& one, const Condition& other) {
  const auto is_equality = [](const Condition& condition) {
    return condition.outcomes == equal || condition.outcomes == (less | greater);
  };
  const bool has_same_order =
      one.is_signed == other.is_signed || is_equality(one) || is_equality(other);
  return one.operation == other.operation && one.left == other.left && one.right == other.right &&
         has_same_order && (one.outcomes & other.outcomes) == 0;
}

}  // namespace

void trace_deciding_registers(const Step& step, ScalarSet& deciding) {
  const bool decides = deciding.test(scalar::scc);
  deciding &= ~written_by(step.match);
  if (const auto condition = decides ? condition_of(step) : std::nullopt) {
    deciding |= registers_in(*condition);
  }
  if (const std::optional<Condition> condition = condition_to_take(step.match.name)) {
    deciding |= registers_in(*condition);
  }
}

void KnownConditions::execute(const Step& step) {
  const ScalarSet written = written_by(step.match);
  if (written.none()) {
    return;
  }
  const auto is_outdated = [&](const Condition& condition) {
    return (registers_in(condition) & written).any();
  };
  std::erase_if(truths_, is_outdated);
  if (written.test(scalar::scc)) {
    scc_means_ = condition_of(step);
  }
  if (scc_means_ && is_outdated(*scc_means_)) {
    scc_means_.reset();
  }
  if (const std::optional<Condition> constant = constant_set_by(step)) {
    assume(*constant);
  }
}

bool KnownConditions::assume_branch(const Step& branch, bool is_taken) {
  const std::optional<Condition> to_take = condition_to_take(branch.match.name);
  if (!to_take) {
    return true;
  }
  const Condition tested = with_truth(*to_take, is_taken);
  const bool tells_more = tested.left == scc_term && scc_means_;
  return assume(tested) &&
         (!tells_more || assume(with_truth(scc_means_.value(), tested.outcomes != equal)));
}

bool KnownConditions::assume(const Condition& condition) {
  std::vector<Condition> bounds = {condition};
  for (const Condition& truth : truths_) {
    if (contradict(truth, condition)) {
      return false;
    }
    if (bounds_one_register(truth) && truth.left == condition.left) {
      bounds.push_back(truth);
    }
  }
  if (bounds_one_register(condition) && !has_solution(bounds)) {
    return false;
  }
  if (truths_.size() < most_truths && !contains(truths_, condition)) {
    truths_.insert(std::ranges::upper_bound(truths_, condition), condition);
  }
  return true;
}

void KnownConditions::keep_only(const ScalarSet& registers) {
  std::erase_if(truths_,
                [&](const Condition& truth) { return (registers_in(truth) & ~registers).any(); });
  if (!registers.test(scalar::scc)) {
    scc_means_.reset();
  }
}

}  // namespace warpsmith::amdgcn
