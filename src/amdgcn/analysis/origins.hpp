// The source lines that a program's `.file` and `.loc` directives give its instructions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "amdgcn/analysis/program.hpp"

namespace warpsmith::amdgcn {

/// The program must outlive it.
class Origins {
 public:
  explicit Origins(const Program& program);

  /// Such as "gemm.cpp:42", or empty if no `.loc` precedes the step.
  std::string of(std::size_t step) const;
  std::optional<SourceFrame> frame_of(std::size_t step) const;

 private:
  std::map<std::size_t, const Directive*> marks_;  // By the first step that each applies to.
  std::map<std::optional<std::int64_t>, const Directive*> files_;
};

}  // namespace warpsmith::amdgcn
