// The values of operands and modifiers that are fields of the instruction, not sources.
#include <bit>

#include <fmt/format.h>

#include "amdgcn/checker/attempt.hpp"
#include "support/affixes.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::amdgcn::spec {
namespace {

using Is = Operand::Kind;
using Arguments = std::span<const Operand>;

bool is_in(const Operand& operand, std::int64_t low, std::int64_t high) {
  // A real is taken as its bit pattern, so only 0.0 fits in a field.
  if (operand.kind == Is::real) {
    return Range{low, high}.has(std::bit_cast<std::int64_t>(operand.real));
  }
  return operand.kind == Is::integer && Range{low, high}.has(operand.integer);
}

bool all_in(Arguments arguments, std::int64_t low, std::int64_t high) {
  return std::ranges::all_of(arguments, [&](const Operand& one) { return is_in(one, low, high); });
}

bool is_call(const Operand& operand, std::string_view name) {
  return operand.kind == Is::call && operand.name == name;
}

template <class Predicate>
const Symbol* find_symbol(std::string_view group, Gpu gpu, Predicate predicate) {
  for (const Symbol& symbol : symbols()) {
    if (symbol.group == group && symbol.gpus.has(gpu) && predicate(symbol)) {
      return &symbol;
    }
  }
  return nullptr;
}

const Symbol* symbol_named(std::string_view group, const Operand& operand, Gpu gpu) {
  return find_symbol(group, gpu, [&](const Symbol& symbol) {
    return operand.kind == Is::name && symbol.name == operand.name;
  });
}

const Symbol* symbol_named_or_numbered(std::string_view group, const Operand& operand, Gpu gpu) {
  if (operand.kind != Is::integer) {
    return symbol_named(group, operand, gpu);
  }
  return find_symbol(group, gpu, [&](const Symbol& one) { return one.value == operand.integer; });
}

bool is_hwreg(Arguments arguments, Gpu gpu) {
  if (arguments.size() != 1 && arguments.size() != 3) {
    return false;
  }
  return (is_in(arguments[0], 0, 63) || symbol_named("hwreg", arguments[0], gpu) != nullptr) &&
         (arguments.size() == 1 || (is_in(arguments[1], 0, 31) && is_in(arguments[2], 1, 32)));
}

/// With `_sat`, a count that is too large is clamped to the maximum.
bool is_counter(const Operand& operand, Gpu gpu) {
  std::string_view name = operand.name;
  const bool saturates = remove_suffix(name, "_sat");
  const Symbol* counter =
      find_symbol("counter", gpu, [&](const Symbol& symbol) { return symbol.name == name; });
  if (operand.kind != Is::call || counter == nullptr || operand.arguments.size() != 1) {
    return false;
  }
  const Operand& count = operand.arguments[0];
  return saturates ? count.kind == Is::integer : is_in(count, 0, counter->value);
}

/// A named message must have exactly the arguments that it uses. A numbered one need only fit.
bool is_message(Arguments arguments, Gpu gpu) {
  if (arguments.empty() || arguments.size() > 3 ||
      (arguments.size() == 3 && !is_in(arguments[2], 0, 3))) {
    return false;
  }
  const Symbol* message = symbol_named_or_numbered("message", arguments[0], gpu);
  const std::string_view group = message != nullptr ? message->name : "";
  const Symbol* operation =
      arguments.size() > 1 ? symbol_named_or_numbered(group, arguments[1], gpu) : nullptr;
  if (is_in(arguments[0], 0, 15)) {
    return arguments.size() == 1 || is_in(arguments[1], 0, 7) || operation != nullptr;
  }
  if (arguments.size() == 1) {
    return message != nullptr &&
           find_symbol(group, gpu, [](const Symbol&) { return true; }) == nullptr;
  }
  return operation != nullptr &&
         (arguments.size() == 2 || (operation->name.starts_with("GS_") && operation->value != 0));
}

/// Whether each argument belongs to one of the groups, and no two have the same `key`.
bool are_distinct_symbols(Arguments arguments, std::initializer_list<std::string_view> groups,
                          std::string_view Symbol::* key, Gpu gpu) {
  std::vector<std::string_view> seen;
  for (const Operand& argument : arguments) {
    const Symbol* symbol = nullptr;
    for (const std::string_view group : groups) {
      symbol = symbol != nullptr ? symbol : symbol_named(group, argument, gpu);
    }
    if (symbol == nullptr || contains(seen, symbol->*key)) {
      return false;
    }
    seen.push_back(symbol->*key);
  }
  return true;
}

bool is_group_size(const Operand& operand, int low, int high) {
  return is_in(operand, low, high) && std::has_single_bit(static_cast<unsigned>(operand.integer));
}

bool is_swizzle(std::string_view mode, Arguments arguments) {
  if (arguments.size() == 1) {
    const Operand& only = arguments[0];
    const bool is_mask = only.kind == Is::string && only.name.size() == 5 &&
                         only.name.find_first_not_of("01pi") == std::string::npos;
    return (mode == "BITMASK_PERM" && is_mask) || (mode == "SWAP" && is_group_size(only, 1, 16)) ||
           (mode == "REVERSE" && is_group_size(only, 2, 32)) ||
           (mode == "FFT" && is_in(only, 0, 31));
  }
  if (arguments.size() == 2 && mode == "BROADCAST") {
    return is_group_size(arguments[0], 2, 32) && is_in(arguments[1], 0, arguments[0].integer - 1);
  }
  if (arguments.size() == 2 && mode == "ROTATE") {
    return is_in(arguments[0], 0, 1) && is_in(arguments[1], 0, 31);
  }
  return mode == "QUAD_PERM" && arguments.size() == 4 && all_in(arguments, 0, 3);
}

bool is_list(const Operand& operand, std::size_t fewest, std::size_t most) {
  const std::size_t size = operand.arguments.size();
  return operand.kind == Is::list && size >= fewest && size <= most;
}

}  // namespace

