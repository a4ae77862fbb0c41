#pragma once

#include <string_view>

namespace warpsmith::sanitize {

/// The bytes from `address` to the first that this process cannot read. They bound a structure
/// whose caller gave no size.
std::string_view readable_from(const void* address);

}  // namespace warpsmith::sanitize
