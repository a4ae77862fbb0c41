#include "warpsmith/support/host_memory.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/host/memory_limits.hpp"
#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {

std::uint64_t host_memory_bytes() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

void require_host_memory(std::uint64_t bytes, std::string_view purpose) {
  if (const std::uint64_t most = host_memory_bytes(); bytes > most) {
    fail_for_memory(fmt::format("{}: it needs {}, but this process can use at most {}", purpose,
                                size_in_words(bytes), size_in_words(most)),
                    "");
  }
}

void fail_for_memory(std::string_view purpose, const std::string& file) {
  throw Error(Diagnostic{FindingKind::limit,
                         fmt::format("there is not enough memory to {}", purpose), file});
}

std::string size_in_words(std::uint64_t bytes) {
  for (const auto& [shift, unit] : {std::pair(30U, "GiB"), {20U, "MiB"}, {10U, "KiB"}}) {
    if (bytes > 0 && bytes % (std::uint64_t{1} << shift) == 0) {
      return fmt::format("{} {}", bytes >> shift, unit);
    }
  }
  return count_of(bytes, "byte");
}

}  // namespace warpsmith
