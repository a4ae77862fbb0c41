// Where in the program this thread called CUDA from.
#pragma once

#include <string>

#include "warpsmith/support/error.hpp"

namespace warpsmith::sanitize {

/// The file of the program or the library that made the call.
std::string calling_object();

/// Gives the finding the source line of the call, if the program was built with `-g` and addr2line
/// is installed. Otherwise its location is the calling object, and a note names the function.
void locate_at_caller(Diagnostic& finding);

}  // namespace warpsmith::sanitize
