#include "runtime/binding.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <vector>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "support/text.hpp"

namespace warpsmith {
namespace {

using Origin = CompiledSignature::Origin;

std::int64_t packed_stride(Tensor tensor, std::size_t dimension) {
  tensor.strides = {};
  return tensor.stride(dimension);
}

// Empty if the tensor would not fit in the address space.
std::optional<Footprint> footprint_of(const Tensor& tensor, bool is_written) {
  const std::int64_t element = size_of(tensor.dtype);
  Footprint footprint = {reinterpret_cast<std::uintptr_t>(tensor.data), 0, false, is_written};
  bool overflows = __builtin_add_overflow(footprint.begin, element, &footprint.end);
  std::uint64_t own_bytes = element;
  for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
    std::int64_t reach = 0;
    overflows |= __builtin_mul_overflow(tensor.shape[d] - 1, tensor.stride(d), &reach);
    overflows |= __builtin_mul_overflow(reach, element, &reach);
    std::uintptr_t& edge = reach < 0 ? footprint.begin : footprint.end;
    overflows |= __builtin_add_overflow(edge, reach, &edge);
    own_bytes *= reach != 0 ? tensor.shape[d] : 1;
  }
  footprint.is_dense = own_bytes == footprint.end - footprint.begin;
  return overflows ? std::nullopt : std::optional(footprint);
}

bool is_same_view(const Tensor& a, const Tensor& b) {
  if (a.data != b.data || size_of(a.dtype) != size_of(b.dtype) ||
      !std::ranges::equal(a.shape, b.shape)) {
    return false;
  }
  for (std::size_t d = 0; d < a.shape.size(); ++d) {
    if (stride_matters(a, d) && a.stride(d) != b.stride(d)) {
      return false;
    }
  }
  return true;
}

std::string to_string(Number number) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, number.value);
}

}  // namespace

std::optional<std::uint64_t> number_bits(Number number, Type type) {
  const auto* integer = std::get_if<std::int64_t>(&number.value);
  if (is_float(type)) {
    const double real =
        integer != nullptr ? static_cast<double>(*integer) : std::get<double>(number.value);
    return type == f32 ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                       : encode_float(type, real);
  }
  if (integer == nullptr || !fits_in(*integer, type)) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(*integer);
}

Binding::Binding(const CompiledSignature& signature, std::span<const Tensor> tensors,
                 std::span<const Number> scalars, DeviceId device, int resident_clusters)
    : signature_(signature), tensors_(tensors) {
  const auto require_count = [&](std::size_t wanted, std::size_t got, std::string_view noun) {
    if (got != wanted) {
      refuse(fmt::format("it takes {}, but got {}", count_of(wanted, noun), got));
    }
  };
  require_count(signature.tensors.size(), tensors.size(), "tensor");
  require_count(signature.declared.scalars.size(), scalars.size(), "scalar");
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    check_kind(i, device);
  }
  values_[signature.resident_clusters] = resident_clusters;
  bind(scalars);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    check_layout(i);
  }
  check_requirements();
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    check_address(i);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (footprints_[i].is_written) {
        check_overlap(i, earlier);
      } else if (footprints_[earlier].is_written) {
        check_overlap(earlier, i);
      }
    }
  }
}

