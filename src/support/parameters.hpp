// Adds declared parameters to a kernel's signature. Every builder uses these functions.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "warpsmith/support/signature.hpp"
#include "warpsmith/support/struct.hpp"

namespace warpsmith {

/// Throws unless the host can compute the value from a launch's symbols.
void require_host_value(const Expr& value, Location where);

/// Whether the value is a tensor's address.
bool is_address(const ParameterValue& value);

/// Throws unless a parameter of this type can receive the value.
void require_receivable(Type type, const ParameterValue& value, Location where);

/// Adds the next parameter, and any tensor or scalar that the value brings.
void add_parameter(Signature& signature, const ParameterValue& value, Type type);
void add_parameter(Signature& signature, const std::vector<ParameterValue>& values,
                   const Struct& type);

/// What each field of a struct parameter receives. A field that is not in `given` receives the
/// scalar "name.path".
std::vector<ParameterValue> field_values(std::string_view name, const Struct& type,
                                         const std::vector<FieldValue>& given, Location where);

/// A `pred` is a byte in memory.
constexpr Type stored_type(Type type) {
  return type == pred ? u8 : type;
}

/// The type of a struct that is just one number. Compilers declare such a parameter as that number.
std::optional<Type> lone_number(const Struct& type);

}  // namespace warpsmith
