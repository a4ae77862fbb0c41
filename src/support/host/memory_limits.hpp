// Turns a shortage of the host's memory into an error of the kind `limit`.
#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "warpsmith/support/host_memory.hpp"

namespace warpsmith {

/// Call this before a large allocation. Linux overcommits memory, so the allocation could succeed
/// and the process be killed later.
void require_host_memory(std::uint64_t bytes, std::string_view purpose);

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