void Binding::check_kind(std::size_t index, DeviceId device) const {
  const TensorSpec& spec = signature_.declared.tensors[index];
  const Tensor& tensor = tensors_[index];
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

// A stride's symbol takes the first stride that matters, or else that of a packed tensor.
void Binding::bind(std::span<const Number> scalars) {
  const Origin* previous = nullptr;
  for (const Origin& origin : signature_.origins) {
    std::int64_t& value = values_[origin.slot];
    if (origin.kind == Origin::Kind::scalar) {
      const auto* integer = std::get_if<std::int64_t>(&scalars[origin.argument].value);
      value = integer != nullptr ? *integer : 0;  // `check_scalar` refuses any other.
    } else if (origin.kind == Origin::Kind::size) {
      value = tensors_[origin.argument].shape[origin.dimension];
    } else if (stride_matters(tensors_[origin.argument], origin.dimension)) {
      value = tensors_[origin.argument].stride(origin.dimension);
    } else if (previous == nullptr || previous->slot != origin.slot) {
      value = packed_stride(tensors_[origin.argument], origin.dimension);
    }
    previous = &origin;
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    check_scalar(i, scalars[i]);
  }
  signature_.formulas.evaluate(values_);
}

void Binding::check_scalar(std::size_t index, Number scalar) {
  const ScalarSpec& spec = signature_.declared.scalars[index];
  const std::optional<std::uint64_t> bits = number_bits(scalar, spec.type);
  if (!bits) {
    refuse(fmt::format("'{}' must be an integer that fits in {}, but is {}{}", spec.name,
                       to_string(spec.type), scalar.value.index() == 0 ? "" : "the float ",
                       to_string(scalar)));
  }
  scalar_bits_[index] = *bits;
  if (const std::optional<Slot> slot = signature_.scalar_slots[index];
      slot && values_[*slot] != static_cast<std::int64_t>(*bits)) {
    refuse(fmt::format("'{}' must be {}, but is {}", spec.name, values_[*slot], to_string(scalar)),
           symbol(spec.name));
  }
}

void Binding::check_layout(std::size_t index) const {
  const TensorSpec& spec = signature_.declared.tensors[index];
  const CompiledSignature::TensorSlots& slots = signature_.tensors[index];
  const Tensor& tensor = tensors_[index];
  const auto refuse_extent = [&](std::string_view what, std::size_t d, const Expr& wanted,
                                 std::int64_t got) {
    refuse(fmt::format("the {} of dimension {} of '{}' must be {}{}, but is {}", what, d, spec.name,
                       to_string(wanted), values_in(wanted), got),
           wanted);
  };
  for (std::size_t d = 0; d < slots.shape.size(); ++d) {
    if (value(slots.shape[d], spec.shape[d]) != tensor.shape[d]) {
      refuse_extent("size", d, spec.shape[d], tensor.shape[d]);
    }
    if (!stride_matters(tensor, d)) {
      continue;
    }
    const std::int64_t stride = tensor.stride(d);
    if (!slots.strides.empty() && value(slots.strides[d], spec.strides[d]) != stride) {
      refuse_extent("stride", d, spec.strides[d], stride);
    }
    if (slots.strides.empty() && tensor.strides.size() != 0 && stride != packed_stride(tensor, d)) {
      refuse(fmt::format("'{}' must be packed, so the stride of dimension {} must be {}, but is {}",
                         spec.name, d, packed_stride(tensor, d), stride));
    }
  }
}

void Binding::check_requirements() const {
  for (std::size_t i = 0; i < signature_.requirements.size(); ++i) {
    const Requirement& requirement = signature_.declared.requirements[i];
    const CompiledSignature::RequirementSlots slots = signature_.requirements[i];
    if (value(slots.unless, requirement.unless) == 0 &&
        value(slots.condition, requirement.condition) == 0) {
      refuse(fmt::format("{} does not hold{}: {}", to_string(requirement.condition),
                         values_in(requirement.condition), requirement.reason),
             requirement.condition);
    }
  }
}

void Binding::check_address(std::size_t index) {
  const TensorSpec& spec = signature_.declared.tensors[index];
  const Tensor& tensor = tensors_[index];
  const bool is_written = spec.direction != Direction::input;
  if (is_empty(tensor)) {
    footprints_[index] = {};
    return;
  }
  if (tensor.data == nullptr) {
    refuse(fmt::format("'{}' has elements, but its address is null", spec.name));
  }
  const auto alignment = static_cast<std::uintptr_t>(std::max(spec.alignment, size_of(spec.dtype)));
  if (const auto excess = reinterpret_cast<std::uintptr_t>(tensor.data) & (alignment - 1)) {
    refuse(fmt::format("the address of '{}' must be a multiple of {}, but is {} past one",
                       spec.name, alignment, excess));
  }
  for (std::size_t d = 0; is_written && d < tensor.strides.size(); ++d) {
    if (tensor.strides[d] == 0 && tensor.shape[d] > 1) {
      refuse(fmt::format("'{}' is written, so the stride of dimension {} must not be 0", spec.name,
                         d));
    }
  }
  const std::optional<Footprint> footprint = footprint_of(tensor, is_written);
  if (!footprint) {
    refuse(fmt::format("the sizes and strides of '{}' reach outside all memory", spec.name));
  }
  footprints_[index] = *footprint;
}

// Tensors with gaps may lie in one another's, as the halves of a matrix's rows do.
void Binding::check_overlap(std::size_t written, std::size_t other) const {
  const Footprint& a = footprints_[written];
  const Footprint& b = footprints_[other];
  if (a.end <= b.begin || b.end <= a.begin) {
    return;
  }
  const bool has_same_start = tensors_[written].data == tensors_[other].data;
  const auto has_edge_in = [](const Footprint& edges, const Footprint& dense) {
    return dense.is_dense && (edges.begin >= dense.begin || edges.end <= dense.end);
  };
  const bool is_sure = has_same_start || has_edge_in(a, b) || has_edge_in(b, a);
  const bool may_be = contains(signature_.tensors[written].may_be, other);
  if (!is_sure || (may_be && is_same_view(tensors_[written], tensors_[other]))) {
    return;
  }
  const std::vector<TensorSpec>& specs = signature_.declared.tensors;
  refuse(fmt::format("'{}' is written, and overlaps '{}'; {}", specs[written].name,
                     specs[other].name,
                     may_be ? "to work in place, they must be the very same elements"
                            : "the signature does not let it work in place"));
}

void Binding::refuse(const std::string& reason) const {
  refuse(reason, 0);
}

void Binding::refuse(const std::string& reason, const Expr& expr) const {
  Diagnostic diagnostic = {"argument", fmt::format("{}: {}", signature_.kernel, reason)};
  for (const std::string& name : symbols_in(expr)) {
    const auto& origins = signature_.origins;
    const auto origin = std::ranges::find(origins.rbegin(), origins.rend(),
                                          signature_.formulas.symbols().at(name), &Origin::slot);
    if (origin != origins.rend() && origin->kind != Origin::Kind::scalar) {
      diagnostic.notes.push_back(fmt::format("{} is the {} of dimension {} of '{}'", name,
                                             origin->kind == Origin::Kind::size ? "size" : "stride",
                                             origin->dimension,
                                             signature_.declared.tensors[origin->argument].name));
    }
  }
  throw Error(diagnostic);
}

void Binding::refuse_undefined(const Expr& expr) const {
  refuse(fmt::format("{} overflows or divides by zero{}", to_string(expr), values_in(expr)), expr);
}

std::string Binding::values_in(const Expr& expr) const {
  std::vector<std::string> values;
  for (const std::string& name : symbols_in(expr)) {
    values.push_back(fmt::format("{} = {}", name, values_[signature_.formulas.symbols().at(name)]));
  }
  return values.empty() ? "" : " (" + join(values, ", ") + ")";
}

}  // namespace warpsmith
