#pragma once

#include <string_view>

namespace warpsmith {

/// Whether a source file belongs to the CUDA toolkit, a library of primitives or the system. A
/// finding is shown at the line that called into such a file.
bool is_library_header(std::string_view file);

}  // namespace warpsmith
