#include "sanitize/command/environment.hpp"

#include <array>
#include <cstdlib>
#include <map>

#include <fmt/core.h>
#include <unistd.h>

#include "warpsmith/support/text.hpp"

namespace warpsmith::sanitize {
namespace {

// The driver comes first, so that the program's DT_RPATH can supply the C++ library, as conda's
// does.
constexpr std::array substitute_names = {"libcuda.so.1", "libcudart.so.12", "libcudart.so.13"};

std::string require_substitutes(const std::filesystem::path& folder) {
  for (const char* name : substitute_names) {
    if (!exists(folder / name)) {
      throw Unavailable(fmt::format("'{}' is missing; install Warpsmith again",
                                    (folder / name).lexically_normal().string()));
    }
  }
  std::string path = canonical(folder);
  if (path.find_first_of(":;") != std::string::npos) {
    throw Unavailable(fmt::format(
        "'{}' cannot be put on LD_LIBRARY_PATH, which has no way to quote ':' or ';'; install "
        "Warpsmith elsewhere",
        path));
  }
  return path;
}

std::string inherited(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// An empty element of a search path would stand for the current folder.
std::string with_colons(std::vector<std::string> elements) {
  std::erase(elements, "");
  return join(elements, ":");
}

// Only a library that is already loaded comes before DT_RPATH, which PyTorch and conda's compilers
// use, and before the folder that a script puts at the front of LD_LIBRARY_PATH.
std::string preloaded_libraries(const std::string& folder) {
  std::vector<std::string> libraries = {WARPSMITH_SANITIZER_LIBRARY, inherited("LD_PRELOAD")};
  for (const char* name : substitute_names) {
    // A space would split the entry. The loader then finds the name on LD_LIBRARY_PATH.
    libraries.push_back(contains(folder, ' ') ? name : folder + "/" + name);
  }
  return with_colons(libraries);
}

}  // namespace

std::vector<std::string> environment_for(const std::filesystem::path& folder,
                                         const Settings& settings) {
  const std::string substitutes = require_substitutes(folder);
  const std::map<std::string, std::string, std::less<>> changed = {
      {settings_variable, settings.encoded()},
      {"LD_LIBRARY_PATH", with_colons({substitutes, inherited("LD_LIBRARY_PATH")})},
      {"LD_PRELOAD", preloaded_libraries(substitutes)},
      // A program built with ASan refuses any preloaded library, though these replace nothing of
      // it.
      {"ASAN_OPTIONS", with_colons({"verify_asan_link_order=0", inherited("ASAN_OPTIONS")})}};
  std::vector<std::string> variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    std::string_view name = *entry;
    cut(name, "=");
    if (!changed.contains(name)) {
      variables.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : changed) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  return variables;
}

}  // namespace warpsmith::sanitize
