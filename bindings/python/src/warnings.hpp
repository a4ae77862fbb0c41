// The library's warnings as Python's. They arise without the GIL and under the library's locks, so
// they are kept until the call is over.
#pragma once

namespace warpsmith::python {

void start_collecting_warnings();

/// It needs the GIL, and throws if a filter turns the warning into an error.
void issue_warnings();

/// Call this from a non-Python thread. The main thread issues the warnings when it next runs Python
/// code.
void issue_warnings_soon();

}  // namespace warpsmith::python
