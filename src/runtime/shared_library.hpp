#pragma once

#include <initializer_list>
#include <string>

namespace warpsmith {

/// A library opened with `dlopen`. It is never closed: GPU libraries leave threads behind.
class SharedLibrary {
 public:
  /// Opens the first of `files` that it can. Otherwise throws `Unavailable`, naming `purpose`.
  SharedLibrary(std::string purpose, std::initializer_list<const char*> files);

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
