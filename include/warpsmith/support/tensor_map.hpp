#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "warpsmith/support/type.hpp"

namespace warpsmith {

/// How TMA and wgmma permute the 16-byte units of shared memory. The value is the span in bytes.
enum class Swizzle : std::uint8_t { none = 0, bytes32 = 32, bytes64 = 64, bytes128 = 128 };

/// Applies the swizzle to a shared-memory address, which is a number or an `Expr`. The pattern
/// depends on the absolute address, and repeats every eight spans.
template <class T>
constexpr auto swizzled(const T& address, Swizzle swizzle) {
  const unsigned units = swizzle == Swizzle::none ? 1 : static_cast<unsigned>(swizzle) / 16;
  return address ^ ((address >> 3U) & ((units - 1) * 16));
}

/// The bytes that a 128-byte swizzle moves as one. Only 16 is possible before sm_100.
enum class SwizzleAtom : std::uint8_t { bytes16 = 16, bytes32 = 32, bytes64 = 64 };

/// A wider atom has fewer places in a span, so its pattern repeats sooner.
constexpr std::uint32_t swizzled(std::uint32_t address, Swizzle swizzle, SwizzleAtom atom) {
  const auto bytes = static_cast<std::uint32_t>(atom);
  const auto span = static_cast<std::uint32_t>(swizzle);
  return span == 0 ? address : address ^ (address / 128 * bytes & (span - 1));
}

/// Elements of four or six bits, which are contiguous in global memory. They need sm_100 or later.
enum class SubByte : std::uint8_t {
  none,
  b4x16,      ///< They are contiguous in shared memory too.
  b4x16_p64,  ///< A load adds 8 bytes of padding after every 16 elements. There is no store.
  /// A load adds 4 bytes of padding after every 16 elements. A store takes each element from the
  /// low bits of a byte.
  b6x16_p32,
};

/// What a TMA load gives for elements outside the tensor.
enum class OutOfBoundsFill : std::uint8_t { zero, nan };

/// A tensor in global memory and the box that TMA copies at a time. Dimension 0 is innermost.
struct TensorMapSpec {
  static constexpr int max_rank = 5;

  void* base = nullptr;
  Type dtype = u8;
  int rank = 0;
  std::array<std::uint64_t, max_rank> dims = {};
  std::array<std::uint64_t, max_rank - 1> strides = {};  ///< In bytes, from dimension 1 on.
  std::array<std::uint32_t, max_rank> box = {};
  Swizzle swizzle = Swizzle::none;
  OutOfBoundsFill fill = OutOfBoundsFill::zero;
  bool is_tf32 = false;  ///< For f32 elements, whether a load rounds them to tf32.
  SwizzleAtom atom = SwizzleAtom::bytes16;
  /// With this, `dtype` is u8, and `dims`, `box` and coordinates count the narrow elements.
  SubByte sub_byte = SubByte::none;

  /// The bytes that `elements` neighbours in dimension 0 take in global and in shared memory.
  std::int64_t global_bytes(std::int64_t elements) const;
  std::int64_t shared_bytes(std::int64_t elements) const;
  bool is_padded() const { return sub_byte > SubByte::b4x16; }
};

/// Throws an error that names the first of the hardware's rules that `spec` breaks.
void validate(const TensorMapSpec& spec);

/// A tensor map as a device encodes it. A kernel takes it by value.
struct alignas(64) TensorMap {
  std::array<std::byte, 128> bytes;
};

}  // namespace warpsmith
