#include "interp/memory/tma.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"

namespace warpsmith::interp {
namespace {

// TMA moves data in units of this many bytes.
constexpr std::uint32_t unit_bytes = 16;

struct Unit {
  std::uint32_t shared;
  std::uint64_t other;
  std::uint32_t bytes_in_tensor;  // A unit at the end of a row may lie partly outside.
};

// Returns the global address of a row of the box, or nothing if the row is outside the tensor.
std::optional<std::uint64_t> row_address(const TensorMapSpec& map, const Extent& side,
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

std::vector<Unit> box_units(const TensorMapSpec& map, const Extent& side, std::uint32_t shared) {
  const std::int64_t element = size_of(map.dtype);
  const auto row_bytes = static_cast<std::uint32_t>(map.box[0] * element);
  // With a swizzle, a narrow row is padded to the swizzle width.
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

std::vector<Unit> units_of(Cluster& cluster, Site site, const Extent& side, std::uint32_t shared) {
  if (side.map) {
    if (shared % 128 != 0) {
      stop(cluster, site,
           {FindingKind::misaligned, "a tensor copy's shared address must be a multiple of 128",
            "align the tile to 128 bytes, or to 8 times the swizzle width if it is swizzled"});
    }
    return box_units(*side.map, side, shared);
  }
  if (side.bytes % unit_bytes != 0 || side.bytes >= 1U << 20U) {
    stop(
        cluster, site,
        {FindingKind::misaligned,
         fmt::format("a bulk copy's size must be a multiple of 16 bytes and less than 2^20, not {}",
                     side.bytes),
         "copy any remainder with ordinary loads and stores, and split a larger copy"});
  }
  std::vector<Unit> units;
  for (std::uint32_t offset = 0; offset < side.bytes; offset += unit_bytes) {
    units.push_back({shared + offset, side.address + offset, unit_bytes});
  }
  return units;
}

Access unit_access(Site site, Space space, std::uint64_t address, Epoch epoch) {
  Access access = {site, space, address, unit_bytes, unit_bytes, Use::read, true};
  access.epoch = epoch;
  access.is_request = false;
  return access;
}

TensorMapSpec read_map(Cluster& cluster, Site site, std::uint64_t address) {
  Access access = {site, Space::generic, address, sizeof(TensorMap), alignof(TensorMap), Use::read};
  access.is_request = false;
  EncodedMap encoded = {};
  std::memcpy(static_cast<void*>(&encoded), cluster.access(access), sizeof encoded);
  if (encoded.signature != EncodedMap::valid) {
    stop(cluster, site,
         {FindingKind::uninitialized,
          "this address does not hold a tensor map that this device encoded",
          "pass the generic address of a tensor map from Device::encode"});
  }
  try {
    validate(encoded.spec);  // A kernel may have changed it.
  } catch (const Error& error) {
    stop(cluster, site,
         {FindingKind::tensor_map, error.diagnostic().message,
          "set every field of the map, within the hardware's limits"});
  }
  return encoded.spec;
}

}  // namespace

TensorMap encode_tensor_map(const TensorMapSpec& spec) {
  const EncodedMap encoded = {.signature = EncodedMap::valid, .spec = spec};
  TensorMap map = {};
  std::memcpy(map.bytes.data(), &encoded, sizeof encoded);
  return map;
}

Extent locate_box(Cluster& cluster, Site site, std::uint64_t map_address,
                  std::span<const std::int64_t> corner, bool is_store) {
  const TensorMapSpec map = read_map(cluster, site, map_address);
  if (std::cmp_not_equal(map.rank, corner.size())) {
    stop(
        cluster, site,
        {FindingKind::out_of_bounds,
         fmt::format("this is a {}d copy, but its tensor map has rank {}", corner.size(), map.rank),
         "give the copy one coordinate for each dimension of the map"});
  }
  if (corner[0] * size_of(map.dtype) % unit_bytes != 0) {
    stop(cluster, site,
         {FindingKind::misaligned,
          fmt::format("the innermost coordinate, {}, is an offset of {} bytes, which is not a "
                      "multiple of 16 bytes",
                      corner[0], corner[0] * size_of(map.dtype)),
          "start the box on a multiple of 16 bytes"});
  }
  if (is_store && *std::ranges::min_element(corner) < 0) {
    stop(cluster, site,
         {FindingKind::out_of_bounds, "a tensor store cannot have a negative coordinate",
          "start the box inside the tensor"});
  }
  Extent side = {map};
  std::ranges::copy(corner, side.corner.begin());
  return side;
}

Epoch start_signalled(Cluster& cluster, Site site, std::uint32_t mbarrier) {
  Access access = mbarrier_access(site, Space::shared, mbarrier, true);
  const auto rank = std::min<std::size_t>(mbarrier >> 24U, cluster.blocks.size() - 1);
  const Actor loader =
      actor(cluster.blocks[rank].index, Agent::load, shared_address(0, mbarrier) / 8);
  access.epoch = {loader, ++cluster.loads_started, site.lanes};
  use_mbarrier(cluster, access);
  return access.epoch;
}

void deliver(Cluster& cluster, Access access, const Reduction& reduction) {
  const std::byte* bytes = access.incoming;
  if (!reduction) {
    access.use = Use::write;
    std::memmove(cluster.access(access), bytes, access.size);
    return;
  }
  access.use = Use::update;
  access.strength = Strength::device;
  access.incoming = nullptr;
  reduction->apply(cluster.access(access), bytes, access.size);
}

void start_bulk_load(Cluster& cluster, Site site, const Extent& from, std::uint32_t to,
                     std::uint32_t mbarrier, const Reduction& reduction) {
  if (to >> 24U != mbarrier >> 24U) {
    stop(cluster, site,
         {FindingKind::barrier, "a copy's mbarrier must be in the block that it copies to",
          "map both addresses to that block with mapa"});
  }
  // The NaN is 0x7FF7 in every 16 bits, whatever the type.
  std::array<std::uint16_t, unit_bytes / 2> fill = {};
  fill.fill(from.map && from.map->fill == OutOfBoundsFill::nan ? 0x7FF7 : 0);

  const Epoch epoch = start_signalled(cluster, site, mbarrier);
  const std::vector<Unit> units = units_of(cluster, site, from, to);
  for (const Unit& unit : units) {
    auto bytes = std::bit_cast<std::array<std::byte, unit_bytes>>(fill);
    if (unit.bytes_in_tensor > 0) {
      Access source =
          unit_access(site, from.space, unit.other, from.space == Space::shared ? epoch : Epoch());
      source.size = unit.bytes_in_tensor;
      std::memcpy(bytes.data(), cluster.access(source), source.size);
    }
    Access target = unit_access(site, Space::shared, unit.shared, epoch);
    target.incoming = bytes.data();
    deliver(cluster, target, reduction);
  }
  signal_later(cluster, site, mbarrier,
               {0, -static_cast<std::int64_t>(units.size() * unit_bytes), Clock(epoch)});
}

// A store clips a row only in whole units, so it may write past the end of the row.
void start_bulk_store(Cluster& cluster, Site site, std::uint32_t from, const Extent& to,
                      const Reduction& reduction) {
  const std::uint32_t time = ++cluster.warp_at(site).bulk_stores.started;
  const auto epoch_of = [&](Agent agent) {
    return Epoch{actor(cluster.blocks[site.block].index, agent, site.warp), time, site.lanes};
  };
  for (const Unit& unit : units_of(cluster, site, to, from)) {
    Access source = unit_access(site, Space::shared, unit.shared, epoch_of(Agent::bulk_read));
    source.may_go_unused = unit.bytes_in_tensor == 0;
    Access target = unit_access(site, Space::global, unit.other, epoch_of(Agent::bulk_write));
    target.incoming = cluster.access(source);
    if (unit.bytes_in_tensor > 0) {
      deliver(cluster, target, reduction);
    }
  }
}

}  // namespace warpsmith::interp
