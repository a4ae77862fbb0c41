#include "interp/ptx/memory/tma.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include <fmt/core.h>

#include "interp/machine/barriers.hpp"
#include "interp/memory/flaws.hpp"
#include "interp/ptx/matrix/descriptor.hpp"
#include "interp/ptx/memory/box.hpp"
#include "support/bits.hpp"

namespace warpsmith::interp {
namespace {

// Rounds each f32 to the nearest value with ten bits of fraction.
void round_to_tf32(std::span<std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += 4) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bytes[at], sizeof bits);
    if (!std::isnan(std::bit_cast<float>(bits))) {
      bits = (bits + 0xFFFU + (bits >> 13U & 1U)) & ~0x1FFFU;
    }
    std::memcpy(&bytes[at], &bits, sizeof bits);
  }
}

std::vector<std::byte> read_box(Cluster& cluster, Site site, const Extent& from, const Box& box,
                                Epoch epoch) {
  std::vector<std::byte> bytes(box.bytes());
  if (from.map && from.map->fill == OutOfBoundsFill::nan) {
    // The NaN is 0x7FF7 in every 16 bits, whatever the type.
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      bytes[i] = i % 2 == 0 ? std::byte{0xF7} : std::byte{0x7F};
    }
  }
  for (const Run& run : box.runs) {
    const std::uint32_t size = box.in_global(run.bytes);
    std::memcpy(&bytes[run.offset],
                cluster.access(async_access(site, from.space, run.address, size, epoch)), size);
    if (size != run.bytes) {
      add_padding(std::span(bytes).subspan(run.offset, run.bytes), box);
    }
  }
  if (from.map && from.map->is_tf32) {
    round_to_tf32(bytes);
  }
  return bytes;
}

// Only the units of a store that lie inside the tensor need to have been written.
void report_stored_flaws(Cluster& cluster, const Box& box, std::uint32_t shared,
                         std::span<const Access> flawed) {
  for (const Access& unit : flawed) {
    const auto offset = box.swizzled(static_cast<std::uint32_t>(unit.address)) - shared;
    const auto after = std::ranges::upper_bound(box.runs, offset, {}, &Run::offset);
    if (after != box.runs.begin() && offset - std::prev(after)->offset < std::prev(after)->bytes) {
      report_flaw(cluster, unit);
    }
  }
}

// A write clears a word's history, so a bulk store that is still in it has sent the same value. A
// kernel may send a whole buffer again, but one that rewrites only a part has usually missed some.
void check_for_stale_units(Cluster& cluster, Site site, const Box& box, std::uint32_t shared) {
  const std::vector<History>& shadow = cluster.blocks[shared >> 24U].shadow;
  std::optional<std::uint32_t> stale;
  bool has_fresh = false;
  for (const Run& run : box.runs) {
    for (std::uint32_t at = run.offset; at < run.offset + run.bytes; at += unit_bytes) {
      const std::uint32_t address = box.swizzled(shared + at);
      const std::size_t word = shared_address(0, address) / 4;
      const bool was_sent =
          word < shadow.size() && cluster.histories.has_agent(shadow[word], Agent::bulk_read);
      stale = was_sent ? stale.value_or(address) : stale;
      has_fresh |= !was_sent;
    }
  }
  if (!stale || !has_fresh) {
    return;
  }
  report(cluster, {FindingKind::uninitialized, site, site.step, Severity::warning},
         [&]() -> Explanation {
           return {fmt::format("this stores new data, but at {} it stores again what an earlier "
                               "copy has stored",
                               cluster.describe_address({site, Space::shared, *stale, unit_bytes})),
                   "write the whole buffer before each store"};
         });
}

Epoch start_bulk_operation(Cluster& cluster, Site site, Agent agent) {
  return {actor(cluster.blocks[site.block].index, agent, site.warp),
          ++state_of(cluster.warp_at(site)).bulk_stores.started, site.lanes};
}

TensorMapSpec read_map(Cluster& cluster, Site site, std::uint64_t address, Epoch epoch) {
  Access access = async_access(site, Space::generic, address, sizeof(TensorMap), epoch);
  access.alignment = alignof(TensorMap);
  access.path = Path::map_proxy;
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

void check_rank(Cluster& cluster, Site site, const TensorMapSpec& map, std::size_t rank) {
  if (std::cmp_not_equal(map.rank, rank)) {
    stop(cluster, site,
         {FindingKind::out_of_bounds,
          fmt::format("this is a {}d copy, but its tensor map has rank {}", rank, map.rank),
          "give the copy one coordinate for each dimension of the map"});
  }
}

void check_first_coordinate(Cluster& cluster, Site site, const TensorMapSpec& map,
                            std::int64_t first) {
  if (map.sub_byte != SubByte::none) {
    const int multiple = map.is_padded() ? 128 : 32;
    if (first % multiple != 0) {
      stop(cluster, site,
           {FindingKind::misaligned,
            fmt::format("the innermost coordinate is {}, but for this sub-byte type it must be a "
                        "multiple of {}",
                        first, multiple),
            "start the box on such a multiple"});
    }
  } else if (map.global_bytes(first) % unit_bytes != 0) {
    stop(cluster, site,
         {FindingKind::misaligned,
          fmt::format("the innermost coordinate, {}, is an offset of {} bytes, which is not a "
                      "multiple of 16 bytes",
                      first, map.global_bytes(first)),
          "start the box on a multiple of 16 bytes"});
  }
}

// Returns the rule that this use of a valid map breaks, or "".
std::string_view misuse_of(const TensorMapSpec& map, BoxUse use) {
  if (use.has_four_rows && map.box[1] != 1) {
    return "gather4 and scatter4 need a tensor map whose box has one row";
  }
  if (use.is_reduction && map.sub_byte != SubByte::none) {
    return "a tensor map of sub-byte elements cannot be used for a reduction";
  }
  if (use.is_store && map.sub_byte == SubByte::b4x16_p64) {
    return "a tensor map of b4x16_p64 cannot be used for a store";
  }
  if (!use.is_store && map.is_padded() && map.atom == SwizzleAtom::bytes64) {
    return "padded elements cannot be loaded with a swizzle of 64-byte atoms";
  }
  return "";
}

}  // namespace

