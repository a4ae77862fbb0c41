#include "warpsmith/support/value.hpp"

#include <fmt/core.h>

namespace warpsmith {

Reg Regs::operator[](Index index) const {
  if (index.value < 0 || index.value >= size_) {
    throw Error(FindingKind::operand,
                fmt::format("index {} is outside a range of {} registers", index.value, size_),
                index.where);
  }
  return at(index.value);
}

Regs Regs::slice(int first, int count, Location where) const {
  if (first < 0 || count < 1 || count > size_ - first) {
    throw Error(FindingKind::operand,
                fmt::format("a slice of {} from index {} is outside a range of {} registers", count,
                            first, size_),
                where);
  }
  return {at(first), count};
}

}  // namespace warpsmith
