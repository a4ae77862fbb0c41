#include "runtime/shared_library.hpp"

#include <utility>
#include <vector>

#include <dlfcn.h>
#include <fmt/core.h>

#include "support/text.hpp"
#include "warpsmith/support/error.hpp"

namespace warpsmith {

SharedLibrary::SharedLibrary(std::string purpose, std::initializer_list<const char*> files)
    : purpose_(std::move(purpose)) {
  std::vector<std::string> failures;
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      return;
    }
    failures.emplace_back(dlerror());
  }
  throw Unavailable(fmt::format("{} cannot be loaded ({})", purpose_, join(failures, "; ")));
}

void* SharedLibrary::find(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) {
    throw Unavailable(fmt::format("{} is too old: it has no {}", purpose_, name));
  }
  return address;
}

}  // namespace warpsmith
