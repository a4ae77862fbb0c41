// Lays an instruction's operands over one form, and says what an accepted instruction does.
#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

using Is = Operand::Kind;
using Operands = std::vector<const Operand*>;

constexpr int wrong_count_weight = 12;

/// A typed buffer's older syntax has `dfmt:N, nfmt:N` before the last operand.
void take_split_format(Attempt& attempt, Operands& written) {
  const std::size_t place = attempt.shape.operands.size() - 1;
  std::vector<std::string> seen;
  while (written.size() > place && written[place]->arguments.size() == 1) {
    const Operand& part = *written[place];
    const Values values = {Syntax::integer, {0, part.name == "dfmt" ? 15 : 7}};
    if ((part.name != "dfmt" && part.name != "nfmt") || contains(seen, part.name) ||
        !accepts(values, part.arguments[0], attempt.gpu)) {
      break;
    }
    seen.push_back(part.name);
    written.erase(written.begin() + static_cast<std::ptrdiff_t>(place));
  }
  for (const Operand* operand : written) {
    if (!seen.empty() && operand->name == "format") {
      attempt.refuse(
          {FindingKind::modifier, "format cannot go with dfmt or nfmt", operand->column});
    }
  }
}

/// `scc` and `a16` are registers among the operands, and flags after them.
void respell_flags(Attempt& attempt, Operands& written) {
  for (std::size_t index = attempt.shape.operands.size(); index < written.size(); ++index) {
    if (written[index]->kind == Is::registers) {
      Operand flag = *written[index];
      flag.kind = Is::name;
      flag.name = to_string(flag.registers);
      if (is_modifier(flag)) {
        written[index] = &attempt.respelled.emplace_back(std::move(flag));
      }
    }
  }
}

void bind_operands(Attempt& attempt, Operands written) {
  const auto specs = attempt.shape.operands;
  const auto required = static_cast<std::size_t>(
      std::ranges::count_if(specs, [](const OperandSpec& spec) { return !spec.is_optional; }));
  // A label may have the name of a flag.
  std::size_t count = 0;
  while (count < written.size() &&
         (!is_modifier(*written[count]) ||
          (count < required && written[count]->kind == Is::name && written.size() == required))) {
    ++count;
  }
  // A word that is left over is more likely a misspelt flag than an operand.
  while (count > specs.size() && written[count - 1]->kind == Is::name) {
    --count;
  }
  attempt.modifiers.assign(written.begin() + static_cast<std::ptrdiff_t>(count), written.end());
  written.resize(count);

  const auto is_call = [](const Operand* operand) {
    return operand->kind == Is::call;
  };
  if (specs.size() == 1 && specs[0].values.syntax == Syntax::waitcnt && count > 1 &&
      std::ranges::all_of(written, is_call)) {
    for (const Operand* counter : written) {
      attempt.operands.push_back({specs.data(), counter});
    }
  } else if (count == required || count == specs.size()) {
    auto next = written.begin();
    for (const OperandSpec& spec : specs) {
      attempt.operands.push_back(
          {&spec, spec.is_optional && count == required ? nullptr : *next++});
    }
  } else {
    attempt.refuse(
        {FindingKind::operand,
         fmt::format("{} takes {}{}{}, not {}", attempt.instruction.mnemonic,
                     count_of(specs.size(), "operand"), specs.empty() ? "" : " ",
                     specs.empty() ? "" : "(" + operand_names(attempt.shape) + ")", count),
         count > specs.size() ? written[specs.size()]->column : 0},
        wrong_count_weight);
  }
}

std::string_view word_given(const Attempt& attempt, std::string_view name,
                            std::string_view absent) {
  const Operand* modifier = attempt.modifier(name);
  if (modifier == nullptr) {
    return absent;
  }
  const auto spec = std::ranges::find(attempt.shape.modifiers, name, &ModifierSpec::name);
  return word_of(spec->values, modifier->arguments[0]);
}

