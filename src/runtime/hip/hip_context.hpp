#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "runtime/hip/hip_api.hpp"

namespace warpsmith::hip {

/// Loads the runtime on the first call. Throws `Unavailable` if it cannot.
const Runtime& runtime();

/// Returns a name such as "hipErrorInvalidValue". It also clears the thread's last error, which the
/// host program's next check would otherwise find.
std::string take_error(Result result);

/// Returns a name such as "HIP 6.3".
std::string release_name();

/// Returns a name such as "gfx942:sramecc+:xnack-".
std::string architecture_of(const Runtime& api, int index);

/// One GPU. HIP has no contexts of its own: a call works on the thread's current device.
class Context {
 public:
  /// Throws `Unavailable` if there is no such GPU.
  explicit Context(int index);

  /// Throws "cannot <action>: <result>" unless the call succeeded.
  static void check(Result result, std::string_view action);

  /// Returns true if `result` is `answer`, and false on success. Throws for any other result.
  static bool answers(Result result, Result answer, std::string_view action);

  std::uintptr_t id() const { return static_cast<std::uintptr_t>(index_); }
  int attribute(int which) const;
  std::string name() const;

  /// Makes the GPU current, and restores the thread's previous device afterwards.
  class Current {
   public:
    explicit Current(const Context& context);
    /// Ignores failure, for use in a deleter.
    Current(const Context& context, std::nothrow_t) noexcept;
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const Runtime* api_;
    Result result_ = success;
    int before_ = 0;
    bool is_switched_ = false;
  };

 private:
  const Runtime* api_ = &runtime();
  int index_;
};

}  // namespace warpsmith::hip
