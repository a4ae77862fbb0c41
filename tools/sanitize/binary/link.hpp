// Separate compilation leaves PTX only in the objects, so they are linked again at that level.
#pragma once

#include <string>
#include <vector>

namespace warpsmith::sanitize {

/// One module with the code of all. A private name gets a suffix only if another module has it too.
/// Of the debugging information, only the source lines are kept.
std::string link_ptx(std::vector<std::string> texts);

}  // namespace warpsmith::sanitize
