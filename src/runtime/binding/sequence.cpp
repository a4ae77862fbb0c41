#include "runtime/binding/sequence.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include <fmt/core.h>

#include "support/bits.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

constexpr std::size_t scratch_alignment = 16;

[[noreturn]] void reject_sequence(const std::string& name, const std::string& reason) {
  throw Error(FindingKind::signature, fmt::format("the sequence '{}' is wrong: {}", name, reason));
}

Signature with_scratch_sizes(const Program& sequence) {
  Signature signature = sequence.signature;
  signature.parameters.clear();
  std::set<std::string> names;
  for (const TensorSpec& tensor : signature.tensors) {
    names.insert(tensor.name);
  }
  for (const TensorSpec& tensor : sequence.scratch) {
    if (!names.insert(tensor.name).second) {
      reject_sequence(sequence.entry, fmt::format("it declares '{}' twice", tensor.name));
    }
    if (!tensor.strides.empty() || tensor.shape.size() > Extents::max_rank ||
        size_of(tensor.dtype) == 0) {
      reject_sequence(sequence.entry,
                      fmt::format("the scratch tensor '{}' must be packed, with at most {} "
                                  "dimensions and a type that memory holds",
                                  tensor.name, Extents::max_rank));
    }
    for (const Expr& size : tensor.shape) {
      signature.parameters.emplace_back(pass::Value{s64, size});
    }
  }
  return signature;
}

template <class Spec>
std::size_t position_of(const std::vector<Spec>& specs, const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(specs, name, &Spec::name) - specs.begin());
}

void require_workspace(const Binding& binding, const Tensor& workspace, std::size_t bytes,
                       DeviceId device) {
  const bool is_vector = workspace.dtype == u8 && workspace.shape.size() == 1 &&
                         workspace.strides.size() <= 1 &&
                         (workspace.shape[0] <= 1 || workspace.stride(0) == 1);
  if (!is_vector || workspace.shape[0] < static_cast<std::int64_t>(bytes)) {
    binding.refuse(fmt::format("'workspace' must be a u8 vector of at least {} bytes", bytes));
  }
  if (workspace.device != device) {
    binding.refuse(fmt::format("'workspace' must be on {}, but is on {}", to_string(device),
                               to_string(workspace.device)));
  }
  if (bytes > 0 && workspace.data == nullptr) {
    binding.refuse("'workspace' has elements, but its address is null");
  }
  if (const auto excess = reinterpret_cast<std::uintptr_t>(workspace.data) % scratch_alignment) {
    binding.refuse(
        fmt::format("the address of 'workspace' must be a multiple of {}, but is {} past one",
                    scratch_alignment, excess));
  }
}

}  // namespace

CompiledSequence::CompiledSequence(const Program& sequence)
    : declared_(sequence.signature),
      scratch_(sequence.scratch),
      caller_(with_scratch_sizes(sequence), sequence.entry) {
  for (const ProgramLaunch& launch : sequence.launches) {
    launches_.push_back(indices_of(launch));
  }
}

CompiledSequence::Indices CompiledSequence::indices_of(const ProgramLaunch& launch) const {
  const Signature& own = launch.program.signature;
  const auto reject = [&](const std::string& problem) {
    reject_sequence(name(), fmt::format("its launch of '{}' {}", launch.program.entry, problem));
  };
  if (!launch.program.launches.empty()) {
    reject("is a sequence itself");
  }
  if (launch.tensors.size() != own.tensors.size()) {
    reject(fmt::format("takes {}, but names {}", count_of(own.tensors.size(), "tensor"),
                       launch.tensors.size()));
  }
  Indices indices = {launch.tensors};
  const std::size_t passed = declared_.tensors.size();
  for (std::size_t i = 0; i < own.tensors.size(); ++i) {
    const std::string& tensor = launch.tensors[i];
    const std::size_t index = position_of(declared_.tensors, tensor);
    indices.tensors.push_back(index < passed ? index : passed + position_of(scratch_, tensor));
    if (indices.tensors.back() == passed + scratch_.size()) {
      reject(fmt::format("uses the tensor '{}', which the sequence does not declare", tensor));
    }
    if (index < passed && declared_.tensors[index].direction == Direction::input &&
        own.tensors[i].direction != Direction::input) {
      reject(fmt::format("writes '{}', which the sequence declares as an input", tensor));
    }
  }
  for (const ScalarSpec& scalar : own.scalars) {
    indices.scalars.push_back(position_of(declared_.scalars, scalar.name));
    if (indices.scalars.back() == declared_.scalars.size()) {
      reject(fmt::format("uses the scalar '{}', which the sequence does not declare", scalar.name));
    }
  }
  return indices;
}

