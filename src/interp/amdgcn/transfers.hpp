// Loads, stores and atomics, independent of how each instruction family computes its addresses.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "interp/amdgcn/decoder.hpp"
#include "interp/memory/atomic_operation.hpp"

namespace warpsmith::interp::gcn {

/// Where a lane's access goes. An address in LDS counts from 0.
struct Target {
  Space space;
  std::uint64_t address;
  /// The bytes left in a buffer. Beyond them, reads return zero and writes are dropped.
  std::uint64_t room = ~std::uint64_t{0};
};

/// Finds the space of an address. A global address can point to the kernel's arguments, and a flat
/// address also to LDS or scratch memory.
Target target_at(std::uint64_t address, bool is_flat = false);

using Locator = std::function<Target(const Execution&, unsigned lane)>;

/// The data format that a suffix such as "sbyte_d16_hi" or "b128" specifies.
struct Width {
  std::uint32_t bytes = 4;
  bool is_signed = false;
  std::optional<unsigned> half = {};  ///< Which half of the register a d16 access uses.
};

std::optional<Width> width_named(std::string_view name);

/// One contiguous part of a transfer. `ds_read2` and `ds_write2` have two.
struct Piece {
  int first_register;
  std::uint64_t offset = 0;
};

struct Transfer {
  Locator locate;
  Width width;
  std::vector<Piece> pieces = {};
  std::uint32_t alignment = 1;
  Strength strength = Strength::weak;
};

Action load(const Decoder& in, Transfer transfer);
Action store(const Decoder& in, Transfer transfer);
/// Each lane's data goes to LDS at m0, plus the offset, plus a slot for each lane before it.
Action load_to_lds(Transfer transfer, std::int64_t offset);

/// Computes an atomic's new value from the old one and the instruction's data.
using Update = std::function<Bits(Bits old, Bits data, Bits second)>;

struct Atomic {
  Locator locate;
  Type type;
  Update update;
  Source data;
  Source second = {};
  std::optional<int> result = {};
};

/// Returns the update for a name such as "add" or "min", or an empty function for an unknown name.
Update update_named(std::string_view name, Type type);
Action atomic(const Decoder& in, Atomic atomic);

/// Describes one lane's access for `Cluster::access`.
Access access_to(const Execution& execution, unsigned lane, Target target, std::uint32_t size,
                 Use use);

}  // namespace warpsmith::interp::gcn
