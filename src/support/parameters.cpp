#include "support/parameters.hpp"

#include <utility>

#include <fmt/core.h>

#include "support/expr/expr_node.hpp"
#include "support/expr/expr_types.hpp"

namespace warpsmith {
namespace {

template <class Source>
Source source_for(Signature& signature, const ParameterValue& value, Type type) {
  if (const auto* tensor = std::get_if<TensorSpec>(&value)) {
    signature.tensors.push_back(*tensor);
    return pass::Pointer{tensor->name};
  }
  if (const auto* scalar = std::get_if<ScalarSpec>(&value)) {
    signature.scalars.push_back(*scalar);
    return pass::Scalar{scalar->name};
  }
  if (const auto* pointer = std::get_if<pass::Pointer>(&value)) {
    return *pointer;
  }
  if (const auto* typed = std::get_if<pass::Value>(&value)) {
    return *typed;
  }
  return pass::Value{type, std::get<Expr>(value)};
}

}  // namespace

void require_host_value(const Expr& value, Location where) {
  for (const Expr* part : post_order(value)) {
    const ExprNode& node = part->node();
    if (const auto* wrong = node.as<Mistake>()) {
      throw Error(FindingKind::type, wrong->message, where);
    }
    if (!known(*part) && node.as<Symbol>() == nullptr && node.as<Operation>() == nullptr) {
      throw Error(FindingKind::type,
                  fmt::format("the host computes this at each launch, so from symbols and "
                              "integers, not {}",
                              to_string(*part)),
                  where);
    }
  }
}

bool is_address(const ParameterValue& value) {
  return std::holds_alternative<TensorSpec>(value) || std::holds_alternative<pass::Pointer>(value);
}

void require_receivable(Type type, const ParameterValue& value, Location where) {
  if (const auto* on_host = std::get_if<Expr>(&value)) {
    require_host_value(*on_host, where);
  }
  if (is_address(value) && (size_of(type) != 8 || is_float(type))) {
    throw Error(FindingKind::type,
                fmt::format("a tensor's address needs a 64-bit integer, not {}", to_string(type)),
                where);
  }
  Type given = type;
  if (const auto* typed = std::get_if<pass::Value>(&value)) {
    require_host_value(typed->value, where);
    given = typed->type;
  } else if (const auto* scalar = std::get_if<ScalarSpec>(&value)) {
    given = scalar->type;
  }
  if (size_of(given) != size_of(type)) {
    throw Error(
        FindingKind::type,
        fmt::format("a parameter of {} cannot receive a number of {}, which has another size",
                    to_string(type), to_string(given)),
        where);
  }
}

void add_parameter(Signature& signature, const ParameterValue& value, Type type) {
  signature.parameters.push_back(source_for<ParameterSource>(signature, value, type));
}

void add_parameter(Signature& signature, const std::vector<ParameterValue>& values,
                   const Struct& type) {
  pass::Fields fields = {{}, type.size()};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Struct::Field& field = type.fields()[i];
    fields.fields.push_back({field.offset, source_for<decltype(pass::Field::source)>(
                                               signature, values[i], stored_type(field.type))});
  }
  signature.parameters.emplace_back(std::move(fields));
}

std::vector<ParameterValue> field_values(std::string_view name, const Struct& type,
                                         const std::vector<FieldValue>& given, Location where) {
  std::vector<ParameterValue> values;
  for (const Struct::Field& field : type.fields()) {
    values.emplace_back(
        ScalarSpec{fmt::format("{}.{}", name, field.path), stored_type(field.type)});
  }
  std::vector<bool> is_given(values.size());
  for (const auto& [path, value] : given) {
    const Struct::Field& field = type.field(path, where);
    const auto index = static_cast<std::size_t>(&field - type.fields().data());
    if (is_given[index]) {
      throw Error(FindingKind::struct_, fmt::format("the field '{}' is given twice", path), where);
    }
    require_receivable(stored_type(field.type), value, where);
    is_given[index] = true;
    values[index] = value;
  }
  return values;
}

std::optional<Type> lone_number(const Struct& type) {
  const Type first = type.fields()[0].type;
  return type.fields().size() == 1 && first != pred ? std::optional(first) : std::nullopt;
}

}  // namespace warpsmith
