// The interface between the machine and the instruction set that a kernel is written in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "interp/lane_mask.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/geometry.hpp"

namespace warpsmith::interp {

class Cluster;
class Execution;
struct Warp;

/// What an instruction set keeps for a warp or a block. The machine only owns it.
struct VendorState {
  virtual ~VendorState() = default;
};

class Frontend {
 public:
  virtual ~Frontend() = default;

  virtual Diagnostic diagnose(std::uint32_t step, FindingKind kind, std::string message) const = 0;
  /// The opcode and modifiers of a step.
  virtual std::string spelling(std::uint32_t step) const = 0;
  /// The lines from the current `.loc`, innermost first. Empty if there is none.
  virtual std::vector<SourceFrame> frames(std::uint32_t step) const = 0;

  /// Fills in the hidden parameters that the vendor's runtime would add.
  virtual void complete(std::vector<std::byte>& /*parameters*/,
                        const LaunchConfig& /*config*/) const {}
  /// Initializes a warp's registers and active lanes.
  virtual void start(Cluster& cluster, Warp& warp) const = 0;
  /// Runs before each step. `unguarded` holds the lanes at the step, before its guard is applied.
  virtual void prepare(Execution& /*execution*/, LaneMask /*unguarded*/) const {}
  /// The steps of the loads whose values the warp has not used so far.
  virtual std::vector<std::uint32_t> unused_loads(const Warp& /*warp*/) const { return {}; }

  /// Returns a mask of the warp's threads that execute the step.
  virtual std::uint64_t threads_in(const Execution& execution) const = 0;
  /// Returns "name=value" for each register that the step reads or, with `are_written`, writes.
  virtual std::vector<std::string> registers_in_words(const Execution& execution, unsigned thread,
                                                      bool are_written) const = 0;
};

}  // namespace warpsmith::interp
