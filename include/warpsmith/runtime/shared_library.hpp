// Calls a vendor's library without a link-time dependency on it.
#pragma once

#include <string>
#include <vector>

namespace warpsmith {

/// A library opened with `dlopen`. It is never closed: GPU libraries leave threads behind.
class SharedLibrary {
 public:
  /// Prefers one of `files` that the process has already loaded, so as to share a framework's copy.
  /// Otherwise opens the first that it can. If none opens, throws `Unavailable`, naming `purpose`.
  SharedLibrary(std::string purpose, const std::vector<std::string>& files);

  bool has(const char* name) const;

  template <class F>
  void bind(F*& function, const char* name) const {
    function = reinterpret_cast<F*>(find(name));
  }

 private:
  void* find(const char* name) const;

  std::string purpose_;
  void* handle_ = nullptr;
};

}  // namespace warpsmith
