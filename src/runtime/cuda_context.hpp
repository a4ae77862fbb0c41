#pragma once

#include <string>
#include <string_view>

#include "runtime/cuda_api.hpp"
#include "warpsmith/support/tensor_map.hpp"

namespace warpsmith::cuda {

/// Opens and starts the driver at the first call. Throws `Unavailable` if it cannot.
const Driver& driver();

/// "CUDA_ERROR_INVALID_VALUE (invalid argument)".
std::string describe(Result result);

/// Throws "cannot <action>: <result>" unless the call succeeded.
void check(Result result, std::string_view action);

/// The driver's numbers for these.
int tensor_map_type(Type type);
int tensor_map_swizzle(Swizzle swizzle);

/// A hold on a GPU's primary context, which is the one that the CUDA runtime and frameworks use.
class Context {
 public:
  explicit Context(int index);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  int attribute(int which) const;
  std::string name() const;

  /// Makes the context current, and afterwards gives the thread back whichever it had.
  /// If that fails, the next call reports it.
  class Current {
   public:
    explicit Current(const Context& context) noexcept;
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current();

   private:
    const Driver* driver_;
    bool is_pushed_ = false;
  };

 private:
  const Driver* driver_;
  int device_ = 0;
  void* handle_ = nullptr;
};

}  // namespace warpsmith::cuda
