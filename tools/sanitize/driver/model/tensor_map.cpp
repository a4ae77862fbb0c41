#include "sanitize/driver/model/tensor_map.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "sanitize/driver/model/errors.hpp"

namespace warpsmith::sanitize {
namespace {

struct MapElement {
  Type dtype;
  bool is_tf32 = false;
  SubByte sub_byte = SubByte::none;
};

struct MapSwizzle {
  Swizzle span;
  SwizzleAtom atom = SwizzleAtom::bytes16;
};

// In the order of CUtensorMapDataType. The gaps are the types that flush subnormal numbers.
constexpr auto map_elements =
    std::to_array<std::optional<MapElement>>({{{u8}},
                                              {{u16}},
                                              {{u32}},
                                              {{s32}},
                                              {{u64}},
                                              {{s64}},
                                              {{f16}},
                                              {{f32}},
                                              {{f64}},
                                              {{bf16}},
                                              std::nullopt,
                                              {{f32, true}},
                                              std::nullopt,
                                              {{u8, false, SubByte::b4x16}},
                                              {{u8, false, SubByte::b4x16_p64}},
                                              {{u8, false, SubByte::b6x16_p32}}});

// In the order of CUtensorMapSwizzle. The gap is the swizzle that also flips 8 bytes.
constexpr auto map_swizzles =
    std::to_array<std::optional<MapSwizzle>>({{{Swizzle::none}},
                                              {{Swizzle::bytes32}},
                                              {{Swizzle::bytes64}},
                                              {{Swizzle::bytes128}},
                                              {{Swizzle::bytes128, SwizzleAtom::bytes32}},
                                              std::nullopt,
                                              {{Swizzle::bytes128, SwizzleAtom::bytes64}}});

template <class... Values>
void require_of_map(bool holds, fmt::format_string<Values...> problem, Values&&... values) {
  if (!holds) {
    fail_misuse(error::invalid_value, fmt::format(problem, std::forward<Values>(values)...),
                FindingKind::tensor_map);
  }
}

template <class T, std::size_t N>
T map_option(const std::array<std::optional<T>, N>& table, int number, const char* what) {
  require_of_map(number >= 0 && std::cmp_less(number, N), "a tensor map has no {} {}", what,
                 number);
  if (!table.at(number)) {
    fail_unsupported(fmt::format("a tensor map with {} {}", what, number));
  }
  return *table.at(number);
}

}  // namespace

TensorMapSpec read_tensor_map(const void* map, int type, std::uint32_t rank, void* base,
                              const std::uint64_t* dims, const std::uint64_t* strides,
                              const std::uint32_t* box, const std::uint32_t* element_strides,
                              int interleave, int swizzle, int fill) {
  require_of_map(map != nullptr && reinterpret_cast<std::uintptr_t>(map) % alignof(TensorMap) == 0,
                 "a CUtensorMap must lie at a multiple of 64 bytes");
  require_of_map(rank >= 1 && rank <= TensorMapSpec::max_rank,
                 "a tensor map has rank {}; it must be 1 to 5", rank);
  require_of_map(dims != nullptr && box != nullptr && element_strides != nullptr &&
                     (strides != nullptr || rank == 1),
                 "one of a tensor map's arrays is null");
  require_of_map(fill == 0 || fill == 1, "a tensor map has no fill mode {}", fill);
  const std::span steps(element_strides, rank);
  require_of_map(std::ranges::min(steps) >= 1 && std::ranges::max(steps) <= 8,
                 "a tensor map's element strides must be 1 to 8");
  // Without interleaving, the hardware ignores the step of dimension 0.
  if (interleave != 0 || std::ranges::count(steps.subspan(1), 1U) != rank - 1) {
    fail_unsupported("a tensor map that interleaves or skips elements");
  }

  const MapElement element = map_option(map_elements, type, "data type");
  const MapSwizzle pattern = map_option(map_swizzles, swizzle, "swizzle mode");
  TensorMapSpec spec = {.base = base,
                        .dtype = element.dtype,
                        .rank = static_cast<int>(rank),
                        .swizzle = pattern.span,
                        .fill = static_cast<OutOfBoundsFill>(fill),
                        .is_tf32 = element.is_tf32,
                        .atom = pattern.atom,
                        .sub_byte = element.sub_byte};
  std::copy_n(dims, rank, spec.dims.begin());
  std::copy_n(box, rank, spec.box.begin());
  std::copy_n(strides, rank - 1, spec.strides.begin());
  return spec;
}

}  // namespace warpsmith::sanitize
