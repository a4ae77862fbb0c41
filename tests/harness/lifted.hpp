#pragma once

#include <string>
#include <vector>

namespace warpsmith::test {

/// Compiles one program of several lifted files, for "ptx" or "amdgcn". Gives what the C++
/// expression `text_of_module` is with each file's builder as `module`.
std::vector<std::string> run_lifted(const std::vector<std::string>& lifted,
                                    const std::string& language, const std::string& text_of_module);

}  // namespace warpsmith::test
