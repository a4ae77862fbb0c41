#include "interp/ptx/memory/box.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

namespace warpsmith::interp {
namespace {

// Returns the global address of a row of the box, or nothing if the row is outside the tensor.
std::optional<std::uint64_t> row_address(const TensorMapSpec& map, const Extent& side,
                                         std::uint32_t row) {
  auto address = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(map.base));
  for (std::size_t i = 1; std::cmp_less(i, map.rank); ++i) {
    const std::int64_t index =
        side.has_four_rows ? side.corner.at(1 + row) : side.corner.at(i) + row % map.box.at(i);
    if (index < 0 || std::cmp_greater_equal(index, map.dims.at(i))) {
      return std::nullopt;
    }
    address += static_cast<std::uint64_t>(index) * map.strides.at(i - 1);
    row /= map.box.at(i);
  }
  return address;
}

Box box_in_tensor(const TensorMapSpec& map, const Extent& side) {
  const auto row_bytes = static_cast<std::uint32_t>(map.shared_bytes(map.box[0]));
  Box box = {.rows = side.has_four_rows ? 4U : 1U,
             .row_bytes = row_bytes,
             .pitch = std::max(row_bytes, static_cast<std::uint32_t>(map.swizzle)),
             .swizzle = map.swizzle,
             .runs = {},
             .atom = map.atom,
             .packed_unit =
                 static_cast<std::uint32_t>(map.is_padded() ? map.global_bytes(16) : unit_bytes)};
  for (int i = 1; i < map.rank; ++i) {
    box.rows *= map.box.at(i);
  }
  const std::int64_t left = side.corner[0];
  const std::int64_t first = std::max<std::int64_t>(left, 0);
  const std::int64_t end = std::min(left + map.box[0], static_cast<std::int64_t>(map.dims[0]));
  const auto indent = static_cast<std::uint32_t>(map.shared_bytes(first - left));
  const auto skipped = static_cast<std::uint64_t>(map.global_bytes(first));
  const auto bytes = static_cast<std::uint32_t>(map.shared_bytes(end - first));
  box.runs.reserve(box.rows);
  for (std::uint32_t row = 0; row < box.rows && first < end; ++row) {
    if (const std::optional<std::uint64_t> start = row_address(map, side, row)) {
      box.runs.push_back({row * box.pitch + indent, *start + skipped, bytes});
    }
  }
  return box;
}

}  // namespace

Box box_of(Cluster& cluster, Site site, const Extent& side, std::uint32_t shared) {
  if (side.map) {
    if (shared % 128 != 0) {
      stop(cluster, site,
           {FindingKind::misaligned, "a tensor copy's shared address must be a multiple of 128",
            "align the tile to 128 bytes, or to 8 times the swizzle width if it is swizzled"});
    }
    return box_in_tensor(*side.map, side);
  }
  if (side.bytes % unit_bytes != 0 || side.bytes >= 1U << 20U) {
    stop(
        cluster, site,
        {FindingKind::misaligned,
         fmt::format("a bulk copy's size must be a multiple of 16 bytes and less than 2^20, not {}",
                     side.bytes),
         "copy any remainder with ordinary loads and stores, and split a larger copy"});
  }
  return {1, side.bytes, side.bytes, Swizzle::none, {{0, side.address, side.bytes}}};
}

void add_padding(std::span<std::byte> run, const Box& box) {
  constexpr std::byte undefined{0xFF};
  for (std::size_t unit = run.size() / unit_bytes; unit-- > 0;) {
    const std::span to = run.subspan(unit * unit_bytes, unit_bytes);
    std::memmove(to.data(), &run[unit * box.packed_unit], box.packed_unit);
    std::ranges::fill(to.subspan(box.packed_unit), undefined);
  }
}

void pack_six_bits(std::span<std::byte> run) {
  for (std::size_t group = 0; group < run.size() / 4; ++group) {
    std::uint32_t packed = 0;
    for (unsigned i = 0; i < 4; ++i) {
      packed |= (std::to_integer<std::uint32_t>(run[4 * group + i]) & 0x3FU) << (6 * i);
    }
    std::memcpy(&run[3 * group], &packed, 3);
  }
}

void apply_swizzle(std::span<std::byte> bytes, std::uint32_t shared, const Box& box) {
  for (std::uint32_t at = 0; box.swizzle != Swizzle::none && at < bytes.size(); at += unit_bytes) {
    const std::uint32_t other = box.swizzled(shared + at) - shared;
    if (at < other) {
      std::array<std::byte, unit_bytes> unit;
      std::memcpy(unit.data(), &bytes[at], unit_bytes);
      std::memcpy(&bytes[at], &bytes[other], unit_bytes);
      std::memcpy(&bytes[other], unit.data(), unit_bytes);
    }
  }
}

}  // namespace warpsmith::interp
