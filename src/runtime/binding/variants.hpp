// The variants of a bundle, and how a launch chooses among them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/binding/compiled_signature.hpp"
#include "warpsmith/runtime/bundle.hpp"

namespace warpsmith {

/// What is known of the variants without a device.
class CompiledVariants {
 public:
  struct Variant {
    std::string name;
    /// The variant's tensors and scalars, with its condition as the only requirement.
    CompiledSignature condition;
    std::shared_ptr<const CompiledSequence> scratch;  ///< Null unless it takes a workspace.
  };

  /// Throws unless the variants have different names and take the same arguments. `sequences` has
  /// the sequence of each variant, or null.
  CompiledVariants(std::string kernel, std::span<const BundleVariant> variants,
                   std::span<const std::shared_ptr<const CompiledSequence>> sequences);

  const std::string& kernel() const { return kernel_; }
  const Signature& signature() const { return signature_; }
  const std::vector<Variant>& list() const { return list_; }

  bool takes_workspace() const { return takes_workspace_; }
  /// Enough for each variant whose condition holds, so that it does not depend on an address or on
  /// a tuning.
  std::size_t workspace_bytes(std::span<const Tensor> tensors,
                              std::span<const Number> scalars) const;
  std::span<const Tensor> without_workspace(std::span<const Tensor> tensors) const;

 private:
  std::string kernel_;
  Signature signature_;
  std::vector<Variant> list_;
  bool takes_workspace_ = false;
};

/// The variants on one device.
class LoadedVariants {
 public:
  /// A variant for another kind of GPU is left out. Throws if all of them are.
  LoadedVariants(const Device& device, const Bundle& bundle);

  const CompiledVariants& compiled() const { return *compiled_; }
  LoadedVariants only(std::string_view name) const;
  std::vector<Kernel> kernels() const;

  // These do what the members of `Kernel` with the same names do.

  bool launch(const Stream& stream, std::span<const Tensor> tensors,
              std::span<const Number> scalars, const Tuning* tuning) const;
  void check(std::span<const Tensor> tensors, std::span<const Number> scalars) const;
  std::vector<std::string> variants_for(std::span<const Tensor> tensors,
                                        std::span<const Number> scalars,
                                        const Tuning* tuning) const;

 private:
  struct Loaded {
    const CompiledVariants::Variant* variant;
    std::optional<Kernel> kernel = {};
    std::string why_not_loaded = {};
  };

  const Loaded* find(std::string_view name) const;
  const Loaded& choose(std::span<const Tensor> tensors, std::span<const Number> scalars,
                       const Tuning* tuning) const;
  std::span<const Tensor> tensors_of(const Loaded& loaded, std::span<const Tensor> tensors) const;
  bool accepts(const Loaded& loaded, std::span<const Tensor> tensors,
               std::span<const Number> scalars) const;
  std::string why_not(const Loaded& loaded, std::span<const Tensor> tensors,
                      std::span<const Number> scalars) const;

  std::shared_ptr<const CompiledVariants> compiled_;
  DeviceId device_;
  std::string device_name_;
  std::vector<Loaded> loaded_;
};

/// "bf16 512x64, f32 64". Tuning files hold this text, so it must not change.
std::string tuning_problem(std::span<const Tensor> tensors);

}  // namespace warpsmith
