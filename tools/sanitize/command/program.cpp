#include "sanitize/command/program.hpp"

#include <cstdlib>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sanitize/binary/executable.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

bool is_executable(const fs::path& path) {
  return is_file(path) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

fs::path find_program(const std::string& name) {
  if (contains(name, '/')) {
    if (!is_executable(name)) {
      throw Unavailable(fmt::format("cannot run '{}': {}", name,
                                    is_file(name) ? "it is not executable" : "no such file"));
    }
    return name;
  }
  const char* folders = std::getenv("PATH");
  for (const std::string_view folder : split(folders != nullptr ? folders : "/bin:/usr/bin", ':')) {
    if (is_executable(fs::path(folder) / name)) {
      return fs::path(folder) / name;
    }
  }
  throw Unavailable(fmt::format("cannot run '{}': it is not on the PATH{}", name,
                                is_file(name) ? fmt::format("; did you mean './{}'?", name) : ""));
}

// The file is mapped, because it may have gigabytes of which only a few headers matter.
std::optional<Target> target_for_program(const fs::path& program, Target usual) {
  const std::size_t size = fs::file_size(program);
  const int file = open(program.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (start == MAP_FAILED) {  // A program need not be readable.
    return std::nullopt;
  }
  const std::optional<Target> needed =
      target_needed_by({static_cast<const char*>(start), size}, usual);
  munmap(start, size);
  return needed;
}

}  // namespace warpsmith::sanitize
