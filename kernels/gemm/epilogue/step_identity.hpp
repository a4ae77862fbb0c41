// Names an epilogue by its content, so that a device never takes one kernel for another.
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

/// Each step after a `+`, with its inputs. A user's step also has a hash of what it emits now.
std::string identity_of(const Epilogue& epilogue, std::string_view target);

/// Throws if the step has none of this name.
const EpilogueInput& input_named(const EpilogueStep& step, std::string_view name);

}  // namespace warpsmith::kernels::gemms
