// The PTX that ptxas keeps in a cubin when it is asked for line information.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith::sanitize {

/// Empty if the cubin has none. The text has `.loc` directives, though with no columns.
std::string ptx_of_cubin(std::string_view cubin);

}  // namespace warpsmith::sanitize
