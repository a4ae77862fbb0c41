#pragma once

#include <new>
#include <string>
#include <string_view>

#include "runtime/cuda/cuda_api.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::cuda {

/// Loads and initializes the driver on the first call. Throws `Unavailable` if it cannot.
const Driver& driver();

/// The CUDA release that the driver supports, as 1000 * major + 10 * minor.
int driver_version();
/// Returns a name such as "CUDA 12.4".
std::string release_name(int version);

/// Returns text such as "CUDA_ERROR_INVALID_VALUE (invalid argument)".
std::string describe(Result result);

/// Throws "cannot <action>: <result>" unless the call succeeded. If a bounded wait has ended the
/// context, it throws that wait's report instead.
void check(Result result, std::string_view action);

/// These convert to the driver's enumeration values.
int tensor_map_type(const TensorMapSpec& spec);
int tensor_map_swizzle(const TensorMapSpec& spec);

/// The context that a device works in. This borrows the thread's current context if it has one on
/// this GPU. Otherwise it retains the primary context, which the CUDA runtime and frameworks use.
class Context {
 public:
  explicit Context(int index);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  static void check(Result result, std::string_view action) { cuda::check(result, action); }

  /// Returns true if `result` is `answer`, and false on success. Throws for any other result.
  static bool answers(Result result, Result answer, std::string_view action);

  std::uintptr_t id() const { return reinterpret_cast<std::uintptr_t>(handle_); }
  int attribute(int which) const;
  std::string name() const;

  /// Makes the context current, and restores the thread's previous context afterwards.
  class Current {
   public:
    explicit Current(const Context& context);
    /// Ignores failure, for use in a deleter.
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
