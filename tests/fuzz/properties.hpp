#pragma once

#include <string>

namespace warpsmith::test {

/// Takes any bytes through the front end. Gives the first promise that was broken, or nothing.
std::string broken_property(const std::string& text);

std::string broken_amdgcn_property(const std::string& text);

}  // namespace warpsmith::test
