// The spec as a reference page.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::ptx {

/// For an opcode, a longer name such as `cp.async.bulk`, a whole spelling such as `ld.global.u32`,
/// or a special register. Throws, with a suggestion, for any other name.
std::string describe(std::string_view name);

/// Every instruction's name and what it does, then the special registers.
std::string describe_all();

}  // namespace warpsmith::ptx
