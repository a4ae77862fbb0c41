// Plans a call of a library kernel once for each form of its arguments.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include "form.hpp"
#include "warpsmith/runtime/prepared_call.hpp"

namespace warpsmith::python {

/// Any thread may use it. The tuning of a `KernelCall` is ignored.
class PlanCache {
 public:
  void launch(const KernelDescription& kernel, DeviceId device, void* stream,
              const KernelCall& call);
  std::size_t workspace_bytes(const KernelDescription& kernel, DeviceId device,
                              const KernelCall& call);

  /// Forgets every plan, and makes later ones with this tuning, which may be null.
  void start_afresh(std::shared_ptr<const Tuning> tuning);
  std::shared_ptr<const Tuning> tuning();

 private:
  struct Planned {
    Stream stream;
    PreparedCall call;
    bool is_folded;  ///< Whether the kernel sees any tensor with another shape or other strides.
  };

  template <class T, class Make>
  std::shared_ptr<const T> find_or_make(FormTable<T>& table, const Form& form, KernelCall call,
                                        const Make& make);

  std::mutex mutex_;
  std::shared_ptr<const Tuning> tuning_;
  FormTable<Planned> launches_;
  FormTable<std::size_t> workspaces_;
};

}  // namespace warpsmith::python
