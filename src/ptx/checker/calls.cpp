#include "ptx/checker/calls.hpp"

#include <fmt/core.h>

#include "ptx/checker/operands.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::ptx {
namespace {

using Class = ScalarFacts::Class;

std::string describe(const Storage& storage) {
  if (!storage.is_array) {
    return std::string(to_string(storage.type));
  }
  const std::string size = storage.bytes == 0 ? "" : fmt::format(" of {} bytes", storage.bytes);
  return fmt::format("a .param array{} aligned to {}", size, storage.alignment);
}

bool storage_fits(const Storage& given, const Storage& formal) {
  if (given.is_array || formal.is_array) {
    return given.is_array == formal.is_array && given.alignment == formal.alignment &&
           (given.bytes == formal.bytes || formal.bytes == 0);
  }
  return register_holds(given.type, formal.type);
}

bool argument_fits(const ScalarFacts& given, const Storage& formal, bool is_result) {
  switch (given.of) {
    case Class::reg:
      return storage_fits({given.type}, formal);
    case Class::variable:
      return given.space == Space::param && given.role == Role::plain &&
             storage_fits(*given.storage, formal);
    case Class::integer:
      return !is_result && !formal.is_array && !is_float(formal.type);
    case Class::single:
    case Class::real:
    case Class::any_real:
      return !is_result && !formal.is_array && !is_integer(formal.type);
    default:
      return is_result && given.of == Class::sink;
  }
}

std::optional<Violation> check_list(std::span<const ScalarFacts> given,
                                    std::span<const Storage> formals, std::string_view noun) {
  if (given.size() != formals.size()) {
    return Violation{FindingKind::call, fmt::format("the callee has {}, but the call has {}",
                                                    count_of(formals.size(), noun), given.size())};
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (argument_fits(given[i], formals[i], noun == "result")) {
      continue;
    }
    std::string found = describe_scalar(given[i]);
    if (given[i].of == Class::variable && given[i].space == Space::param) {
      found = given[i].role == Role::plain
                  ? describe(*given[i].storage)
                  : "the caller's own parameter, which must be copied first";
    }
    return Violation{FindingKind::call, fmt::format("{} {} of the call must be {}, but is {}", noun,
                                                    i + 1, describe(formals[i]), found)};
  }
  return std::nullopt;
}

std::optional<Violation> check_call(const InstructionFacts& facts, const Match& match) {
  std::span<const ScalarFacts> results;
  std::span<const ScalarFacts> arguments;
  const Prototype* prototype = nullptr;
  for (std::size_t i = 0; i < facts.operands.size(); ++i) {
    const OperandFacts& operand = facts.operands[i];
    if (operand.shape != Shape::list) {
      prototype = operand.parts[0].prototype;
    } else if (match.operands.at(i)->direction == spec::Direction::out) {
      results = operand.parts;
    } else {
      arguments = operand.parts;
    }
  }
  if (prototype == nullptr) {  // A table of functions says nothing about them.
    return std::nullopt;
  }
  if (prototype->is_kernel) {
    return Violation{FindingKind::call, "a kernel cannot be called: only a .func can"};
  }
  const std::optional<Violation> violation = check_list(results, prototype->results, "result");
  return violation ? violation : check_list(arguments, prototype->parameters, "argument");
}

std::optional<Violation> check_parameter_access(const InstructionFacts& facts) {
  const bool is_store = facts.op == Op::st;
  const std::size_t index = is_store ? 0 : 1;
  const ScalarFacts& base = facts.operands[index].parts[0];
  if (base.of != Class::variable || base.space != Space::param) {
    return std::nullopt;
  }
  if (base.role == (is_store ? Role::parameter : Role::result)) {
    return Violation{FindingKind::call,
                     is_store ? "a function cannot write its own parameter: load it into a register"
                              : "a function cannot read its own result",
                     {},
                     index};
  }
  if (base.role == Role::plain && facts.is_guarded) {
    return Violation{
        FindingKind::call, "an access to a call's .param variable cannot be predicated", {}, index};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Violation> check_calling_convention(const InstructionFacts& facts,
                                                  const Match& match) {
  if (facts.op == Op::call) {
    return check_call(facts, match);
  }
  const bool is_access = facts.op == Op::ld || facts.op == Op::st;
  return is_access ? check_parameter_access(facts) : std::nullopt;
}

}  // namespace warpsmith::ptx