Access async_access(Site site, Space space, std::uint64_t address, std::uint32_t size,
                    Epoch epoch) {
  return {.site = site,
          .space = space,
          .address = address,
          .size = size,
          .alignment = unit_bytes,
          .may_be_remote = true,
          .path = Path::async_proxy,
          .epoch = epoch,
          .is_request = false};
}

TensorMap encode_tensor_map(const TensorMapSpec& spec) {
  const EncodedMap encoded = {spec, EncodedMap::valid};
  TensorMap map = {};
  std::memcpy(map.bytes.data(), &encoded, sizeof encoded);
  return map;
}

Extent locate_box(Cluster& cluster, Site site, std::uint64_t map_address,
                  std::span<const std::int64_t> corner, BoxUse use) {
  const Epoch map_read = start_bulk_operation(cluster, site, Agent::map_read);
  const TensorMapSpec map = read_map(cluster, site, map_address, map_read);
  check_rank(cluster, site, map, use.has_four_rows ? 2 : corner.size());
  check_first_coordinate(cluster, site, map, corner[0]);
  if (const std::string_view rule = misuse_of(map, use); !rule.empty()) {
    stop(cluster, site,
         {FindingKind::tensor_map, std::string(rule), "encode another map for this copy"});
  }
  if (use.is_store && *std::ranges::min_element(corner) < 0) {
    stop(cluster, site,
         {FindingKind::out_of_bounds, "a tensor store cannot have a negative coordinate",
          "start the box inside the tensor"});
  }
  Extent side = {.map = map, .map_read = map_read, .has_four_rows = use.has_four_rows};
  std::ranges::copy(corner, side.corner.begin());
  return side;
}

Epoch start_signalled(Cluster& cluster, Site site, std::uint32_t mbarrier) {
  Access access = mbarrier_access(site, Space::shared, mbarrier, true);
  access.epoch = {loader_of(cluster, mbarrier), ++cluster.loads_started, site.lanes};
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

void start_bulk_load(Cluster& cluster, Site site, const Extent& from, SharedSide to,
                     std::uint32_t mbarrier, const Reduction& reduction) {
  const Epoch epoch = start_signalled(cluster, site, mbarrier);
  const Box box = box_of(cluster, site, from, to.address);
  if (box.bytes() == 0) {
    return;
  }
  std::vector<std::byte> bytes = read_box(cluster, site, from, box, epoch);
  apply_swizzle(bytes, to.address, box);
  for_each_range(box, to.address, [&](std::uint32_t offset, std::uint32_t size) {
    Access target = async_access(site, Space::shared, to.address + offset, size, epoch);
    target.incoming = &bytes[offset];
    target.array = to.array;
    deliver(cluster, target, reduction);
  });
  const std::uint32_t rows = from.map && from.map->rank > 1 ? from.map->box[1] : 1;
  note_tile(cluster.blocks[to.address >> 24U], shared_address(0, to.address),
            {site.step, box.bytes(), box.pitch, rows, box.swizzle, box.atom});
  Clock done(epoch);
  done.join(Clock(from.map_read));
  signal_later(cluster, site, mbarrier,
               {0, -std::int64_t{box.rows} * box.in_global(box.row_bytes), std::move(done)});
}

void start_bulk_store(Cluster& cluster, Site site, SharedSide from, const Extent& to,
                      const Reduction& reduction) {
  const Epoch reading = start_bulk_operation(cluster, site, Agent::bulk_read);
  const Epoch writing = start_bulk_operation(cluster, site, Agent::bulk_write);
  const Box box = box_of(cluster, site, to, from.address);
  if (box.bytes() == 0) {
    return;
  }
  if (from.address >> 24U == site.block) {
    check_for_stale_units(cluster, site, box, from.address);
  }
  std::vector<std::byte> bytes(box.bytes());
  std::vector<Access> flawed;
  for_each_range(box, from.address, [&](std::uint32_t offset, std::uint32_t size) {
    Access source = async_access(site, Space::shared, from.address + offset, size, reading);
    source.array = from.array;
    source.flawed = &flawed;
    std::memcpy(&bytes[offset], cluster.access(source), size);
  });
  report_stored_flaws(cluster, box, from.address, flawed);
  apply_swizzle(bytes, from.address, box);
  for (const Run& run : box.runs) {
    if (box.packed_unit != unit_bytes) {
      pack_six_bits(std::span(bytes).subspan(run.offset, run.bytes));
    }
    // A store clips a row only in whole units, so it may write past the end of the row.
    const auto size = static_cast<std::uint32_t>(align_up(box.in_global(run.bytes), unit_bytes));
    Access target = async_access(site, Space::global, run.address, size, writing);
    target.incoming = &bytes[run.offset];
    deliver(cluster, target, reduction);
  }
}

}  // namespace warpsmith::interp
