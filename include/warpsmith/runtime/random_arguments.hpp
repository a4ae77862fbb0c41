// The arguments on which a kernel is timed, made from its signature and a few sizes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "warpsmith/runtime/formula.hpp"
#include "warpsmith/runtime/host_array.hpp"
#include "warpsmith/runtime/loaded_plan.hpp"

namespace warpsmith {

/// Uniform random values between two bounds, which are included.
struct ValueRange {
  double least = 0;
  double most = least;
};

/// A range of values, or the tensor's exact bytes.
using TensorFill = std::variant<ValueRange, std::string>;

struct TimingProblem {
  /// A value for each of `size_symbols`. A stride that is not given is that of a packed tensor.
  SymbolValues sizes = {};
  /// A float that is not given is 1. An integer must be given, here or among the sizes.
  std::map<std::string, Number> scalars = {};
  /// What the tensors that the kernel reads hold, by default standard normal values. An integer
  /// tensor has no default, because a random index or offset could make the kernel fault.
  std::map<std::string, TensorFill> fills = {};
  /// In tuning, how far an element may be from the default's: by this fraction of its magnitude
  /// plus the tensor's root mean square. The default suits the type, and integers must be equal.
  std::optional<double> tolerance = {};
};

/// The scalars of a launch, in order. Throws if one is missing, or unknown to the signature.
std::vector<Number> scalars_for(const Signature& signature, const TimingProblem& problem);

class RandomArguments {
 public:
  /// Throws if the problem lacks something, or names what the signature does not have. No input is
  /// generated until one is needed.
  RandomArguments(const Signature& signature, const TimingProblem& problem);

  /// The tensors' types, shapes and strides. Their addresses are null.
  const std::vector<Tensor>& shapes() const { return shapes_; }
  const std::vector<Number>& scalars() const { return scalars_; }
  /// The total size of the tensors' elements.
  double bytes() const;

  /// The contents of the tensors that the kernel reads, in order.
  const std::vector<HostArray>& inputs();
  /// Makes a new set of tensors with those contents. Each keeps its buffer alive.
  std::vector<Tensor> upload(const Device& device);
  /// Launches once on a new set, and returns the tensors that the kernel writes. Throws a mismatch
  /// if it writes just outside one of them, or leaves an element of a float output unwritten.
  std::vector<HostArray> outputs_of(const Stream& stream, const LoadedPlan& plan);

 private:
  std::vector<TensorSpec> specs_;
  std::map<std::string, TensorFill> fills_;
  std::vector<Tensor> shapes_;
  std::vector<Number> scalars_;
  std::vector<HostArray> inputs_;
};

}  // namespace warpsmith
