#include "bench/host/memory_growth.hpp"

#include <fstream>
#include <string>
#include <string_view>

#include <malloc.h>

#include "warpsmith/support/error.hpp"

namespace warpsmith::bench {
namespace {

double resident_bytes() {
  constexpr std::string_view key = "VmRSS:";
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) {
      return 1024 * std::stod(line.substr(key.size()));
    }
  }
  throw Unavailable("cannot read VmRSS in /proc/self/status");
}

// Trims the heap first, so that later allocations need new pages and are counted.
double resident_bytes_when_trimmed() {
  malloc_trim(0);
  return resident_bytes();
}

}  // namespace

MemoryGrowth::MemoryGrowth() : before_(resident_bytes_when_trimmed()) {}

double MemoryGrowth::bytes() const {
  return resident_bytes() - before_;
}

}  // namespace warpsmith::bench