std::string_view word_of(const Values& values, const Operand& operand) {
  const auto words = split(values.words, ',');
  for (std::int64_t index = 0; index < std::ssize(words); ++index) {
    const std::int64_t number = parse_number<std::int64_t>(words[index]).value_or(index);
    if (is_in(operand, number, number) ||
        (operand.kind == Is::name && operand.name == words[index])) {
      return words[index];
    }
  }
  return {};
}

bool accepts(const Values& values, const Operand& operand, Gpu gpu) {
  if (operand.is_negated || operand.is_absolute || operand.is_sign_extended) {
    return false;
  }
  const Arguments arguments = operand.arguments;
  const bool is_number = operand.kind == Is::integer || operand.kind == Is::real;
  switch (values.syntax) {
    case Syntax::none:
      return false;
    case Syntax::integer:
      return is_in(operand, values.accepted.low, values.accepted.high);
    case Syntax::number:
      return is_number;
    case Syntax::word:
      return !word_of(values, operand).empty();
    case Syntax::bits:
      return is_list(operand, 1, 4) && all_in(arguments, 0, 1);
    case Syntax::quad:
      return is_list(operand, 4, 4) && all_in(arguments, 0, 3);
    case Syntax::label:
      return operand.kind == Is::name || is_in(operand, -32768, 65535);
    case Syntax::hwreg:
      return is_in(operand, 0, 65535) || (is_call(operand, "hwreg") && is_hwreg(arguments, gpu));
    case Syntax::waitcnt:
      return is_number || is_counter(operand, gpu);
    case Syntax::sendmsg:
      return is_in(operand, 0, 65535) ||
             (is_call(operand, "sendmsg") && is_message(arguments, gpu));
    case Syntax::gpr_idx:
      return is_in(operand, 0, 15) ||
             (is_call(operand, "gpr_idx") &&
              are_distinct_symbols(arguments, {"gpr_idx"}, &Symbol::name, gpu));
    case Syntax::swizzle:
      return is_in(operand, 0, 65535) || (is_call(operand, "swizzle") && !arguments.empty() &&
                                          is_swizzle(arguments[0].name, arguments.subspan(1)));
    case Syntax::format:
      return is_in(operand, 0, 127) ||
             (is_list(operand, 1, 2) &&
              are_distinct_symbols(arguments, {"data_format", "number_format"}, &Symbol::group,
                                   gpu));
  }
  return false;
}

void check_encodable(Attempt& attempt, FindingKind kind, std::string_view name,
                     const Values& values, const Operand& operand) {
  const Range field = values.syntax == Syntax::waitcnt ? Range{-32768, 65535} : values.encodable;
  const bool is_real = operand.kind == Is::real && operand.real != 0;
  if (is_real || (operand.kind == Is::integer && !field.has(operand.integer))) {
    attempt.warn(
        {kind,
         fmt::format(
             "{} of {} holds an integer from {} to {}, so {} is encoded as a different value", name,
             attempt.instruction.mnemonic, field.low, field.high, text_of(operand)),
         operand.column});
  }
}

}  // namespace warpsmith::amdgcn::spec
