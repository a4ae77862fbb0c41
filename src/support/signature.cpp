#include "warpsmith/support/signature.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith {
namespace {

template <class Specs>
auto* spec_named(Specs& specs, const std::string& name) {
  const auto found = std::ranges::find(specs, name, &Specs::value_type::name);
  return found == specs.end() ? nullptr : &*found;
}

void name_tensors(const std::string& sequence, ProgramLaunch& launch) {
  const std::vector<TensorSpec>& own = launch.program.signature.tensors;
  if (launch.tensors.empty()) {
    for (const TensorSpec& tensor : own) {
      launch.tensors.push_back(tensor.name);
    }
  }
  if (launch.tensors.size() != own.size()) {
    throw Error(
        FindingKind::signature,
        fmt::format("{}: its launch of '{}' takes {}, but names {}", sequence, launch.program.entry,
                    count_of(own.size(), "tensor"), launch.tensors.size()));
  }
}

// The launch's tensor, with its `name` and `may_be` translated to the sequence's names.
TensorSpec renamed_tensor(const Program& sequence, const ProgramLaunch& launch, std::size_t index) {
  const std::vector<TensorSpec>& own = launch.program.signature.tensors;
  TensorSpec tensor = own[index];
  tensor.name = launch.tensors[index];
  tensor.may_be.clear();
  for (std::size_t other = 0; other < own.size(); ++other) {
    if (contains(own[index].may_be, own[other].name) &&
        spec_named(sequence.scratch, launch.tensors[other]) == nullptr) {
      tensor.may_be.push_back(launch.tensors[other]);
    }
  }
  return tensor;
}

void add_arguments(Program& sequence, const ProgramLaunch& launch) {
  Signature& whole = sequence.signature;
  for (std::size_t i = 0; i < launch.tensors.size(); ++i) {
    TensorSpec tensor = renamed_tensor(sequence, launch, i);
    if (TensorSpec* earlier = spec_named(whole.tensors, tensor.name)) {
      if (earlier->direction == Direction::input && tensor.direction != Direction::input) {
        earlier->direction = Direction::inout;
      }
    } else if (spec_named(sequence.scratch, tensor.name) == nullptr) {
      whole.tensors.push_back(std::move(tensor));
    }
  }
  for (const ScalarSpec& scalar : launch.program.signature.scalars) {
    if (spec_named(whole.scalars, scalar.name) == nullptr) {
      whole.scalars.push_back(scalar);
    }
  }
}

}  // namespace

std::string_view to_string(Direction direction) {
  return std::array{"input", "output", "inout"}.at(static_cast<std::size_t>(direction));
}

Program in_sequence(std::string name, std::vector<ProgramLaunch> launches,
                    std::vector<TensorSpec> scratch) {
  if (launches.empty()) {
    throw Error(FindingKind::signature, fmt::format("{}: a sequence needs a launch", name));
  }
  Program sequence = {"", std::move(name), {}, std::move(launches), std::move(scratch)};
  for (ProgramLaunch& launch : sequence.launches) {
    name_tensors(sequence.entry, launch);
    add_arguments(sequence, launch);
  }
  return sequence;
}

}  // namespace warpsmith
