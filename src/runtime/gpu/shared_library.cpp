#include "warpsmith/runtime/shared_library.hpp"

#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>

#include "warpsmith/support/error.hpp"
#include "warpsmith/support/text.hpp"

namespace warpsmith {

SharedLibrary::SharedLibrary(std::string purpose, const std::vector<std::string>& files)
    : purpose_(std::move(purpose)) {
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD);
    if (handle_ != nullptr) {
      return;
    }
  }
  std::vector<std::string> failures;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      return;
    }
    failures.emplace_back(dlerror());
  }
  throw Unavailable(fmt::format("{} cannot be loaded ({})", purpose_, join(failures, "; ")));
}

bool SharedLibrary::has(const char* name) const {
  return dlsym(handle_, name) != nullptr;
}

void* SharedLibrary::find(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    throw Unavailable(fmt::format("{} is too old: it has no {}", purpose_, name));
  }
  return address;
}

}  // namespace warpsmith
