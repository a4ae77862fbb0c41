// A kernel, decoded once into steps that each act on a whole warp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "warpsmith/ptx/ir.hpp"

namespace warpsmith::interp {

class Execution;
using Action = std::function<void(Execution&)>;

/// A row of a warp's register file: one 64-bit value for each lane. Literals, special registers
/// and the addresses of variables have rows too, so every operand is read in the same way.
enum class Slot : std::uint32_t { sink = 0, zero = 1, one = 2, first_free = 3 };

struct Predicate {
  Slot slot = Slot::one;
  bool is_negated = false;
};

struct Step {
  Action action;
  Predicate guard;
  NodeId node;
  NodeId source_mark;  ///< The `.loc` in force, or `none`.
};

/// What a special register's value depends on.
struct ThreadPlace;

/// A slot that has a value when a warp starts.
struct Preset {
  Slot slot;
  std::function<std::uint64_t(const ThreadPlace&)> value;
};

/// As on an H100, the first 1 KiB of shared memory is not the kernel's.
inline constexpr std::uint32_t shared_base = 0x400;

struct Program {
  std::shared_ptr<const ptx::Module> module;
  std::vector<Step> steps;
  std::vector<Preset> presets;
  std::vector<std::uint64_t> parameter_offsets;
  std::uint32_t slot_count = static_cast<std::uint32_t>(Slot::first_free);
  std::uint32_t dynamic_shared_start = shared_base;
};

}  // namespace warpsmith::interp
