// Loads, stores and atomics, whichever family has found their addresses.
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
  /// Beyond these bytes, a buffer reads zeros and drops writes.
  std::uint64_t room = ~std::uint64_t{0};
};

/// The kernel's arguments have addresses among the global ones. With `is_flat`, so do LDS and
/// scratch memory.
Target target_at(std::uint64_t address, bool is_flat = false);

using Locator = std::function<Target(const Execution&, unsigned lane)>;

/// What a name such as "sbyte_d16_hi" or "b128" says of the data.
struct Width {
  std::uint32_t bytes = 4;
  bool is_signed = false;
  std::optional<unsigned> half = {};  ///< Of the register.
};

std::optional<Width> width_named(std::string_view name);

/// `ds_read2` and `ds_write2` have two.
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

/// The new value, from the old one and the instruction's data.
using Update = std::function<Bits(Bits old, Bits data, Bits second)>;

struct Atomic {
  Locator locate;
  Type type;
  Update update;
  Source data;
  Source second = {};
  std::optional<int> result = {};
};

/// For "add", "umin" and their like, and for LDS's "min" with a type. Empty for any other name.
Update update_named(std::string_view name, Type type);
Action atomic(const Decoder& in, Atomic atomic);

/// An access by one lane, as the machine takes it.
Access access_to(const Execution& execution, unsigned lane, Target target, std::uint32_t size,
                 Use use);

}  // namespace warpsmith::interp::gcn
