// What the caller passes: each declaration makes both the parameter and its part of the signature.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "support/expr_node.hpp"
#include "tile/vendor.hpp"

namespace warpsmith::tile {
namespace {

std::vector<Expr> strides_of(const TensorSpec& tensor) {
  std::vector<Expr> packed(tensor.shape.size(), 1);
  for (std::size_t d = packed.size(); d-- > 1;) {
    packed[d - 1] = known(packed[d]) == 1 ? tensor.shape[d] : packed[d] * tensor.shape[d];
  }
  return tensor.strides.empty() ? packed : tensor.strides;
}

}  // namespace

std::string Builder::new_parameter(std::string_view wanted, Location where) {
  if (open_scopes_ > 0) {
    throw Error("declaration", "declare a parameter outside any scope, if_ or loop", blame(where));
  }
  std::string name(wanted);
  for (int i = 1; !parameter_names_.insert(name).second; ++i) {
    name = fmt::format("{}_{}", wanted, i);
  }
  return name;
}

Reg Builder::parameter(std::string_view name, Type type, Location where) {
  const std::string unique = new_parameter(name, where);
  const Expr value = cast(type, vendor_->param(unique, {{"value", type}}, blame(where))[0]);
  const auto* reg = value.node().as<Reg>();
  return reg != nullptr ? *reg : let(value, unique, where);
}

Expr Builder::scalar(const std::string& name, Type type, Location where) {
  signature_.scalars.push_back({name, type});
  signature_.parameters.emplace_back(pass::Scalar{name});
  return parameter(name, type, where);
}

Expr Builder::value(Type type, const Expr& on_host, Location where) {
  if (known(on_host)) {
    return coerce(*known(on_host), type);
  }
  const std::string key = fmt::format("{} {}", to_string(type), to_string(on_host));
  if (!host_values_.contains(key)) {
    const auto* named = on_host.node().as<Symbol>();
    const bool is_plain = named != nullptr && !named->name.ends_with(')');
    host_values_[key] = parameter(is_plain ? named->name : "value", type, where);
    signature_.parameters.emplace_back(pass::Value{type, on_host});
  }
  return host_values_[key];
}

View Builder::tensor(const TensorSpec& tensor, Location where) {
  const std::vector<Expr> strides = strides_of(tensor);
  if (strides.size() != tensor.shape.size() || size_of(tensor.dtype) == 0) {
    throw Error(
        "declaration",
        fmt::format("'{}' needs a type that memory holds, and a stride for each size", tensor.name),
        blame(where));
  }
  const Reg address = vendor_->pointer_param(new_parameter(tensor.name, where), blame(where));
  signature_.tensors.push_back(tensor);
  signature_.parameters.emplace_back(pass::Pointer{tensor.name});
  View view = {
      {address, tensor.dtype}, {}, {}, std::max(tensor.alignment / size_of(tensor.dtype), 1)};
  view.may_end_in_a_run = strides.size() < 2;
  const auto require = [&](const Expr& condition, std::string reason) {
    if (known(condition) != 1) {
      signature_.requirements.push_back({condition, std::move(reason)});
    }
  };
  for (std::size_t d = 0; d < strides.size(); ++d) {
    const Expr& size = tensor.shape[d];
    view.sizes.push_back(value(u32, size, where));
    view.strides.push_back(value(s64, strides[d], where));
    require(size <= std::numeric_limits<std::int32_t>::max(), "the kernel counts in 31 bits");
    if (view.run > 1 && !view.may_end_in_a_run) {
      require(
          known(strides[d]) == 1 ? size % view.run == 0 : size <= 1 || strides[d] % view.run == 0,
          fmt::format("the kernel moves {} bytes of {} at a time", tensor.alignment, tensor.name));
    }
  }
  return view;
}

View Builder::input(const std::string& name, Type dtype, const std::vector<Expr>& shape,
                    Location where) {
  return tensor({name, Direction::input, dtype, shape}, where);
}

View Builder::output(const std::string& name, Type dtype, const std::vector<Expr>& shape,
                     Location where) {
  return tensor({name, Direction::output, dtype, shape}, where);
}

Record Builder::param(const std::string& name, const Struct& type, Location where) {
  const std::string unique = new_parameter(name, where);
  const Record copy = record(type, where);
  scope([&] {
    const std::vector<Expr> values = vendor_->param(unique, type, blame(where));
    for (std::size_t i = 0; i < values.size(); ++i) {
      set(copy.regs[i], cast(copy.regs[i].type, values[i]), where);
    }
  });
  return copy;
}

Reg Builder::tensor_map(const pass::Map& map, Location where) {
  const std::string name = new_parameter(map.tensor + "_map", where);
  signature_.parameters.emplace_back(map);
  return ptx::tensor_map_param(ptx(where), name, blame(where));
}

void Builder::grid(const Expr& x, const Expr& y, const Expr& z) {
  signature_.grid = {x, y, z};
}

}  // namespace warpsmith::tile
