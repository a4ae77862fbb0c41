// Calls, returns and local memory. Each function has its own slots, so they need to be saved only
// for a recursive call.
#pragma once

#include <span>
#include <vector>

#include "interp/ptx/ptx_program.hpp"

namespace warpsmith::interp {

/// The limit on one thread's local memory.
inline constexpr std::uint64_t max_stack_bytes = std::uint64_t{512} * 1024;

/// Allocates local memory on a thread's stack, and returns its address.
std::uint64_t allocate_local(const Execution& execution, unsigned lane, std::uint64_t bytes,
                             std::uint64_t alignment);
void open_frame(const Execution& execution, unsigned lane, const Routine& routine);

/// `results` must stay alive until the call returns.
void call(Execution& execution, unsigned lane, std::uint64_t address,
          std::span<const Passed> arguments, const std::vector<Passed>& results);
/// Executes `ret`. A lane that is not inside a call exits.
void return_or_exit(Execution& execution);

/// Calls a function of the device runtime: `vprintf`, `__assertfail`, `malloc` or `free`.
std::uint64_t call_runtime(Execution& execution, unsigned lane, std::string_view name,
                           std::span<const std::uint64_t> arguments);

}  // namespace warpsmith::interp
