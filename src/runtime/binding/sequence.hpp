// A program of several launches, whose names are resolved to indices once.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "runtime/binding/binding.hpp"
#include "warpsmith/runtime/arguments.hpp"

namespace warpsmith {

class CompiledSequence {
 public:
  /// Throws unless each launch finds its arguments among the sequence's. It reads no text.
  explicit CompiledSequence(const Program& sequence);

  const std::string& name() const { return caller_.kernel; }
  const Signature& signature() const { return declared_; }
  const std::vector<TensorSpec>& scratch() const { return scratch_; }
  const std::vector<std::string>& tensors_of(std::size_t launch) const {
    return launches_[launch].names;
  }

  /// `tensors` are those before the workspace.
  std::size_t workspace_bytes(std::span<const Tensor> tensors,
                              std::span<const Number> scalars) const;

  /// Checks the caller's arguments against one another, since no single launch sees them all, and
  /// adds the tensors that lie in the workspace to `scratch`.
  void bind(std::span<const Tensor> tensors, std::span<const Number> scalars, DeviceId device,
            KernelArguments& scratch) const;
  /// Selects one launch's arguments from the caller's and from the `scratch` that `bind` filled.
  void pick(std::size_t launch, std::span<const Tensor> tensors, std::span<const Number> scalars,
            const KernelArguments& scratch, KernelArguments& own) const;

 private:
  struct Indices {
    std::vector<std::string> names;
    std::vector<std::size_t> tensors = {};
    std::vector<std::size_t> scalars = {};
  };

  Indices indices_of(const ProgramLaunch& launch) const;
  /// Calls `place` with each scratch tensor's type, shape and offset, and returns their total size.
  template <class Place>
  std::size_t lay_out_scratch(const Binding& binding, const Place& place) const;

  Signature declared_;
  std::vector<TensorSpec> scratch_;
  // Its parameters are the sizes of the scratch tensors, so that a `Binding` computes those.
  CompiledSignature caller_;
  std::vector<Indices> launches_;
};

}  // namespace warpsmith
