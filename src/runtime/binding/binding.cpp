#include "runtime/binding/binding.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include <fmt/core.h>

#include "runtime/allocation.hpp"
#include "runtime/binding/number.hpp"
#include "runtime/binding/overlap.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

using Origin = CompiledSignature::Origin;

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

template <class Spec>
std::string advice_to_pass(const std::vector<Spec>& specs) {
  std::vector<std::string> names(specs.size());
  std::ranges::transform(specs, names.begin(), &Spec::name);
  return names.empty() ? "" : "; pass " + join(names, ", ");
}

}  // namespace

// Every launch runs this. The checks are inlined, because a call for each check of each tensor
// would add a quarter to its time.
Binding::Binding(const CompiledSignature& signature, std::span<const Tensor> tensors,
                 std::span<const Number> scalars, DeviceId device, std::int64_t resident_clusters)
    : signature_(signature), tensors_(tensors) {
  check_counts(scalars);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    check_kind(i, device);
    measure(i);
  }
  values_[signature.resident_clusters] = resident_clusters;
  bind(scalars);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    check_layout(i);
    check_address(i);
  }
  check_requirements();
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    find_footprint(i);
    check_owner(i);
    check_self_overlap(i);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (footprints_[i].is_written) {
        check_overlap(i, earlier);
      } else if (footprints_[earlier].is_written) {
        check_overlap(earlier, i);
      }
    }
  }
}

Binding::Binding(const CompiledSignature& signature, std::span<const Tensor> tensors,
                 std::span<const Number> scalars, std::int64_t resident_clusters)
    : signature_(signature), tensors_(tensors) {
  check_counts(scalars);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    check_kind(i, tensors[i].device);
    measure(i);
  }
  values_[signature.resident_clusters] = resident_clusters;
  bind(scalars);
}

bool Binding::fits(const CompiledSignature& signature, std::span<const Tensor> tensors,
                   std::span<const Number> scalars, std::int64_t resident_clusters) {
  const auto has_kind = [](const Tensor& tensor, const TensorSpec& spec) {
    return tensor.dtype == spec.dtype && tensor.shape.size() == spec.shape.size();
  };
  if (!std::ranges::equal(tensors, signature.declared.tensors, has_kind)) {
    return false;
  }
  try {
    const Binding binding(signature, tensors, scalars, resident_clusters);
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      if (!binding.has_layout(i)) {
        return false;
      }
    }
    return std::ranges::all_of(signature.requirements,
                               [&](auto requirement) { return binding.meets(requirement); });
  } catch (const Error&) {
    return false;
  }
}

bool Binding::is_aligned(const CompiledSignature& signature, std::span<const Tensor> tensors) {
  return std::ranges::equal(
      tensors, signature.tensors,
      [](const Tensor& tensor, const CompiledSignature::TensorSlots& slots) {
        return reinterpret_cast<std::uintptr_t>(tensor.data) % slots.alignment == 0 ||
               is_empty(tensor);
      });
}

bool Binding::has_layout(std::size_t index) const {
  const CompiledSignature::TensorSlots& slots = signature_.tensors[index];
  const Layout& layout = layouts_[index];
  for (std::size_t d = 0; d < slots.shape.size(); ++d) {
    const std::int64_t stride =
        slots.strides.empty() ? layout.packed[d] : values_[slots.strides[d]];
    if (values_[slots.shape[d]] != tensors_[index].shape[d] ||
        (layout.matters(d) && layout.strides[d] != stride)) {
      return false;
    }
  }
  return true;
}

bool Binding::meets(CompiledSignature::RequirementSlots requirement) const {
  const auto is_true = [&](Slot slot) {
    return values_[slot] != 0 && values_[slot] != Formulas::undefined;
  };
  return is_true(requirement.unless) || is_true(requirement.condition);
}

[[gnu::always_inline]] inline void Binding::check_counts(std::span<const Number> scalars) const {
  const auto require_count = [&](const auto& wanted, std::size_t got, std::string_view noun) {
    if (got != wanted.size()) {
      refuse(fmt::format("it takes {}, but got {}{}", count_of(wanted.size(), noun), got,
                         advice_to_pass(wanted)));
    }
  };
  require_count(signature_.declared.tensors, tensors_.size(), "tensor");
  require_count(signature_.declared.scalars, scalars.size(), "scalar");
}

[[gnu::always_inline]] inline void Binding::check_kind(std::size_t index, DeviceId device) const {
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
}

