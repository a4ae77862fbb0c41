// A size that comes from a file or an option can be arbitrarily large. These functions report
// running out of host memory as an error of kind "limit".
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsmith {

/// The machine's memory, or less if the process has a limit.
std::uint64_t host_memory_bytes();

/// `purpose` completes "there is not enough memory to". `file` may be empty.
[[noreturn]] void fail_for_memory(std::string_view purpose, const std::string& file);

}  // namespace warpsmith
