// Calls, returns and local memory. Each function has its own slots, which only recursion must save.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

/// The local memory of one thread.
inline constexpr std::uint64_t max_stack_bytes = std::uint64_t{512} * 1024;

/// Takes local memory from a thread's stack, and gives its address.
std::uint64_t allocate_local(const Execution& execution, unsigned lane, std::uint64_t bytes,
                             std::uint64_t alignment);
void open_frame(const Execution& execution, unsigned lane, const Routine& routine);

/// `results` must last until the return.
void call(Execution& execution, unsigned lane, std::uint64_t address,
          std::span<const Passed> arguments, const std::vector<Passed>& results);
/// `ret`: a lane that is in no call exits.
void return_or_exit(Execution& execution);

/// Reads one argument of `printf`, by its offset and its size in bytes.
using PrintedArguments = std::function<std::uint64_t(std::uint64_t, std::size_t)>;

/// C's `printf`. Gives the number of arguments that it took.
int print(Execution& execution, unsigned lane, std::uint64_t format,
          const PrintedArguments& arguments);

/// What the device's runtime provides: `vprintf`, `__assertfail`, `malloc` and `free`.
std::uint64_t call_runtime(Execution& execution, unsigned lane, std::string_view name,
                           std::span<const std::uint64_t> arguments);

}  // namespace warpsmith::interp
