#pragma once

#include <new>
#include <string>
#include <string_view>

#include "runtime/cuda/cuda_api.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::cuda {

/// Opens and starts the driver at the first call. Throws `Unavailable` if it cannot.
const Driver& driver();

/// The CUDA release that the driver supports, as 1000 * major + 10 * minor.
int driver_version();
/// "CUDA 12.4".
std::string release_name(int version);

/// "CUDA_ERROR_INVALID_VALUE (invalid argument)".
std::string describe(Result result);

/// Throws "cannot <action>: <result>" unless the call succeeded.
void check(Result result, std::string_view action);

/// The driver's numbers for these.
int tensor_map_type(Type type);
int tensor_map_swizzle(Swizzle swizzle);

/// The context that a device works in: the thread's own, which is borrowed, or else the GPU's
/// primary one, which the CUDA runtime and frameworks use, and which is held.
class Context {
 public:
  explicit Context(int index);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  static void check(Result result, std::string_view action) { cuda::check(result, action); }

  /// Whether a query gave `answer`, which is no failure. Throws for any other but success.
  static bool answers(Result result, Result answer, std::string_view action);

  std::uintptr_t id() const { return reinterpret_cast<std::uintptr_t>(handle_); }
  int attribute(int which) const;
  std::string name() const;

  /// Makes the context current, and afterwards gives the thread back whichever it had.
  class Current {
   public:
    explicit Current(const Context& context);
    /// For a deleter, which must go on whatever happens.
    Current(const Context& context, std::nothrow_t) noexcept;
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const Driver* driver_;
    Result result_ = success;
    bool is_pushed_ = false;
  };

 private:
  void* current_of_device() const;
  bool is_primary_active() const;

  const Driver* driver_;
  int device_ = 0;
  void* handle_ = nullptr;
  bool is_held_ = false;
};

}  // namespace warpsmith::cuda
