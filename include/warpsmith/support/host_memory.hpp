// A size that comes from a file or an option can be arbitrarily large. These functions report
// running out of host memory as an error of kind "limit".
#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

namespace warpsmith {

/// The machine's memory, or less if the process has a limit.
std::uint64_t host_memory_bytes();

/// Call this before a large allocation. Linux overcommits memory, so the allocation could succeed
/// and the process be killed later.
void require_host_memory(std::uint64_t bytes, std::string_view purpose);

/// `purpose` completes "there is not enough memory to". `file` may be empty.
[[noreturn]] void fail_for_memory(std::string_view purpose, const std::string& file);

template <class Action>
auto within_memory(std::string_view purpose, const std::string& file, const Action& action) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    fail_for_memory(purpose, file);
  }
}

/// Formats a size in the largest unit that is exact, as in "16 MiB" or "1000 bytes".
std::string size_in_words(std::uint64_t bytes);

}  // namespace warpsmith
