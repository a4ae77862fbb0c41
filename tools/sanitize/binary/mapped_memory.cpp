#include "sanitize/binary/mapped_memory.hpp"

#include <cstdint>
#include <string>

#include "warpsmith/support/files.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {

std::string_view readable_from(const void* address) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  std::uintptr_t end = start;
  const std::string maps = read_file("/proc/self/maps");
  // The lines are sorted, and start like "7f21a000-7f21c000 r-xp".
  for (std::string_view first : split(maps, '\n')) {
    const std::string_view permissions = cut(first, " ");
    const std::string_view last = cut(first, "-");
    const auto low = parse_number<std::uintptr_t>(first, 16).value_or(0);
    const auto high = parse_number<std::uintptr_t>(last, 16).value_or(0);
    if (low <= end && end < high && permissions.starts_with('r')) {
      end = high;
    }
  }
  return {static_cast<const char*>(address), end - start};
}

}  // namespace warpsmith::sanitize
