#include "sanitize/command/program.hpp"

#include <algorithm>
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

// Gives the old value, or an empty one.
std::string remove_variable(std::vector<std::string>& environment, const std::string& name) {
  std::erase_if(environment,
                [&](const std::string& entry) { return entry.starts_with(name + "="); });
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

// An empty element of a search path would stand for the current folder.
std::string path_list(std::vector<std::string> elements) {
  std::erase(elements, "");
  return join(elements, ":");
}

}  // namespace

UserProgram::UserProgram(const std::string& name) : path_(find_program(name)) {
  const std::size_t size = fs::file_size(path_);
  const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (start != MAP_FAILED) {
    mapping_.reset(start, [size](void* mapped) { munmap(mapped, size); });
    bytes_ = {static_cast<const char*>(start), size};
  }
}

std::optional<Target> UserProgram::needed_target(Target usual) const {
  return target_needed_by(bytes_, usual);
}

std::vector<std::string> UserProgram::environment(const fs::path& substitutes,
                                                  const Settings& settings) const {
  if (substitutes.string().find_first_of(":;") != std::string::npos) {
    throw Unavailable(
        fmt::format("'{}' cannot be put on LD_LIBRARY_PATH, which has no way to "
                    "quote ':' or ';'; install Warpsmith elsewhere",
                    substitutes.string()));
  }
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.emplace_back(*entry);
  }
  remove_variable(variables, settings_variable);
  variables.push_back(fmt::format("{}={}", settings_variable, settings.encoded()));
  const std::string folders = remove_variable(variables, "LD_LIBRARY_PATH");
  variables.push_back("LD_LIBRARY_PATH=" + path_list({substitutes.string(), folders}));

  // Only a library that is already loaded comes before DT_RPATH.
  std::vector<std::string> preloaded;
  for (const std::string& name : libraries_on_rpath(bytes_, fs::canonical(path_).parent_path())) {
    if (is_file(substitutes / name)) {
      preloaded.push_back((substitutes / name).string());
    }
  }
  if (!preloaded.empty()) {
    preloaded.insert(preloaded.begin(), remove_variable(variables, "LD_PRELOAD"));
    variables.push_back("LD_PRELOAD=" + path_list(preloaded));
  }
  return variables;
}

}  // namespace warpsmith::sanitize
