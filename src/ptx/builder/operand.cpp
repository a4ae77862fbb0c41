#include "ptx/builder/instruction_data.hpp"

namespace warpsmith::ptx {

static_assert(sizeof(Operand) == 16 && std::is_trivially_copyable_v<Operand>);

Compound pair(Operand result, Operand predicate) {
  return {Shape::pair, {result, predicate}};
}

Compound tensor(Operand handle, std::initializer_list<Operand> coordinates) {
  Compound place = {Shape::tensor, coordinates};
  place.parts.insert(place.parts.begin(), handle);
  return place;
}

Compound tensor(Operand texture, Operand sampler, std::initializer_list<Operand> coordinates) {
  Compound place = {Shape::tensor, coordinates, 2};
  place.parts.insert(place.parts.begin(), {texture, sampler});
  return place;
}

Compound list(std::initializer_list<Operand> items) {
  return {Shape::list, items};
}

Compound part(Reg reg, std::string_view selector) {
  return {.shape = Shape::scalar, .parts = {reg}, .selector = selector};
}

Compound minus(Reg reg, std::string_view selector) {
  return {.shape = Shape::scalar, .parts = {reg}, .selector = selector, .is_negative = true};
}

// The first part of a pair may be a vector.
void OperandData::add_compound(const Compound& compound, Location where) {
  shape = compound.shape;
  handles = compound.handles;
  selector = compound.selector;
  is_negative = compound.is_negative;
  for (const Operand& element : compound.parts) {
    if (shape == Shape::pair && parts.empty()) {
      parts = OperandData(element, where).parts;
    } else {
      add_scalar(element, where);
    }
  }
}

OperandData::OperandData(Operand operand, Location where) {
  using Class = Operand::Class;
  const HandleId id = operand.id();
  const auto add_all = [&](Shape whole, const auto& elements) {
    shape = whole;
    parts.reserve(static_cast<std::size_t>(elements.size()));
    for (const auto& element : elements) {
      add_scalar(element, where);
    }
  };
  switch (operand.of()) {
    case Class::range:
      add_all(Shape::vector, Regs({id}, static_cast<int>(operand.number())));
      break;
    case Class::registers:
      add_all(Shape::vector, *std::bit_cast<const std::vector<Reg>*>(operand.value_));
      break;
    case Class::list:
      add_all(Shape::vector, std::span(std::bit_cast<const Operand*>(operand.value_),
                                       static_cast<std::size_t>(operand.number())));
      break;
    case Class::compound:
      add_compound(*std::bit_cast<const Compound*>(operand.value_), where);
      break;
    case Class::reg_address:
    case Class::variable_address:
      shape = Shape::address;
      offset = operand.number();
      parts.push_back(operand.of() == Class::reg_address ? Scalar(Reg{id})
                                                         : Scalar(Variable{id, operand.space()}));
      break;
    default:
      add_scalar(operand, where);
  }
  const std::size_t fewest = shape == Shape::pair ? 2 : 1 + (shape == Shape::tensor ? handles : 0);
  if (parts.size() < fewest && shape != Shape::list) {
    throw Error(FindingKind::operand,
                "this operand has too few parts: a vector or a list of coordinates cannot be empty",
                where);
  }
}

void OperandData::add_scalar(Operand operand, Location where) {
  using Class = Operand::Class;
  const HandleId id = operand.id();
  switch (operand.of()) {
    case Class::reg:
      parts.emplace_back(Reg{id});
      break;
    case Class::negated:
      parts.emplace_back(Negated{{id}});
      break;
    case Class::variable:
      parts.emplace_back(
          Variable{id, operand.space(), static_cast<std::int32_t>(operand.number())});
      break;
    case Class::label:
      parts.emplace_back(Label{id});
      break;
    case Class::function:
      parts.emplace_back(Function{id});
      break;
    case Class::single:
      parts.emplace_back(std::bit_cast<float>(static_cast<std::uint32_t>(operand.value_)));
      break;
    case Class::builtin:
      parts.emplace_back(
          Builtin{std::bit_cast<const char*>(operand.value_), static_cast<Type>(operand.number())});
      break;
    case Class::sink:
      parts.emplace_back(sink);
      break;
    case Class::real:
      parts.emplace_back(std::bit_cast<double>(operand.value_));
      break;
    case Class::integer:
      parts.emplace_back(static_cast<std::int64_t>(operand.value_));
      break;
    default:
      throw Error(FindingKind::operand,
                  "a part of a vector must be a register or a literal, not a vector or an address",
                  where);
  }
}

}  // namespace warpsmith::ptx
