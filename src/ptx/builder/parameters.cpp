// A function's parameters. Each declaration also adds to the signature.
#include "support/parameters.hpp"

#include "ptx/builder/state.hpp"
#include "support/bits.hpp"

namespace warpsmith::ptx {

Signature& Builder::signature() {
  return state_->signature;
}

Variable Builder::param(Type type, std::string_view name, Location where) {
  return param({type, name}, where);
}

Variable Builder::param(Type type, std::string_view name, const ParameterValue& value,
                        Location where) {
  require_receivable(type, value, state_->blame(where));
  const Variable parameter = state_->add_parameter({type, name}, Role::parameter, {}, where);
  add_parameter(signature(), value, type);
  return parameter;
}

Variable Builder::param(const Declaration& declaration, Location where) {
  const Variable parameter = state_->add_parameter(declaration, Role::parameter, {}, where);
  if (!declaration.count) {
    add_parameter(signature(), ScalarSpec{std::string(declaration.name), declaration.type},
                  declaration.type);
  }
  return parameter;
}

Variable Builder::param_bytes(std::uint32_t bytes, std::uint32_t alignment, std::string_view name,
                              Location where) {
  return param(state_->allocation(bytes, alignment, name, where), where);
}

Variable Builder::pointer_param(Space space, std::uint32_t alignment, std::string_view name,
                                Location where) {
  const Variable parameter =
      state_->add_parameter({u64, name}, Role::parameter, Pointee{space, alignment}, where);
  add_parameter(signature(), pass::Pointer{std::string(name)}, u64);
  return parameter;
}

Reg Builder::load_param(Type type, std::string_view name, Location where) {
  return load_param(type, name, ScalarSpec{std::string(name), type}, where);
}

Reg Builder::load_param(Type type, std::string_view name, const ParameterValue& value,
                        Location where) {
  const OnBehalfOf scope(*this, where);
  const Variable parameter = param(type, name, value);
  const Reg loaded = reg(type, name);
  *this << ld.param[moved_type(type)](loaded, mem(parameter));
  return loaded;
}

Reg Builder::load_tensor(const TensorSpec& tensor, Location where) {
  return load_param(u64, tensor.name, tensor, where);
}

Reg Builder::load_pointer(std::string_view tensor, Location where) {
  return load_param(u64, tensor, pass::Pointer{std::string(tensor)}, where);
}

Record Builder::load_struct(std::string_view name, const Struct& type,
                            const std::vector<FieldValue>& values, Location where) {
  const OnBehalfOf scope(*this, where);
  const std::vector<ParameterValue> of_fields = field_values(name, type, values, scope.caller());
  if (const std::optional<Type> number = lone_number(type)) {
    return {type, {load_param(*number, name, of_fields[0])}};
  }
  const Variable bytes = param_bytes(type.size(), type.alignment(), name);
  add_parameter(signature(), of_fields, type);
  Record record = {type, {}};
  for (const Struct::Field& field : type.fields()) {
    const Reg loaded = reg(stored_type(field.type));
    *this << ld.param[moved_type(loaded.type)](loaded, mem(bytes, field.offset));
    record.regs.push_back(field.type == pred ? let(cast(pred, loaded)) : loaded);
  }
  return record;
}

}  // namespace warpsmith::ptx
