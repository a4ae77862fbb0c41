// Sizes that come from a file or an option may be any size. Each function here throws an error of
// kind "limit" where the host would run out of memory.
#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

namespace warpsmith {

/// The machine's memory, or less if the process has a limit.
std::uint64_t host_memory_bytes();

/// Linux grants more memory than it has, and ends the process that uses it, so ask this first.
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

/// "16 MiB" or "1000 bytes", in the largest unit that is exact.
std::string size_in_words(std::uint64_t bytes);

}  // namespace warpsmith
