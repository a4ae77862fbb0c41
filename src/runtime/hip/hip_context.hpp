#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "runtime/hip/hip_api.hpp"

namespace warpsmith::hip {

/// Opens the runtime at the first call. Throws `Unavailable` if it cannot.
const Runtime& runtime();

/// "hipErrorInvalidValue". It also takes the error off the thread, where the host's own next check
/// would find it.
std::string take_error(Result result);

/// "HIP 6.3".
std::string release_name();

/// "gfx942:sramecc+:xnack-".
std::string architecture_of(const Runtime& api, int index);

/// One GPU. HIP has no contexts of its own: a call works on the thread's current device.
class Context {
 public:
  /// Throws `Unavailable` if there is no such GPU.
  explicit Context(int index);

  /// Throws "cannot <action>: <result>" unless the call succeeded.
  static void check(Result result, std::string_view action);

  /// Whether a query gave `answer`, which is no failure. Throws for any other but success.
  static bool answers(Result result, Result answer, std::string_view action);

  std::uintptr_t id() const { return static_cast<std::uintptr_t>(index_); }
  int attribute(int which) const;
  std::string name() const;

  /// Makes the GPU current, and afterwards gives the thread back whichever it had.
  class Current {
   public:
    explicit Current(const Context& context);
    /// For a deleter, which must go on whatever happens.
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
