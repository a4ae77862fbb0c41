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

}  // namespace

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

  auto box_bytes = static_cast<std::uint64_t>(size_of(spec.dtype));
  const std::uint64_t row_bytes = box_bytes * spec.box[0];
  for (std::size_t i = 0; std::cmp_less(i, spec.rank); ++i) {
    validate_dimension(spec, i);
    box_bytes *= spec.box[i];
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
