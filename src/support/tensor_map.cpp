#include "warpsmith/support/tensor_map.hpp"

#include <utility>

#include <fmt/core.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith {
namespace {

constexpr std::uint64_t unit_bytes = 16;
constexpr std::uint64_t max_box_bytes = std::uint64_t{228} * 1024;

template <class... Args>
void require(bool holds, fmt::format_string<Args...> rule, Args&&... args) {
  if (!holds) {
    throw Error(FindingKind::tensor_map, fmt::format(rule, std::forward<Args>(args)...));
  }
}

bool is_element_type(Type type) {
  switch (type) {
    case u8:
    case u16:
    case u32:
    case s32:
    case u64:
    case s64:
    case f16:
    case bf16:
    case f32:
    case f64:
      return true;
    default:
      return false;
  }
}

void validate_dimension(const TensorMapSpec& spec, std::size_t i) {
  require(spec.dims[i] >= 1 && spec.dims[i] <= std::uint64_t{1} << 32U,
          "dimension {} of a tensor map has size {}; it must be 1 to 2^32", i, spec.dims[i]);
  require(spec.box[i] >= 1 && spec.box[i] <= 256,
          "dimension {} of a tensor map's box has size {}; it must be 1 to 256", i, spec.box[i]);
  if (i > 0) {
    const std::uint64_t stride = spec.strides[i - 1];
    require(stride % unit_bytes == 0 && stride < std::uint64_t{1} << 40U,
            "dimension {} of a tensor map has a stride of {} bytes; it must be a multiple of 16 "
            "and below 2^40",
            i, stride);
  }
}

void validate_sub_bytes(const TensorMapSpec& spec) {
  require(spec.dtype == u8, "a tensor map of sub-byte elements must have the type u8, not {}",
          to_string(spec.dtype));
  const std::uint64_t multiple = spec.is_padded() ? 128 : 2;
  require(spec.dims[0] % multiple == 0 && spec.box[0] % 2 == 0,
          "a row has {} sub-byte elements in a tensor map, and {} in its box; each must be a "
          "multiple of {}",
          spec.dims[0], spec.box[0], multiple);
  if (!spec.is_padded()) {
    return;
  }
  require(spec.box[0] == 128,
          "a row of a tensor map's box has {} padded elements; it must have 128", spec.box[0]);
  auto addresses = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(spec.base));
  for (std::size_t i = 1; std::cmp_less(i, spec.rank); ++i) {
    addresses |= spec.strides[i - 1];
  }
  require(addresses % 32 == 0,
          "the base address and the strides of a tensor map of padded elements must be multiples "
          "of 32");
  require(spec.sub_byte != SubByte::b4x16_p64 || spec.atom != SwizzleAtom::bytes64,
          "a tensor map of b4x16_p64 cannot have a swizzle with 64-byte atoms");
}

}  // namespace

std::int64_t TensorMapSpec::global_bytes(std::int64_t elements) const {
  if (sub_byte == SubByte::none) {
    return elements * size_of(dtype);
  }
  return elements * (sub_byte == SubByte::b6x16_p32 ? 6 : 4) / 8;
}

std::int64_t TensorMapSpec::shared_bytes(std::int64_t elements) const {
  return is_padded() ? elements : global_bytes(elements);
}

void validate(const TensorMapSpec& spec) {
  require(spec.rank >= 1 && spec.rank <= TensorMapSpec::max_rank,
          "a tensor map has rank {}; it must be 1 to 5", spec.rank);
  require(
      is_element_type(spec.dtype),
      "a tensor map cannot hold {}; it takes u8, u16, u32, s32, u64, s64, f16, bf16, f32 or f64",
      to_string(spec.dtype));
  require(!spec.is_tf32 || spec.dtype == f32, "a tensor map of {} cannot be tf32; only f32 can",
          to_string(spec.dtype));
  require(spec.base != nullptr, "a tensor map's base address is null");
  const std::uint64_t excess = reinterpret_cast<std::uintptr_t>(spec.base) % unit_bytes;
  require(excess == 0,
          "a tensor map's base address must be a multiple of 16, but its remainder is {}", excess);

  if (spec.sub_byte != SubByte::none) {
    validate_sub_bytes(spec);
  }
  require(spec.atom == SwizzleAtom::bytes16 || spec.swizzle == Swizzle::bytes128,
          "a tensor map has swizzle atoms of {} bytes, which only a 128-byte swizzle can have",
          static_cast<int>(spec.atom));

  const auto row_bytes = static_cast<std::uint64_t>(spec.shared_bytes(spec.box[0]));
  std::uint64_t box_bytes = row_bytes;
  for (std::size_t i = 0; std::cmp_less(i, spec.rank); ++i) {
    validate_dimension(spec, i);
    box_bytes *= i == 0 ? 1 : spec.box[i];
  }
  require(row_bytes % unit_bytes == 0,
          "a row of a tensor map's box has {} bytes; it must be a multiple of 16", row_bytes);
  const auto span = static_cast<std::uint64_t>(spec.swizzle);
  require(spec.swizzle == Swizzle::none || row_bytes <= span,
          "a row of a tensor map's box has {} bytes; with a {}-byte swizzle it must be at most {}",
          row_bytes, span, span);
  require(box_bytes <= max_box_bytes,
          "a tensor map's box has {} bytes; it must be at most {} (228 KiB)", box_bytes,
          max_box_bytes);
  require(spec.fill == OutOfBoundsFill::zero || is_float(spec.dtype),
          "a tensor map of {} cannot fill with NaN; only a float type can", to_string(spec.dtype));
}

}  // namespace warpsmith
