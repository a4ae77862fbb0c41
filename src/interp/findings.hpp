// Turns what went wrong into a diagnostic that names the PTX line, the C++ line and the thread.
#pragma once

#include <string>

#include "interp/machine.hpp"

namespace warpsmith::interp {

[[noreturn]] void report(const Cluster& cluster, Site site, std::string kind, std::string message);

/// Says who waits where, and for what.
[[noreturn]] void report_deadlock(const Cluster& cluster);

/// The opcode and modifiers of a step.
std::string spelling_of(const Cluster& cluster, std::uint32_t step);

}  // namespace warpsmith::interp
