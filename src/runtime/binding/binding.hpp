// Validates the arguments of one launch against a signature, and computes the values of its
// symbols.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "runtime/binding/compiled_signature.hpp"
#include "runtime/binding/footprint.hpp"
#include "warpsmith/runtime/kernel.hpp"

namespace warpsmith {

/// A `Binding` allocates only when it throws.
class Binding {
 public:
  /// Throws, naming the argument, unless all arguments match the signature.
  Binding(const CompiledSignature& signature, std::span<const Tensor> tensors,
          std::span<const Number> scalars, DeviceId device, std::int64_t resident_clusters);

  /// Only gives the symbols their values. It reads no address, and so has no footprints.
  Binding(const CompiledSignature& signature, std::span<const Tensor> tensors,
          std::span<const Number> scalars, std::int64_t resident_clusters = Formulas::undefined);

  // Between them, these two find the usual reasons why the constructor refuses arguments, and
  // neither throws nor allocates for those. They serve to choose among variants.

  /// Whether the types, sizes, strides and requirements match. It reads no address.
  static bool fits(const CompiledSignature& signature, std::span<const Tensor> tensors,
                   std::span<const Number> scalars,
                   std::int64_t resident_clusters = Formulas::undefined);
  /// For tensors that fit.
  static bool is_aligned(const CompiledSignature& signature, std::span<const Tensor> tensors);

  /// `expr` is the slot's expression, which the error message quotes if the value is undefined.
  std::int64_t value(Slot slot, const Expr& expr) const {
    if (values_[slot] == Formulas::undefined) {
      refuse_undefined(expr);
    }
    return values_[slot];
  }

  std::uint64_t scalar_bits(std::size_t index) const { return scalar_bits_[index]; }
  std::span<const Footprint> footprints() const { return {footprints_.data(), tensors_.size()}; }

  [[noreturn]] void refuse(const std::string& reason) const;
  /// Throws `reason`, and says where the symbols in `expr` came from.
  [[noreturn]] void refuse(const std::string& reason, const Expr& expr) const;

  /// " (M = 3, K = 8)", for the symbols in `expr`.
  std::string values_in(const Expr& expr) const;

 private:
  // What one pass over a tensor's dimensions finds.
  struct Layout {
    std::array<std::int64_t, Extents::max_rank> packed;
    const std::int64_t* strides;  ///< The tensor's own strides, or else `packed`.
    unsigned stride_matters;      ///< A bit for each dimension.
    bool is_empty;

    bool matters(std::size_t dimension) const { return (stride_matters >> dimension & 1U) != 0; }
  };

  [[noreturn]] void refuse_undefined(const Expr& expr) const;
  void check_counts(std::span<const Number> scalars) const;
  void check_kind(std::size_t index, DeviceId device) const;
  void measure(std::size_t index);
  void bind(std::span<const Number> scalars);
  void check_scalar(std::size_t index, Number scalar);
  void check_layout(std::size_t index) const;
  void check_address(std::size_t index) const;
  void find_footprint(std::size_t index);
  void check_owner(std::size_t index) const;
  void check_self_overlap(std::size_t index) const;
  void check_overlap(std::size_t written, std::size_t other) const;
  void check_requirements() const;
  bool has_layout(std::size_t index) const;
  bool meets(CompiledSignature::RequirementSlots requirement) const;

  const CompiledSignature& signature_;
  std::span<const Tensor> tensors_;
  // These are large and left uninitialized. A launch fills in only the entries that it uses.
  Formulas::Values values_;
  std::array<std::uint64_t, CompiledSignature::max_arguments> scalar_bits_;
  std::array<Layout, CompiledSignature::max_arguments> layouts_;
  std::array<Footprint, CompiledSignature::max_arguments> footprints_;
};

}  // namespace warpsmith
