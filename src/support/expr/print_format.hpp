// From a format with braces to the call of C's printf that a device makes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "warpsmith/support/expr.hpp"

namespace warpsmith {

struct PrintCall {
  struct Argument {
    Expr value;  ///< Of 32 or 64 bits.
    std::uint32_t offset;
  };

  std::string format;
  std::vector<Argument> arguments;
  std::uint32_t bytes = 0;
};

/// Throws if the format does not suit the values.
PrintCall print_call(std::string_view format, const std::vector<Expr>& values, Location where);

/// In AMDGCN, `s_trap` with this number prints. m0 is the number of a VGPR: from there on lie the
/// format's address and then the arguments. Only the CPU device serves it.
inline constexpr int print_trap = 0x70;

}  // namespace warpsmith
