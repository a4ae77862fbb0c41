// How PTX's words are spelled in C++. The generator, `isa` and `lift` must agree on it.
#pragma once

#include <string>
#include <string_view>

namespace warpsmith {

bool is_cpp_keyword(std::string_view name);

/// `and` is `and_`, `2d` is `_2d`, and `shared::cta` is `shared_cta`.
std::string cpp_name(std::string_view name);

}  // namespace warpsmith
