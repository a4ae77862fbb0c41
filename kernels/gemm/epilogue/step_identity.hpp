// Names an epilogue by its content, so that a device's cache never confuses two kernels.
#pragma once

#include <string>
#include <string_view>

#include "warpsmith/kernels/epilogue.hpp"

namespace warpsmith::kernels::gemms {

/// The `apply` of a library step. No user can make one, and it has no state, so its name stands
/// for its code.
struct LibraryCode {
  std::string_view name;
  void (*emit)(const EpilogueElement&);

  void operator()(const EpilogueElement& element) const { emit(element); }
};

/// Lists each step after a `+`, with its inputs. A user's step also gets a hash of its emitted
/// code.
std::string identity_of(const Epilogue& epilogue, std::string_view target);

/// Throws if the step has no input with this name.
const EpilogueInput& input_named(const EpilogueStep& step, std::string_view name);

}  // namespace warpsmith::kernels::gemms