[[gnu::always_inline]] inline void Binding::measure(std::size_t index) {
  const Tensor& tensor = tensors_[index];
  Layout& layout = layouts_[index];
  layout.strides = tensor.strides.size() != 0 ? tensor.strides.begin() : layout.packed.data();
  layout.stride_matters = 0;
  std::int64_t elements = 1;
  for (std::size_t d = tensor.shape.size(); d-- > 0;) {
    const std::int64_t size = tensor.shape[d];
    layout.packed[d] = elements;
    layout.stride_matters |= size > 1 ? 1U << d : 0;
    if (size < 0 || __builtin_mul_overflow(elements, size, &elements)) {
      refuse(fmt::format("'{}' has {}", signature_.declared.tensors[index].name,
                         size < 0 ? "a negative size" : "more than 2^63 elements"));
    }
  }
  layout.is_empty = elements == 0;
  if (layout.is_empty) {
    layout.stride_matters = 0;
  }
}

// A stride symbol takes its value from the first stride that matters, or else from the packed
// stride.
[[gnu::always_inline]] inline void Binding::bind(std::span<const Number> scalars) {
  const Origin* previous = nullptr;
  for (const Origin& origin : signature_.origins) {
    std::int64_t& value = values_[origin.slot];
    if (origin.kind == Origin::Kind::scalar) {
      const auto* integer = std::get_if<std::int64_t>(&scalars[origin.argument].value);
      value = integer != nullptr ? *integer : 0;  // `check_scalar` rejects a non-integer.
    } else if (origin.kind == Origin::Kind::size) {
      value = tensors_[origin.argument].shape[origin.dimension];
    } else if (layouts_[origin.argument].matters(origin.dimension)) {
      value = layouts_[origin.argument].strides[origin.dimension];
    } else if (previous == nullptr || previous->slot != origin.slot) {
      value = layouts_[origin.argument].packed[origin.dimension];
    }
    previous = &origin;
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    check_scalar(i, scalars[i]);
  }
  signature_.formulas.evaluate(values_);
}

[[gnu::always_inline]] inline void Binding::check_scalar(std::size_t index, Number scalar) {
  const ScalarSpec& spec = signature_.declared.scalars[index];
  const std::optional<std::uint64_t> bits = number_bits(scalar, spec.type);
  if (!bits) {
    refuse(fmt::format("'{}' {}", spec.name, why_unfit(scalar, spec.type)));
  }
  scalar_bits_[index] = *bits;
  const std::optional<Slot> slot = signature_.scalar_slots[index];
  if (!slot) {
    return;
  }
  const auto* integer = std::get_if<std::int64_t>(&scalar.value);
  if (integer == nullptr) {
    refuse(fmt::format("'{}' is also a symbol, so it must be below 2^63, but is {}", spec.name,
                       to_string(scalar)));
  }
  if (values_[*slot] != *integer) {
    refuse(fmt::format("'{}' must be {}, but is {}", spec.name, values_[*slot], *integer),
           symbol(spec.name));
  }
}

[[gnu::always_inline]] inline void Binding::check_layout(std::size_t index) const {
  const TensorSpec& spec = signature_.declared.tensors[index];
  const CompiledSignature::TensorSlots& slots = signature_.tensors[index];
  const Tensor& tensor = tensors_[index];
  const Layout& layout = layouts_[index];
  const auto refuse_extent = [&](std::string_view what, std::size_t d, Slot slot,
                                 const Expr& wanted, std::int64_t got) {
    const bool is_computed = wanted.node().as<Operation>() != nullptr;
    refuse(
        fmt::format("the {} of dimension {} of '{}' must be {}{}{}, but is {}", what, d, spec.name,
                    to_string(wanted), is_computed ? fmt::format(" = {}", value(slot, wanted)) : "",
                    values_in(wanted), got),
        wanted);
  };
  for (std::size_t d = 0; d < slots.shape.size(); ++d) {
    if (value(slots.shape[d], spec.shape[d]) != tensor.shape[d]) {
      refuse_extent("size", d, slots.shape[d], spec.shape[d], tensor.shape[d]);
    }
    if (!layout.matters(d)) {
      continue;
    }
    const std::int64_t stride = layout.strides[d];
    if (!slots.strides.empty() && value(slots.strides[d], spec.strides[d]) != stride) {
      refuse_extent("stride", d, slots.strides[d], spec.strides[d], stride);
    }
    if (slots.strides.empty() && stride != layout.packed[d]) {
      refuse(fmt::format("'{}' must be packed, so the stride of dimension {} must be {}, but is {}",
                         spec.name, d, layout.packed[d], stride));
    }
  }
}

