// A kernel's `printf`.
#pragma once

#include <cstring>
#include <functional>
#include <string>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

/// Reads values at generic addresses, as one thread.
class Reader {
 public:
  Reader(Execution& execution, unsigned lane) : execution_(execution), lane_(lane) {}

  template <class T>
  T at(std::uint64_t address) const {
    T value = {};
    std::memcpy(&value,
                execution_.cluster.access({execution_.site(lane_), Space::generic, address,
                                           sizeof value, sizeof value, Use::read}),
                sizeof value);
    return value;
  }

  std::string text(std::uint64_t address) const {
    std::string found;
    for (char c = at<char>(address); c != '\0'; c = at<char>(++address)) {
      found += c;
    }
    return found;
  }

 private:
  Execution& execution_;
  unsigned lane_;
};

/// Reads one argument of `printf`, by its offset and its size in bytes.
using PrintedArguments = std::function<std::uint64_t(std::uint64_t, std::size_t)>;

/// Implements C's `printf`, and returns the number of arguments that it consumed.
int print(Execution& execution, unsigned lane, std::uint64_t format,
          const PrintedArguments& arguments);

}  // namespace warpsmith::interp
