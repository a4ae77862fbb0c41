#include "runtime/binding/compiled_signature.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

using Origin = CompiledSignature::Origin;

[[noreturn]] void reject(std::string reason) {
  throw Error(FindingKind::signature, std::move(reason));
}

template <class Spec>
std::size_t index_of(const std::vector<Spec>& specs, const std::string& name) {
  const auto found = std::ranges::find(specs, name, &Spec::name);
  if (found == specs.end()) {
    reject(fmt::format("it uses '{}', which it does not declare", name));
  }
  return static_cast<std::size_t>(found - specs.begin());
}

std::size_t size_of_number(Type type) {
  if (type == pred || type == b128 || type == f16x2 || type == bf16x2) {
    reject(fmt::format("a number cannot be passed as {}", to_string(type)));
  }
  return static_cast<std::size_t>(size_of(type));
}

void check_tensor(const TensorSpec& tensor) {
  if (tensor.shape.size() > Extents::max_rank) {
    reject(fmt::format("'{}' has over {} dimensions", tensor.name, Extents::max_rank));
  }
  if (!tensor.strides.empty() && tensor.strides.size() != tensor.shape.size()) {
    reject(fmt::format("'{}' needs one stride for each dimension, or none", tensor.name));
  }
  if (tensor.alignment < 0 || std::popcount(static_cast<unsigned>(tensor.alignment)) > 1) {
    reject(fmt::format("the alignment of '{}' must be a power of two, but is {}", tensor.name,
                       tensor.alignment));
  }
  if (size_of(tensor.dtype) == 0) {
    reject(fmt::format("'{}' cannot hold predicates, which have no size", tensor.name));
  }
}

void check_map(const pass::Map& map, const TensorSpec& tensor) {
  const std::size_t rank = tensor.shape.size();
  if (map.box.size() != rank || rank < (map.is_transposed ? 2U : 1U) ||
      rank > TensorMapSpec::max_rank) {
    reject(fmt::format("the box of '{}' must have the tensor's rank, from 1 to 5", map.tensor));
  }
}

// Lists sizes, then scalars, then strides: the most reliable source of a symbol's value first.
std::vector<Origin> possible_origins(const CompiledSignature& signature) {
  std::vector<Origin> origins;
  for (std::size_t i = 0; i < signature.tensors.size(); ++i) {
    const CompiledSignature::TensorSlots& tensor = signature.tensors[i];
    for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
      origins.push_back({Origin::Kind::size, tensor.shape[d], i, d});
    }
    for (std::size_t d = 0; d < tensor.strides.size(); ++d) {
      origins.push_back({Origin::Kind::stride, tensor.strides[d], i, d});
    }
  }
  for (std::size_t i = 0; i < signature.scalar_slots.size(); ++i) {
    if (const std::optional<Slot> slot = signature.scalar_slots[i]) {
      origins.push_back({Origin::Kind::scalar, *slot, i});
    }
  }
  std::ranges::stable_sort(origins, {}, &Origin::kind);
  return origins;
}

}  // namespace

CompiledSignature::CompiledSignature(Signature declared, std::string name)
    : kernel(std::move(name)), declared(std::move(declared)) {
  try {
    compile();
  } catch (const Error& error) {
    reject(fmt::format("the signature of '{}' is wrong: {}", kernel, error.diagnostic().message));
  }
}

CompiledSignature::CompiledSignature(Signature declared, const EntryPoint& entry)
    : CompiledSignature(std::move(declared), entry.name) {
  std::vector<ParameterBytes> sizes;
  sizes.reserve(parameters.size());
  for (const Parameter& parameter : parameters) {
    sizes.emplace_back(nullptr, parameter.size);
  }
  check_parameters(entry, sizes);
}

