// Kernel arguments. Each declaration adds both a parameter and its part of the signature.
#include "support/parameters.hpp"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "support/expr/expr_types.hpp"
#include "support/expr/pairs.hpp"
#include "tile/hopper/part_state.hpp"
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

}  // namespace

std::string Builder::new_parameter(std::string_view wanted, Location where) {
  if (parts_->open_scopes > 0) {
    throw Error(FindingKind::declaration, "declare a parameter outside any scope, if_ or loop",
                blame(where));
  }
  std::string name(wanted);
  for (int i = 1; !parameter_names_.insert(name).second; ++i) {
    name = fmt::format("{}_{}", wanted, i);
  }
  return name;
}

Signature& Builder::signature() {
  return vendor_->signature();
}

Reg Builder::parameter(std::string_view name, Type type, const ParameterValue& value,
                       Location where) {
  const std::string unique = new_parameter(name, where);
  return vendor_->load_struct(unique, {{"value", type}}, {{"value", value}}, blame(where)).regs[0];
}

Expr Builder::scalar(const std::string& name, Type type, Location where) {
  return parameter(name, type, ScalarSpec{name, stored_type(type)}, where);
}

Expr Builder::value(Type type, const Expr& on_host, Location where) {
  if (const std::optional<std::int64_t> number = known(on_host)) {
    return coerce(integer_literal(*number, on_host.type() == u64 ? u64 : s64), type);
  }
  const std::string key = fmt::format("{} {}", to_string(type), to_string(on_host));
  if (!host_values_.contains(key)) {
    const auto* named = on_host.node().as<Symbol>();
    const bool is_plain = named != nullptr && !named->name.ends_with(')');
    host_values_[key] = parameter(is_plain ? named->name : "value", type, on_host, where);
  }
  return host_values_[key];
}

// The caller passes a tensor of halves, and the view has a pair for every two along its last axis.
View Builder::tensor_of_pairs(const TensorSpec& pairs, Location where) {
  TensorSpec halves = pairs;
  halves.dtype = half_of(pairs.dtype);
  halves.alignment = std::max(pairs.alignment, size_of(pairs.dtype));
  if (halves.shape.empty() || known(strides_of(halves).back()) != 1) {
    throw Error(
        FindingKind::declaration,
        fmt::format("'{}' is read as pairs, so it needs a last dimension of stride 1", pairs.name),
        blame(where));
  }
  require(halves.shape.back() % 2 == 0,
          fmt::format("the kernel moves the elements of {} in pairs", pairs.name));
  View view = tensor(halves, where);
  view.base.type = pairs.dtype;
  view.run /= 2;
  view.sizes.back() = view.sizes.back() / 2;
  for (std::size_t d = 0; d + 1 < view.strides.size(); ++d) {
    view.strides[d] = view.strides[d] >> 1;
  }
  return view;
}

View Builder::tensor(const TensorSpec& tensor, Location where) {
  if (is_pair(tensor.dtype)) {
    return tensor_of_pairs(tensor, where);
  }
  const std::vector<Expr> strides = strides_of(tensor);
  if (strides.size() != tensor.shape.size() || size_of(tensor.dtype) == 0) {
    throw Error(
        FindingKind::declaration,
        fmt::format("'{}' needs a type that memory holds, and a stride for each size", tensor.name),
        blame(where));
  }
  const Reg address = parameter(tensor.name, u64, tensor, where);
  View view = {
      {address, tensor.dtype}, {}, {}, std::max(tensor.alignment / size_of(tensor.dtype), 1)};
  view.may_end_mid_vector = strides.size() < 2;
  view.name = tensor.name;
  for (std::size_t d = 0; d < strides.size(); ++d) {
    view.sizes.push_back(assume_at_most(value(u32, tensor.shape[d], where), most_size));
    view.strides.push_back(value(s64, strides[d], where));
    require(tensor.shape[d] <= most_size, "the kernel counts in 31 bits");
  }
  if (view.run > 1 && !view.may_end_mid_vector) {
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
  if (known(condition) != 1 && std::ranges::none_of(signature().requirements, is_same)) {
    signature().requirements.push_back({condition, std::move(reason)});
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

Record Builder::param(const std::string& name, const Struct& type,
                      const std::vector<FieldValue>& values, Location where) {
  const std::string unique = new_parameter(name, where);
  // On AMD the loaded fields are in SGPRs, which cannot be set differently for each lane.
  const Record copy = record(type, where);
  scope([&] {
    const Record loaded = vendor_->load_struct(unique, type, values, blame(where));
    for (std::size_t i = 0; i < copy.regs.size(); ++i) {
      set(copy.regs[i], loaded.regs[i], where);
    }
  });
  return copy;
}

Reg Builder::tensor_map(const pass::Map& map, Location where) {
  const std::string name = new_parameter(map.tensor + "_map", where);
  return ptx::tensor_map_param(ptx(where), name, map, blame(where));
}

void Builder::grid(const Expr& x, const Expr& y, const Expr& z, Location where) {
  for (const Expr& size : {x, y, z}) {
    require_host_value(size, blame(where));
  }
  signature().grid = {x, y, z};
  has_grid_ = true;
}

void Builder::require_grid() {
  if (first_block_id_ && !has_grid_ && !signature().tensors.empty()) {
    throw Error(FindingKind::launch,
                "the kernel asks for its block's number, but never calls k.grid", *first_block_id_);
  }
}

}  // namespace warpsmith::tile