template <class Place>
std::size_t CompiledSequence::lay_out_scratch(const Binding& binding, const Place& place) const {
  std::int64_t end = 0;
  std::size_t parameter = 0;
  for (const TensorSpec& tensor : scratch_) {
    std::array<std::int64_t, Extents::max_rank> sizes = {};
    std::int64_t bytes = size_of(tensor.dtype);
    for (std::size_t d = 0; d < tensor.shape.size(); ++d) {
      const auto slot = static_cast<Slot>(caller_.parameters[parameter++].index);
      sizes[d] = binding.value(slot, tensor.shape[d]);
      // A signature has at most 64 scratch sizes, so sums of such counts cannot overflow.
      if (sizes[d] < 0 || __builtin_mul_overflow(bytes, sizes[d], &bytes) ||
          bytes > std::int64_t{1} << 56U) {
        binding.refuse(fmt::format("the scratch tensor '{}' cannot have the size {}{}", tensor.name,
                                   sizes[d], binding.values_in(tensor.shape[d])));
      }
    }
    const auto offset = static_cast<std::int64_t>(align_up(end, scratch_alignment));
    place(tensor.dtype, Extents(std::span(sizes).first(tensor.shape.size())), offset);
    end = offset + bytes;
  }
  return static_cast<std::size_t>(end);
}

std::size_t CompiledSequence::workspace_bytes(std::span<const Tensor> tensors,
                                              std::span<const Number> scalars) const {
  if (scratch_.empty()) {
    return 0;
  }
  const Binding binding(caller_, tensors.first(std::min(tensors.size(), caller_.tensors.size())),
                        scalars);
  return lay_out_scratch(binding, [](const auto&...) {});
}

void CompiledSequence::bind(std::span<const Tensor> tensors, std::span<const Number> scalars,
                            DeviceId device, KernelArguments& scratch) const {
  const std::size_t count = declared_.tensors.size();
  const bool has_workspace = !scratch_.empty() && tensors.size() == count + 1;
  const std::span passed = has_workspace ? tensors.first(count) : tensors;
  const Binding binding(caller_, passed, scalars, device, Formulas::undefined);
  if (scratch_.empty()) {
    return;
  }
  // A problem whose scratch tensors are all empty needs no workspace.
  const Tensor none = {nullptr, device, u8, {0}};
  const Tensor& workspace = has_workspace ? tensors.back() : none;
  // The workspace is validated only once its size is known, so this must not be pointer arithmetic.
  const auto start = reinterpret_cast<std::uintptr_t>(workspace.data);
  const std::size_t bytes =
      lay_out_scratch(binding, [&](Type dtype, const Extents& shape, std::int64_t offset) {
        scratch.add(Tensor{
            std::bit_cast<void*>(start + offset), device, dtype, shape, {}, workspace.owner});
      });
  if (!has_workspace && bytes > 0) {
    binding.refuse(fmt::format("it takes {} and then a workspace of {} bytes, but got no workspace",
                               count_of(count, "tensor"), bytes));
  }
  require_workspace(binding, workspace, bytes, device);
  for (std::size_t i = 0; i < count; ++i) {
    const Footprint& other = binding.footprints()[i];
    if (other.begin < start + bytes && start < other.end &&
        may_overlap({workspace.data, device, u8, {static_cast<std::int64_t>(bytes)}}, passed[i])) {
      binding.refuse(
          other.is_written
              ? fmt::format("'{}' is written, and overlaps 'workspace'", other.spec->name)
              : fmt::format("'workspace' is written, and overlaps '{}'", other.spec->name));
    }
  }
}

void CompiledSequence::pick(std::size_t launch, std::span<const Tensor> tensors,
                            std::span<const Number> scalars, const KernelArguments& scratch,
                            KernelArguments& own) const {
  const std::size_t passed = declared_.tensors.size();
  for (const std::size_t index : launches_[launch].tensors) {
    own.add(index < passed ? tensors[index] : scratch.tensors()[index - passed]);
  }
  for (const std::size_t index : launches_[launch].scalars) {
    own.add(scalars[index]);
  }
}

}  // namespace warpsmith
