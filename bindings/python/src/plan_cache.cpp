#include "plan_cache.hpp"

#include <algorithm>
#include <bit>
#include <variant>

#include <unistd.h>

#include "registry.hpp"
#include "warpsmith/runtime/arguments.hpp"

namespace warpsmith::python {
namespace {

// No instruction needs more alignment than 256 bytes. A null address counts as 0.
std::uint64_t alignment_of(const Tensor& tensor) {
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.data);
  return address == 0 ? 0 : std::uint64_t{1} << std::countr_zero(address | 256U);
}

Form form_of(const KernelDescription& kernel, DeviceId device, const KernelCall& call) {
  Form form;
  form.add(&kernel);
  form.add(static_cast<std::int64_t>(device.kind));
  form.add(std::int64_t{device.index});
  form.add_text(call.options);
  form.add(call.tensors.size());
  for (const Tensor& tensor : call.tensors) {
    form.add_type_and_shape(tensor);
    form.add_extents(tensor.strides);
    form.add(alignment_of(tensor));
  }
  for (const Number& scalar : call.scalars) {
    form.add(scalar.value.index());
    std::visit([&](auto value) { form.add(value); }, scalar.value);
  }
  return form;
}

// The environment's debug options change the code that a plan builds. Reading them is slow, but
// setting or removing any variable changes the addresses that this adds up.
std::uintptr_t environment_mark() {
  std::uintptr_t mark = 0;
  for (char* const* variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    mark += reinterpret_cast<std::uintptr_t>(*variable);
  }
  return mark;
}

bool has_same_layout(const Tensor& a, const Tensor& b) {
  return a.dtype == b.dtype && std::ranges::equal(a.shape, b.shape) &&
         std::ranges::equal(a.strides, b.strides);
}

}  // namespace

template <class T, class Make>
std::shared_ptr<const T> PlanCache::find_or_make(FormTable<T>& table, const Form& form,
                                                 KernelCall call, const Make& make) {
  std::unique_lock lock(mutex_);
  if (std::shared_ptr<const T> known = table.find(form)) {
    return known;
  }
  const std::shared_ptr<const Tuning> tuning = tuning_;
  call.tuning = tuning.get();
  lock.unlock();  // Other threads go on while this one compiles a kernel.
  auto made = std::make_shared<const T>(make(call));
  lock.lock();
  if (tuning == tuning_) {
    table.add(form, made);
  }
  return made;
}

void PlanCache::launch(const KernelDescription& kernel, DeviceId device, void* stream,
                       const KernelCall& call) {
  Form form = form_of(kernel, device, call);
  form.add(stream);
  form.add(environment_mark());
  const auto planned = find_or_make(launches_, form, call, [&](const KernelCall& tuned) {
    const Device opened = device_for(device);
    PreparedCall prepared = prepare(kernel, opened, tuned);
    const bool is_folded = !std::ranges::equal(call.tensors, prepared.tensors, has_same_layout);
    return Planned{opened.borrow_stream(stream), std::move(prepared), is_folded};
  });
  const PreparedCall& prepared = planned->call;
  if (!planned->is_folded) {
    prepared.kernel.launch(planned->stream, call.tensors, prepared.scalars);
    return;
  }
  KernelArguments arguments;
  for (std::size_t i = 0; i < prepared.tensors.size(); ++i) {
    const Tensor& folded = prepared.tensors[i];
    const Tensor& given = call.tensors[i];
    arguments.add(Tensor{given.data, given.device, folded.dtype, folded.shape, folded.strides});
  }
  prepared.kernel.launch(planned->stream, arguments.tensors(), prepared.scalars);
}

std::size_t PlanCache::workspace_bytes(const KernelDescription& kernel, DeviceId device,
                                       const KernelCall& call) {
  return *find_or_make(workspaces_, form_of(kernel, device, call), call,
                       [&](const KernelCall& tuned) {
                         return kernel.workspace_bytes(device_for(device).info(), tuned);
                       });
}

void PlanCache::start_afresh(std::shared_ptr<const Tuning> tuning) {
  const std::scoped_lock lock(mutex_);
  tuning_ = std::move(tuning);
  launches_.clear();
  workspaces_.clear();
}

std::shared_ptr<const Tuning> PlanCache::tuning() {
  const std::scoped_lock lock(mutex_);
  return tuning_;
}

}  // namespace warpsmith::python
