// Follows undefined values through a matrix product. An undefined element of A spoils a row of the
// result, and one of B spoils a column.
#pragma once

#include <bitset>

#include "interp/ptx/matrix/operand_format.hpp"
#include "interp/ptx/state.hpp"

namespace warpsmith::interp {

class UndefinedLines {
 public:
  void add(Side side, unsigned line, const Undefined& cause);
  void add(Side side, const Fragment& operand, const ValueFlow& values);

  /// Sets what is known of `d`. `c` is the matrix that the product is added to, or null.
  void spread(const Execution& execution, const Fragment& d, const Fragment* c) const;

 private:
  LaneMask lanes_spoiled(const Fragment& d, unsigned index) const;

  std::array<std::bitset<256>, 2> lines_;
  Undefined cause_;
};

}  // namespace warpsmith::interp
