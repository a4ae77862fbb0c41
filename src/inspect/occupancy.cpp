#include "inspect/occupancy.hpp"

#include <algorithm>
#include <vector>

#include "support/bits.hpp"
#include "support/target_table.hpp"

namespace warpsmith::inspection {
namespace {

constexpr std::uint32_t register_unit = 8;  // Both vendors give a thread a multiple of this many.
constexpr std::uint32_t sgprs_of_a_simd = 800;

struct Room {
  const char* resource;
  std::uint64_t blocks;
};

// How many blocks fit in each resource that the kernel uses.
std::vector<Room> rooms_for(const KernelReport& kernel, Target target, std::uint64_t warps) {
  const TargetRow& row = target_rows[target.index()];
  const TargetLimits& limits = row.limits;
  std::vector<Room> rooms;
  if (kernel.registers > 0) {
    const std::uint64_t of_a_warp = align_up(kernel.registers, register_unit) * target.lanes();
    rooms.push_back({"registers", limits.registers / schedulers / of_a_warp * schedulers / warps});
  }
  if (kernel.amd && kernel.amd->sgprs > 0) {
    rooms.push_back({"scalar registers", sgprs_of_a_simd / kernel.amd->sgprs * schedulers / warps});
  }
  const std::uint64_t shared =
      std::uint64_t{kernel.static_shared_bytes} + kernel.dynamic_shared_bytes.value_or(0);
  if (shared > 0) {
    const std::uint64_t allocated =
        align_up(shared + limits.reserved_shared_bytes, row.shared_unit_bytes);
    rooms.push_back({"shared memory",
                     shared > limits.block_shared_bytes ? 0 : limits.shared_bytes / allocated});
  }
  if (row.barriers > 0 && kernel.barriers.value_or(0) > 0) {
    rooms.push_back({"barriers", row.barriers / *kernel.barriers});
  }
  rooms.push_back({"threads", limits.resident_threads / target.lanes() / warps});
  rooms.push_back({"blocks", limits.resident_blocks});
  return rooms;
}

}  // namespace

Occupancy occupancy_of(const KernelReport& kernel, std::uint32_t threads) {
  const Target target(kernel.target);
  const std::uint64_t warps = align_up(threads, target.lanes()) / target.lanes();
  const std::vector<Room> rooms = rooms_for(kernel, target, warps);
  const std::uint64_t blocks = std::ranges::min(rooms, {}, &Room::blocks).blocks;
  Occupancy occupancy = {.threads = threads,
                         .blocks = static_cast<std::uint32_t>(blocks),
                         .warps = static_cast<std::uint32_t>(blocks * warps),
                         .most_warps = target.limits().resident_threads / target.lanes()};
  for (const Room& room : rooms) {
    if (room.blocks == blocks) {
      occupancy.limited_by.emplace_back(room.resource);
    }
  }
  return occupancy;
}

}  // namespace warpsmith::inspection
