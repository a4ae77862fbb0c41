#include "runtime/binding.hpp"

#include <algorithm>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "support/expr_node.hpp"
#include "support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::string_view resident_clusters_name = "resident_clusters()";

bool is_empty(const Tensor& tensor) {
  return std::ranges::find(tensor.shape, 0) != tensor.shape.end();
}

std::int64_t packed_stride(Tensor tensor, std::size_t dimension) {
  tensor.strides = {};
  return tensor.stride(dimension);
}

void collect_symbols(const Expr& expr, std::set<std::string_view>& names) {
  if (const auto* named = expr.node().as<Symbol>()) {
    names.insert(named->name);
  } else if (const auto* operation = expr.node().as<Operation>()) {
    for (const Expr& operand : operation->operands) {
      collect_symbols(operand, names);
    }
  }
}

}  // namespace

Expr resident_clusters() {
  return symbol(std::string(resident_clusters_name));
}

bool stride_matters(const Tensor& tensor, std::size_t dimension) {
  return tensor.shape[dimension] > 1 && !is_empty(tensor);
}

std::int64_t effective_stride(const Tensor& tensor, std::size_t dimension) {
  return stride_matters(tensor, dimension) ? tensor.stride(dimension)
                                           : packed_stride(tensor, dimension);
}

Binding::Binding(std::string_view kernel, const Signature& signature,
                 std::span<const Tensor> tensors, DeviceId device, int resident_clusters)
    : kernel_(kernel) {
  entries_[size_++] = {resident_clusters_name, resident_clusters};
  const std::vector<TensorSpec>& specs = signature.tensors;
  if (tensors.size() != specs.size()) {
    refuse(
        fmt::format("it takes {}, but got {}", count_of(specs.size(), "tensor"), tensors.size()));
  }
  for (std::size_t i = 0; i < specs.size(); ++i) {
    check_kind(specs[i], tensors[i], device);
    for (std::size_t d = 0; d < specs[i].shape.size(); ++d) {
      offer(specs[i].shape[d], tensors[i].shape[d]);
      if (!specs[i].strides.empty() && stride_matters(tensors[i], d)) {
        offer(specs[i].strides[d], tensors[i].stride(d));
      }
    }
  }
  for (std::size_t i = 0; i < specs.size(); ++i) {
    for (std::size_t d = 0; d < specs[i].strides.size(); ++d) {
      offer(specs[i].strides[d], effective_stride(tensors[i], d));
    }
  }
  for (std::size_t i = 0; i < specs.size(); ++i) {
    check_layout(specs[i], tensors[i]);
  }
  for (const Requirement& requirement : signature.requirements) {
    if (evaluate(requirement.unless) == 0 && evaluate(requirement.condition) == 0) {
      refuse(fmt::format("{} does not hold{}: {}", to_string(requirement.condition),
                         values_in(requirement.condition), requirement.reason));
    }
  }
}

void Binding::refuse(const std::string& reason) const {
  throw Error("argument", fmt::format("{}: {}", kernel_, reason));
}

const Binding::Entry* Binding::find(std::string_view name) const {
  const std::span bound(entries_.data(), size_);
  const auto found = std::ranges::find(bound, name, &Entry::name);
  return found == bound.end() ? nullptr : &*found;
}

// The first value offered for a symbol stands.
void Binding::offer(const Expr& expr, std::int64_t value) {
  const auto* named = expr.node().as<Symbol>();
  if (named == nullptr || find(named->name) != nullptr) {
    return;
  }
  if (size_ == entries_.size()) {
    refuse(fmt::format("a signature has at most {} symbols", entries_.size() - 1));
  }
  entries_[size_++] = {named->name, value};
}

