// `--kernel`: which kernels are checked.
#pragma once

#include <memory>
#include <string>

#include <regex.h>

namespace warpsmith::sanitize {

class KernelFilter {
 public:
  /// The pattern is a POSIX extended regular expression, and an empty one matches every kernel.
  /// Throws if it is not valid.
  explicit KernelFilter(const std::string& pattern);

  /// Whether the pattern matches any part of a kernel's name in PTX, or of its demangled form.
  bool matches(const std::string& kernel) const;

 private:
  // std::regex recurses for each character, and CUTLASS's names have tens of thousands.
  std::shared_ptr<regex_t> pattern_;
};

}  // namespace warpsmith::sanitize
