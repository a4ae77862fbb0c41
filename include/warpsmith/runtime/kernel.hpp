// A kernel's host side has three steps.
//
//   Plan plan = kernels::plan_gemm(device.info(), {.m = m, .n = n, .k = k});  // picks a variant
//   Kernel gemm = device.load(plan);                                          // builds it, once
//   gemm.launch(stream, {a, b, c});                                           // checks, launches
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "warpsmith/runtime/device.hpp"
#include "warpsmith/support/signature.hpp"

namespace warpsmith {

class LoadedVariants;
class Tuning;
struct TuningKey;

/// The choice of a variant for a problem. Making a plan builds no code.
struct Plan {
  /// Identifies the code and its signature: on one device, plans with the same variant share a
  /// loaded kernel. A plan with an empty variant is built at each load.
  std::string variant;
  std::function<Program()> build;
  /// If not 0, the kernel's last tensor is a u8 workspace of at least this size, for the caller to
  /// provide.
  std::size_t workspace_bytes = 0;
  /// If the fastest kind of kernel does not support the problem, this says why.
  std::string note = {};
};

/// A scalar argument. An integer parameter accepts the integers in its range. A float parameter
/// accepts any number, rounded to nearest, unless it would overflow or underflow to zero.
struct Number {
  Number(double real) : value(real) {}
  template <std::integral T>
  Number(T integer) : value(static_cast<std::int64_t>(integer)) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(std::uint64_t)) {
      if (integer > T{std::numeric_limits<std::int64_t>::max()}) {
        value = std::uint64_t{integer};
      }
    }
  }

  std::variant<std::int64_t, double, std::uint64_t> value;  ///< Unsigned only from 2^63 on.
};

/// A loaded kernel with a signature, a sequence of them, or the variants of a bundle. Any number of
/// threads may launch it at once.
class Kernel {
 public:
  /// Throws if the signature does not describe the code.
  Kernel(const Device& device, Program program);
  /// `entry` may be left out if only one of the bundle's kernels has a signature.
  Kernel(const Device& device, const Bundle& bundle, const std::string& entry = "");

  const std::string& name() const;
  const Signature& signature() const;

  /// The kernel's module, or one for each launch of a sequence or of the loaded variants.
  std::vector<LoadedModule> modules() const;
  /// As `LoadedModule::variable`. Only one of the modules may have a variable of that name.
  Buffer variable(std::string_view name) const;

  /// The size of the workspace that a sequence with scratch tensors takes after its other tensors,
  /// and otherwise 0. Only the types, sizes and strides of those tensors are read.
  std::size_t workspace_bytes(std::span<const Tensor> tensors,
                              std::span<const Number> scalars = {}) const;

  /// Validates the arguments, which are in the signature's order, and launches. A sequence
  /// validates the arguments of all its launches before the first. On a GPU this neither allocates
  /// nor waits. Returns false if every grid is empty, so that nothing is written.
  ///
  /// Of several variants, it launches the one that `tuning` names if that accepts the arguments,
  /// and otherwise the first that does. If none does, the error gives the reason for each.
  bool launch(const Stream& stream, std::span<const Tensor> tensors,
              std::span<const Number> scalars = {}, const Tuning* tuning = nullptr) const;
  bool launch(const Stream& stream, std::initializer_list<Tensor> tensors,
              std::initializer_list<Number> scalars = {}, const Tuning* tuning = nullptr) const {
    return launch(stream, std::span(tensors), std::span(scalars), tuning);
  }
  /// Throws as `launch` does for arguments that do not suit the signature, and launches nothing.
  void check(std::span<const Tensor> tensors, std::span<const Number> scalars = {}) const;
  void check(std::initializer_list<Tensor> tensors,
             std::initializer_list<Number> scalars = {}) const {
    check(std::span(tensors), std::span(scalars));
  }

  /// The names of the variants that accept the arguments, beginning with the one that `launch`
  /// takes. It is empty for a kernel that has no variants. Throws as `check` does.
  std::vector<std::string> variants_for(std::span<const Tensor> tensors,
                                        std::span<const Number> scalars = {},
                                        const Tuning* tuning = nullptr) const;
  /// This kernel without its other variants. Throws if none has this name.
  Kernel only(std::string_view variant) const;
  /// The key of the tuned variant for tensors of these types and shapes.
  TuningKey tuning_key(std::span<const Tensor> tensors) const;

 private:
  friend class LoadedVariants;
  struct State;
  struct Sequence;

  /// A quick test that does not throw for the usual reasons. If it fails, so does `check`.
  bool may_accept(std::span<const Tensor> tensors, std::span<const Number> scalars) const;

  // Exactly one of these is set.
  std::shared_ptr<const State> state_;
  std::shared_ptr<const Sequence> sequence_;
  std::shared_ptr<const LoadedVariants> variants_;
};

}  // namespace warpsmith