void Binding::check_kind(const TensorSpec& spec, const Tensor& tensor, DeviceId device) const {
  if (tensor.device != device) {
    refuse(fmt::format("'{}' must be on {}, but is on {}", spec.name, to_string(device),
                       to_string(tensor.device)));
  }
  if (tensor.dtype != spec.dtype) {
    refuse(fmt::format("'{}' must be {}, but is {}", spec.name, to_string(spec.dtype),
                       to_string(tensor.dtype)));
  }
  if (tensor.shape.size() != spec.shape.size()) {
    refuse(fmt::format("'{}' must have rank {}, but has rank {}", spec.name, spec.shape.size(),
                       tensor.shape.size()));
  }
  if (tensor.strides.size() != 0 && tensor.strides.size() != tensor.shape.size()) {
    refuse(fmt::format("'{}' has rank {}, but {}", spec.name, tensor.shape.size(),
                       count_of(tensor.strides.size(), "stride")));
  }
  if (std::ranges::any_of(tensor.shape, [](std::int64_t size) { return size < 0; })) {
    refuse(fmt::format("'{}' has a negative size", spec.name));
  }
}

void Binding::check_layout(const TensorSpec& spec, const Tensor& tensor) const {
  const auto require = [&](std::string_view what, std::size_t d, const Expr& wanted,
                           std::int64_t got) {
    if (evaluate(wanted) != got) {
      refuse(fmt::format("the {} of dimension {} of '{}' must be {}{}, but is {}", what, d,
                         spec.name, to_string(wanted), values_in(wanted), got));
    }
  };
  for (std::size_t d = 0; d < spec.shape.size(); ++d) {
    require("size", d, spec.shape[d], tensor.shape[d]);
    if (!spec.strides.empty() && stride_matters(tensor, d)) {
      require("stride", d, spec.strides[d], tensor.stride(d));
    } else if (effective_stride(tensor, d) != packed_stride(tensor, d)) {
      refuse(fmt::format("'{}' must be packed, so the stride of dimension {} must be {}, but is {}",
                         spec.name, d, packed_stride(tensor, d), tensor.stride(d)));
    }
  }
  if (is_empty(tensor)) {
    return;
  }
  if (tensor.data == nullptr) {
    refuse(fmt::format("'{}' has elements, but its address is null", spec.name));
  }
  const auto alignment =
      static_cast<std::uintptr_t>(std::max({spec.alignment, size_of(spec.dtype), 1}));
  if (const auto excess = reinterpret_cast<std::uintptr_t>(tensor.data) % alignment; excess != 0) {
    refuse(fmt::format("the address of '{}' must be a multiple of {}, but is {} past one",
                       spec.name, alignment, excess));
  }
}

std::int64_t Binding::evaluate(const Expr& expr) const {
  const ExprNode& node = expr.node();
  if (const auto* integer = node.as<std::int64_t>()) {
    return *integer;
  }
  if (const auto* named = node.as<Symbol>()) {
    const Entry* entry = find(named->name);
    if (entry == nullptr) {
      refuse(fmt::format("the symbol {} is not the size or the stride of any tensor", named->name));
    }
    return entry->value;
  }
  const auto* operation = node.as<Operation>();
  if (operation == nullptr || operation->op == Operator::cast) {
    refuse(fmt::format("a signature computes with symbols and integers, not {}", to_string(expr)));
  }
  const std::int64_t first = evaluate(operation->operands[0]);
  std::optional<std::int64_t> value;
  if (operation->op == Operator::select) {
    value = evaluate(operation->operands[first != 0 ? 1 : 2]);
  } else if (operation->op == Operator::bit_not) {
    value = first ^ (node.type == pred ? 1 : -1);
  } else if (operation->op == Operator::negate) {
    value = fold(Operator::subtract, 0, first);
  } else {
    value = fold(operation->op, first, evaluate(operation->operands[1]));
  }
  if (!value) {
    refuse(fmt::format("{} overflows or divides by zero{}", to_string(expr), values_in(expr)));
  }
  return *value;
}

std::string Binding::values_in(const Expr& expr) const {
  std::set<std::string_view> names;
  collect_symbols(expr, names);
  std::vector<std::string> values;
  for (const std::string_view name : names) {
    if (const Entry* entry = find(name)) {
      values.push_back(fmt::format("{} = {}", name, entry->value));
    }
  }
  return values.empty() ? "" : " (" + join(values, ", ") + ")";
}

}  // namespace warpsmith