void CompiledSignature::compile() {
  if (std::max({declared.tensors.size(), declared.scalars.size(), declared.parameters.size()}) >
      max_arguments) {
    reject(fmt::format("it has over {} tensors, scalars or parameters", max_arguments));
  }
  check_names();
  resident_clusters = formulas.add(warpsmith::resident_clusters());
  for (const TensorSpec& tensor : declared.tensors) {
    tensors.push_back(compile(tensor));
  }
  for (const Requirement& requirement : declared.requirements) {
    requirements.push_back({formulas.add(requirement.condition), formulas.add(requirement.unless)});
  }
  for (const ParameterSource& source : declared.parameters) {
    parameters.push_back(std::visit([&](const auto& one) { return compile(one); }, source));
  }
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    grid.at(axis) = formulas.add(declared.grid.at(axis));
  }
  for (const ScalarSpec& scalar : declared.scalars) {
    const bool is_symbol = !is_float(scalar.type) && formulas.symbols().contains(scalar.name);
    scalar_slots.push_back(is_symbol ? std::optional(formulas.symbols().at(scalar.name))
                                     : std::nullopt);
  }
  find_origins();
}

void CompiledSignature::check_names() const {
  std::set<std::string_view> names;
  const auto declare = [&](const std::string& name) {
    if (!names.insert(name).second) {
      reject(fmt::format("it declares '{}' twice", name));
    }
  };
  std::ranges::for_each(declared.tensors, declare, &TensorSpec::name);
  std::ranges::for_each(declared.scalars, declare, &ScalarSpec::name);
}

CompiledSignature::TensorSlots CompiledSignature::compile(const TensorSpec& tensor) {
  check_tensor(tensor);
  const int element = size_of(tensor.dtype);
  TensorSlots slots = {element, static_cast<std::uintptr_t>(std::max(tensor.alignment, element))};
  for (const Expr& size : tensor.shape) {
    slots.shape.push_back(formulas.add(size));
  }
  for (const Expr& stride : tensor.strides) {
    slots.strides.push_back(formulas.add(stride));
  }
  for (const std::string& name : tensor.may_be) {
    slots.may_be.push_back(index_of(declared.tensors, name));
  }
  return slots;
}

CompiledSignature::Parameter CompiledSignature::compile(const pass::Pointer& pointer) const {
  return {index_of(declared.tensors, pointer.tensor), sizeof(void*), u64};
}

CompiledSignature::Parameter CompiledSignature::compile(const pass::Scalar& scalar) const {
  const std::size_t index = index_of(declared.scalars, scalar.scalar);
  const Type type = declared.scalars[index].type;
  return {index, size_of_number(type), type};
}

CompiledSignature::Parameter CompiledSignature::compile(const pass::Value& value) {
  return {formulas.add(value.value), size_of_number(value.type), value.type};
}

CompiledSignature::Parameter CompiledSignature::compile(const pass::Map& map) const {
  const std::size_t index = index_of(declared.tensors, map.tensor);
  check_map(map, declared.tensors[index]);
  return {index, sizeof(TensorMap), b8};
}

CompiledSignature::Parameter CompiledSignature::compile(const pass::Fields& fields) {
  struct_bytes_ += fields.size;
  if (struct_bytes_ > max_struct_bytes) {
    reject(fmt::format("its structs have over {} bytes", max_struct_bytes));
  }
  Parameter parameter = {0, fields.size, b8};
  std::size_t end = 0;
  for (const auto& [offset, source] : fields.fields) {
    parameter.fields.push_back(std::visit([&](const auto& one) { return compile(one); }, source));
    if (offset < end || offset + parameter.fields.back().size > fields.size) {
      reject(
          fmt::format("the field at offset {} must follow the one before it, and end within "
                      "the struct's {} bytes",
                      offset, fields.size));
    }
    end = offset + parameter.fields.back().size;
  }
  return parameter;
}

void CompiledSignature::find_origins() {
  const std::vector<Origin> possible = possible_origins(*this);
  for (const auto& [name, slot] : formulas.symbols()) {
    if (slot == resident_clusters) {
      continue;
    }
    const auto first = std::ranges::find(possible, slot, &Origin::slot);
    if (first == possible.end()) {
      reject(fmt::format(
          "nothing binds the symbol {}: it must be a whole size or stride, or an integer scalar",
          name));
    }
    if (first->kind != Origin::Kind::stride) {
      origins.push_back(*first);
      continue;
    }
    const auto start = static_cast<std::ptrdiff_t>(origins.size());
    std::ranges::copy_if(possible, std::back_inserter(origins),
                         [&](const Origin& origin) { return origin.slot == first->slot; });
    std::reverse(origins.begin() + start, origins.end());
  }
}

}  // namespace warpsmith
