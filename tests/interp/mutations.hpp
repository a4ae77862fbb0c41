// Plants one mistake at a time in a kernel's PTX.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpsmith::test {

struct Mutant {
  std::string_view mistake;
  std::string_view kinds;  ///< Those of the findings that name the mistake rightly.
  std::string change;      ///< The line, and what came before it.
  std::string text;
};

/// A quick run takes only the first copy of each C++ line.
std::vector<Mutant> mutants_of(const std::string& text);

}  // namespace warpsmith::test
