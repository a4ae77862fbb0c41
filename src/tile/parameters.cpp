// What the caller passes: each declaration makes both the parameter and its part of the signature.
#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "support/expr/expr_types.hpp"
#include "tile/vendor.hpp"

namespace warpsmith::tile {
namespace {

constexpr std::int32_t most_size = std::numeric_limits<std::int32_t>::max();

std::vector<Expr> strides_of(const TensorSpec& tensor) {
  std::vector<Expr> packed(tensor.shape.size(), 1);
  for (std::size_t d = packed.size(); d-- > 1;) {
    const Expr size = known(tensor.shape[d]) ? Expr(*known(tensor.shape[d])) : tensor.shape[d];
    packed[d - 1] = known(packed[d]) == 1 ? size : packed[d] * size;
  }
  return tensor.strides.empty() ? packed : tensor.strides;
}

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

}  // namespace

std::string Builder::new_parameter(std::string_view wanted, Location where) {
  if (open_scopes_ > 0) {
    throw Error(FindingKind::declaration, "declare a parameter outside any scope, if_ or loop",
                blame(where));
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
  if (const std::optional<std::int64_t> number = known(on_host)) {
    return coerce(integer_literal(*number, on_host.type() == u64 ? u64 : s64), type);
  }
  require_host_value(on_host, blame(where));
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
        FindingKind::declaration,
        fmt::format("'{}' needs a type that memory holds, and a stride for each size", tensor.name),
        blame(where));
  }
  const Reg address = vendor_->pointer_param(new_parameter(tensor.name, where), blame(where));
  signature_.tensors.push_back(tensor);
  signature_.parameters.emplace_back(pass::Pointer{tensor.name});
  View view = {
      {address, tensor.dtype}, {}, {}, std::max(tensor.alignment / size_of(tensor.dtype), 1)};
  view.may_end_in_a_run = strides.size() < 2;
  for (std::size_t d = 0; d < strides.size(); ++d) {
    view.sizes.push_back(assume_at_most(value(u32, tensor.shape[d], where), most_size));
    view.strides.push_back(value(s64, strides[d], where));
    require(tensor.shape[d] <= most_size, "the kernel counts in 31 bits");
  }
  if (view.run > 1 && !view.may_end_in_a_run) {
    require_alignment(tensor, strides, view.run);
  }
  return view;
}

// A packed tensor's other strides are multiples of its last size.
void Builder::require_alignment(const TensorSpec& tensor, const std::vector<Expr>& strides,
                                int run) {
  const std::string reason =
      fmt::format("the kernel moves {} bytes of {} at a time", tensor.alignment, tensor.name);
  const std::size_t first = tensor.strides.empty() ? strides.size() - 1 : 0;
  for (std::size_t d = first; d < strides.size(); ++d) {
    const Expr& size = tensor.shape[d];
    require(known(strides[d]) == 1 ? size % run == 0 : size <= 1 || strides[d] % run == 0, reason);
  }
}

void Builder::require(const Expr& condition, std::string reason) {
  const auto is_same = [text = to_string(condition)](const Requirement& earlier) {
    return to_string(earlier.condition) == text && known(earlier.unless) == 0;
  };
  if (known(condition) != 1 && std::ranges::none_of(signature_.requirements, is_same)) {
    signature_.requirements.push_back({condition, std::move(reason)});
  }
}

View Builder::input(const std::string& name, Type dtype, const std::vector<Expr>& shape,
                    int alignment, Location where) {
  return tensor({name, Direction::input, dtype, shape, {}, alignment}, where);
}

View Builder::output(const std::string& name, Type dtype, const std::vector<Expr>& shape,
                     int alignment, Location where) {
  return tensor({name, Direction::output, dtype, shape, {}, alignment}, where);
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

void Builder::grid(const Expr& x, const Expr& y, const Expr& z, Location where) {
  for (const Expr& size : {x, y, z}) {
    require_host_value(size, blame(where));
  }
  signature_.grid = {x, y, z};
  has_grid_ = true;
}

Signature Builder::finished_signature() const {
  if (first_block_id_ && !has_grid_ && !signature_.tensors.empty()) {
    throw Error(FindingKind::launch,
                "the kernel asks for its block's number, but never calls k.grid", *first_block_id_);
  }
  return signature_;
}

}  // namespace warpsmith::tile
