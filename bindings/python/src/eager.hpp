// What a launch on PyTorch's tensors owes to PyTorch, when it bypasses the dispatcher.
#pragma once

#include <span>

#include <nanobind/nanobind.h>

namespace warpsmith::python {

/// Whether it is a tensor or a parameter, and of no subclass. False until `serve_torch` is called.
bool has_plain_type(nanobind::handle object);

/// For tensors of such types, whether no feature of PyTorch needs to intercept a call.
bool can_bypass_torch(std::span<const nanobind::handle> tensors);

/// Lets autograd detect an overwritten saved tensor. Call it before the launch, which may fail.
void mark_overwritten(nanobind::handle tensor);

}  // namespace warpsmith::python
