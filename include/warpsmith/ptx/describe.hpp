// The spec as a reference page.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::ptx {

/// Describes an opcode, a longer name such as `cp.async.bulk`, a full spelling such as
/// `ld.global.u32`, or a special register. Any other name throws, with a suggestion.
std::string describe(std::string_view name);

/// Lists every instruction with a one-line description, and then the special registers.
std::string describe_all();

}  // namespace warpsmith::ptx
