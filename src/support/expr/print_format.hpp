// Translates a format string with braces into a call of the device's C-style printf.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

struct PrintCall {
  struct Argument {
    Expr value;  ///< Converted to a 32-bit or 64-bit type.
    std::uint32_t offset;
  };

  std::string format;
  std::vector<Argument> arguments;
  std::uint32_t bytes = 0;
};

/// Throws if the format does not suit the values.
PrintCall print_call(std::string_view format, const std::vector<Expr>& values, Location where);

/// In AMDGCN, `s_trap` with this number prints. m0 holds the index of the first of several VGPRs,
/// which contain the format's address and then the arguments. Only the CPU device handles this
/// trap.
inline constexpr int print_trap = 0x70;

}  // namespace warpsmith