[[gnu::always_inline]] inline void Binding::check_requirements() const {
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

[[gnu::always_inline]] inline void Binding::check_address(std::size_t index) const {
  const TensorSpec& spec = signature_.declared.tensors[index];
  const Tensor& tensor = tensors_[index];
  if (layouts_[index].is_empty) {
    return;
  }
  if (tensor.data == nullptr) {
    refuse(fmt::format("'{}' has elements, but its address is null", spec.name));
  }
  const std::uintptr_t alignment = signature_.tensors[index].alignment;
  if (const auto excess = reinterpret_cast<std::uintptr_t>(tensor.data) & (alignment - 1)) {
    refuse(fmt::format("the address of '{}' must be a multiple of {}, but is {} past one",
                       spec.name, alignment, excess));
  }
}

[[gnu::always_inline]] inline void Binding::find_footprint(std::size_t index) {
  const TensorSpec& spec = signature_.declared.tensors[index];
  const Tensor& tensor = tensors_[index];
  const Layout& layout = layouts_[index];
  Footprint& footprint = footprints_[index];
  if (layout.is_empty) {
    footprint = {};
    return;
  }
  const bool is_written = spec.direction != Direction::input;
  const std::int64_t element = signature_.tensors[index].element_bytes;
  auto begin = reinterpret_cast<std::intptr_t>(tensor.data);
  std::intptr_t end = 0;
  bool overflows = __builtin_add_overflow(begin, element, &end);
  for (unsigned left = layout.stride_matters; left != 0; left &= left - 1) {
    const int d = std::countr_zero(left);
    if (is_written && layout.strides[d] == 0) {
      refuse(fmt::format("'{}' is written, so the stride of dimension {} must not be 0", spec.name,
                         d));
    }
    std::int64_t reach = 0;
    overflows = overflows ||
                __builtin_mul_overflow(tensor.shape[d] - 1, layout.strides[d], &reach) ||
                __builtin_mul_overflow(reach, element, &reach) ||
                (reach < 0 ? __builtin_add_overflow(begin, reach, &begin)
                           : __builtin_add_overflow(end, reach, &end));
  }
  if (overflows || begin < 0) {
    refuse(fmt::format("the sizes and strides of '{}' reach outside all memory", spec.name));
  }
  footprint = {static_cast<std::uintptr_t>(begin), static_cast<std::uintptr_t>(end), is_written,
               &tensor, &spec};
}

// A tensor whose `data` was redirected to other memory is not checked against its original buffer.
[[gnu::always_inline]] inline void Binding::check_owner(std::size_t index) const {
  const Tensor& tensor = tensors_[index];
  const Footprint& footprint = footprints_[index];
  const Allocation* owner = tensor.owner.get();
  if (owner == nullptr || layouts_[index].is_empty) {
    return;
  }
  const auto start = reinterpret_cast<std::uintptr_t>(tensor.data);
  const bool is_inside = footprint.begin >= owner->begin() && footprint.end <= owner->end();
  if (!is_inside && start >= owner->begin() && start < owner->end()) {
    refuse(fmt::format("the sizes and strides of '{}' reach outside its buffer of {} bytes",
                       footprint.spec->name, owner->size));
  }
}

[[gnu::always_inline]] inline void Binding::check_self_overlap(std::size_t index) const {
  if (!footprints_[index].is_written || signature_.tensors[index].strides.empty()) {
    return;
  }
  if (const Overlap found = self_overlap(tensors_[index]); found != Overlap::none) {
    refuse(
        fmt::format("'{}' is written, so each element needs a place of its own, but its "
                    "strides {} two in one",
                    footprints_[index].spec->name, found == Overlap::certain ? "put" : "may put"));
  }
}

[[gnu::always_inline]] inline void Binding::check_overlap(std::size_t written,
                                                          std::size_t other) const {
  const Footprint& a = footprints_[written];
  const Footprint& b = footprints_[other];
  if (a.end <= b.begin || b.end <= a.begin) {
    return;
  }
  const bool may_be = contains(signature_.tensors[written].may_be, other);
  if (may_be && is_same_view(tensors_[written], tensors_[other])) {
    return;
  }
  if (const Overlap found = overlap(tensors_[written], tensors_[other]); found != Overlap::none) {
    refuse(fmt::format("'{}' is written, and {} '{}'; {}", a.spec->name,
                       found == Overlap::certain ? "overlaps" : "cannot be shown to be apart from",
                       b.spec->name,
                       may_be ? "to work in place, they must be the very same elements"
                              : "the signature does not let it work in place"));
  }
}

void Binding::refuse(const std::string& reason) const {
  refuse(reason, 0);
}

void Binding::refuse(const std::string& reason, const Expr& expr) const {
  Diagnostic diagnostic = {FindingKind::argument, fmt::format("{}: {}", signature_.kernel, reason)};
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
