#include "interp/tma.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "interp/findings.hpp"

namespace warpsmith::interp {
namespace {

// TMA moves data in units of this many bytes.
constexpr std::uint32_t unit_bytes = 16;

constexpr std::uint64_t map_signature = 0x5753'544D'4150'0001;

struct EncodedMap {
  std::uint64_t signature;
  TensorMapSpec spec;
};
static_assert(sizeof(EncodedMap) <= sizeof(TensorMap));

struct Unit {
  std::uint32_t shared;
  std::uint64_t global;
  std::uint32_t bytes_in_tensor;  // A unit at the end of a row may lie partly outside.
};

// The address of the start of a box's row in the tensor, unless the row is outside it.
std::optional<std::uint64_t> row_address(const TensorMapSpec& map, const GlobalSide& side,
                                         std::uint32_t row) {
  auto address = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(map.base));
  for (std::size_t i = 1; std::cmp_less(i, map.rank); ++i) {
    const std::int64_t index = side.corner.at(i) + row % map.box.at(i);
    if (index < 0 || std::cmp_greater_equal(index, map.dims.at(i))) {
      return std::nullopt;
    }
    address += static_cast<std::uint64_t>(index) * map.strides.at(i - 1);
    row /= map.box.at(i);
  }
  return address;
}

std::vector<Unit> box_units(const TensorMapSpec& map, const GlobalSide& side,
                            std::uint32_t shared) {
  const std::int64_t element = size_of(map.dtype);
  const auto row_bytes = static_cast<std::uint32_t>(map.box[0] * element);
  // With a swizzle, a narrow row is padded to the span.
  const std::uint32_t pitch = std::max(row_bytes, static_cast<std::uint32_t>(map.swizzle));
  std::uint32_t rows = 1;
  for (int i = 1; i < map.rank; ++i) {
    rows *= map.box.at(i);
  }
  std::vector<Unit> units;
  for (std::uint32_t row = 0; row < rows; ++row) {
    const std::optional<std::uint64_t> start = row_address(map, side, row);
    for (std::uint32_t offset = 0; offset < row_bytes; offset += unit_bytes) {
      const std::int64_t column = side.corner[0] * element + offset;
      const std::int64_t left = static_cast<std::int64_t>(map.dims[0]) * element - column;
      const std::int64_t inside =
          start && column >= 0 ? std::clamp<std::int64_t>(left, 0, unit_bytes) : 0;
      units.push_back({swizzled(shared + row * pitch + offset, map.swizzle),
                       start.value_or(0) + static_cast<std::uint64_t>(column),
                       static_cast<std::uint32_t>(inside)});
    }
  }
  return units;
}

std::vector<Unit> units_of(Cluster& cluster, Site site, const GlobalSide& side,
                           std::uint32_t shared) {
  if (side.map) {
    if (shared % 128 != 0) {
      report(cluster, site, "misaligned",
             "a tensor copy's shared address must be a multiple of 128");
    }
    return box_units(*side.map, side, shared);
  }
  if (side.bytes % unit_bytes != 0 || side.bytes >= 1U << 20U) {
    report(
        cluster, site, "misaligned",
        fmt::format("a bulk copy's size must be a multiple of 16 below 2^20, not {}", side.bytes));
  }
  std::vector<Unit> units;
  for (std::uint32_t offset = 0; offset < side.bytes; offset += unit_bytes) {
    units.push_back({shared + offset, side.address + offset, unit_bytes});
  }
  return units;
}

std::byte* touch(Cluster& cluster, Site site, Space space, std::uint64_t address,
                 std::uint32_t size, bool is_write) {
  return cluster.access({site, space, address, size, unit_bytes, is_write, Agent::bulk_copy, true});
}

}  // namespace

TensorMap encode_tensor_map(const TensorMapSpec& spec) {
  const EncodedMap encoded = {map_signature, spec};
  TensorMap map = {};
  std::memcpy(map.bytes.data(), &encoded, sizeof encoded);
  return map;
}

GlobalSide locate_box(Cluster& cluster, Site site, std::uint64_t map_address,
                      std::span<const std::int64_t> corner, bool is_store) {
  const std::byte* bytes = cluster.access({site, Space::generic, map_address, sizeof(TensorMap),
                                           alignof(TensorMap), false, Agent::bulk_copy});
  EncodedMap encoded = {};
  std::memcpy(static_cast<void*>(&encoded), bytes, sizeof encoded);
  if (encoded.signature != map_signature) {
    report(cluster, site, "uninitialized",
           "this address holds no tensor map that this device encoded");
  }
  validate(encoded.spec);  // A map in global memory may have been written over.
  if (std::cmp_not_equal(encoded.spec.rank, corner.size())) {
    report(cluster, site, "out-of-bounds",
           fmt::format("a {}d copy through a tensor map of rank {}", corner.size(),
                       encoded.spec.rank));
  }
  if (corner[0] * size_of(encoded.spec.dtype) % unit_bytes != 0) {
    report(cluster, site, "misaligned",
           fmt::format("the innermost coordinate, {}, is not a multiple of 16 bytes", corner[0]));
  }
  if (is_store && *std::ranges::min_element(corner) < 0) {
    report(cluster, site, "out-of-bounds", "a tensor store cannot have a negative coordinate");
  }
  GlobalSide side = {encoded.spec};
  std::ranges::copy(corner, side.corner.begin());
  return side;
}

std::uint32_t copy_to_shared(Cluster& cluster, Site site, const GlobalSide& from,
                             std::uint32_t to) {
  // The NaN is 0x7FF7 in every 16 bits, whatever the type.
  std::array<std::uint16_t, unit_bytes / 2> fill = {};
  fill.fill(from.map && from.map->fill == OutOfBoundsFill::nan ? 0x7FF7 : 0);

  const std::vector<Unit> units = units_of(cluster, site, from, to);
  for (const Unit& unit : units) {
    std::byte* bytes = touch(cluster, site, Space::shared, unit.shared, unit_bytes, true);
    std::memcpy(bytes, fill.data(), unit_bytes);
    if (unit.bytes_in_tensor > 0) {
      std::memcpy(bytes,
                  touch(cluster, site, Space::global, unit.global, unit.bytes_in_tensor, false),
                  unit.bytes_in_tensor);
    }
  }
  return static_cast<std::uint32_t>(units.size()) * unit_bytes;
}

// A store clips a row only in whole units, so it may write past the end of the row.
void copy_to_global(Cluster& cluster, Site site, std::uint32_t from, const GlobalSide& to) {
  for (const Unit& unit : units_of(cluster, site, to, from)) {
    const std::byte* bytes = touch(cluster, site, Space::shared, unit.shared, unit_bytes, false);
    if (unit.bytes_in_tensor > 0) {
      std::memcpy(touch(cluster, site, Space::global, unit.global, unit_bytes, true), bytes,
                  unit_bytes);
    }
  }
}

}  // namespace warpsmith::interp
