// What the machine asks of the instruction set that a kernel is written in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/geometry.hpp"

namespace warpsmith::interp {

class Cluster;
class Execution;
struct Warp;

class Frontend {
 public:
  virtual ~Frontend() = default;

  virtual Diagnostic diagnose(std::uint32_t step, FindingKind kind, std::string message) const = 0;
  /// The opcode and modifiers of a step.
  virtual std::string spelling(std::uint32_t step) const = 0;
  /// "kernels/gemm.cpp:42", from the `.loc` in force. Empty if there is none.
  virtual std::string source(std::uint32_t step) const = 0;

  /// Fills in the parameters that a runtime adds to the caller's.
  virtual void complete(std::vector<std::byte>& /*parameters*/,
                        const LaunchConfig& /*config*/) const {}
  /// Gives a warp its registers and its lanes.
  virtual void start(Cluster& cluster, Warp& warp) const = 0;

  /// A bit for each thread of the warp that takes part in the step.
  virtual std::uint64_t threads_in(const Execution& execution) const = 0;
  /// "name=value" for each register that the step reads, or that it writes.
  virtual std::vector<std::string> registers_in_words(const Execution& execution, unsigned thread,
                                                      bool are_written) const = 0;
};

}  // namespace warpsmith::interp