/// The bits of `op_sel` after those of the sources pick a part of the result.
bool selects_part_of_result(const Attempt& attempt) {
  const Operand* op_sel = attempt.modifier("op_sel");
  if (op_sel == nullptr || !attempt.shape.rules.has(Rule::selects_result)) {
    return false;
  }
  const std::vector<Operand>& bits = op_sel->arguments[0].arguments;
  for (std::size_t index = attempt.operands.size() - 1; index < bits.size(); ++index) {
    if (bits[index].integer != 0) {
      return true;
    }
  }
  return false;
}

/// An f8f6f4 product takes half as long if neither input has 8-bit elements.
int passes_of(const Attempt& attempt) {
  const int passes = attempt.shape.passes.at(static_cast<std::size_t>(attempt.gpu));
  const bool has_formats = std::ranges::any_of(
      attempt.shape.operands, [](const OperandSpec& spec) { return spec.has(Trait::by_cbsz); });
  const bool is_narrow = has_formats && element_bits(attempt.value_of("cbsz")) < 8 &&
                         element_bits(attempt.value_of("blgp")) < 8;
  return is_narrow ? passes / 2 : passes;
}

}  // namespace

void Attempt::refuse(Complaint complaint, int weight) {
  distance += weight;
  if (!refusal) {
    refusal = std::move(complaint);
  }
}

void Attempt::warn(Complaint complaint) {
  if (!warning) {
    warning = std::move(complaint);
  }
}

const Operand* Attempt::modifier(std::string_view name) const {
  const auto found = std::ranges::find(modifiers, name, &Operand::name);
  return found != modifiers.end() ? *found : nullptr;
}

std::int64_t Attempt::value_of(std::string_view name) const {
  const Operand* found = modifier(name);
  return found != nullptr && !found->arguments.empty() ? found->arguments[0].integer : 0;
}

Attempt try_form(const Instruction& instruction, const Form& form, Gpu gpu) {
  Attempt attempt = {instruction, form.spelling, *form.shape, gpu};
  Operands written;
  for (const Operand& operand : instruction.operands) {
    written.push_back(&operand);
  }
  if (form.shape->rules.has(Rule::split_format)) {
    take_split_format(attempt, written);
  }
  respell_flags(attempt, written);
  bind_operands(attempt, std::move(written));
  for (const auto& [spec, operand] : attempt.operands) {
    if (operand != nullptr) {
      check_operand(attempt, *spec, *operand);
    }
  }
  check_modifiers(attempt);
  if (!attempt.refusal) {
    check_rules(attempt);
  }
  return attempt;
}

Match match_of(const Attempt& attempt, const Form& form) {
  const Shape& shape = attempt.shape;
  const bool selects_part = word_given(attempt, "dst_sel", "DWORD") != "DWORD";
  const bool keeps_rest =
      selects_part && word_given(attempt, "dst_unused", "UNUSED_PRESERVE") == "UNUSED_PRESERVE";
  Match match = {.name = form.name,
                 .unit = shape.unit,
                 .is_dpp = shape.encoding == Encoding::dpp,
                 .is_partial_write = selects_part || selects_part_of_result(attempt),
                 .is_load_to_lds = shape.rules.has(Rule::to_lds),
                 .passes = passes_of(attempt),
                 .form = &form};
  std::vector<Access> implicit(shape.implicit.begin(), shape.implicit.end());
  for (const auto& [spec, operand] : attempt.operands) {
    if (operand == nullptr && spec->has(Trait::vcc)) {
      implicit.push_back({{File::scalar, scalar::vcc, 2},
                          Access::Role::implicit,
                          spec->is_read,
                          spec->is_written});
    } else if (operand != nullptr && operand->kind == Is::registers) {
      const bool is_kept = keeps_rest && operand->registers.file == File::vgpr;
      match.accesses.push_back(
          {operand->registers, spec->role, spec->is_read || is_kept, spec->is_written});
    }
  }
  match.accesses.insert(match.accesses.end(), implicit.begin(), implicit.end());
  return match;
}

}  // namespace warpsmith::amdgcn::spec
